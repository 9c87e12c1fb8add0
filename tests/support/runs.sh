# shellcheck shell=bash
# Writes step streams for the tests of diff and report:
#
#     { begin; call 3 save '{"n":1}'; effect write /tmp/x 3; end; } >run1
#
# The last argument of each is more fields, which replace those of the same name.

FULL='{"protocol":"full","process":"full","file":"full","network":"full"}'
PROJECT=/work/app

# step TYPE FIELDS [MORE]
step() {
    LINE=$((LINE + 1))
    if [[ -z ${3:-} ]]; then
        echo "{\"type\":\"$1\",\"run\":\"$RUN\",\"at\":\"$RUN:$LINE\",$2}"
    else
        jq -cn "{type: \"$1\", run: \"$RUN\", at: \"$RUN:$LINE\", $2} + {$3}"
    fi
}

# begin [NAME [MORE]]
begin() {
    RUN=${1:-log} LINE=0
    step run '"version":1,"format":"strace"' "${2:-}"
    step context "\"project\":\"$PROJECT\",\"home\":\"/work/me\",\"server_dir\":\"/opt/demo\""
    step server "\"server\":\"server\",\"name\":\"demo\",\"version\":\"${VERSION:-1.0}\",\"transport\":\"stdio\""
}

# tool NAME [MORE]
tool() {
    step tool "\"server\":\"server\",\"tool\":\"$1\",\"description\":\"Does $1.\"" "${2:-}"
}

# call NUMBER TOOL [ARGUMENTS [RESULT [MORE]]]
call() {
    local empty='{}'
    step call "\"call\":$1,\"id\":$1,\"server\":\"server\",\"from\":\"client\",\"method\":\"tools/call\",\"tool\":\"$2\",\"arguments\":${3:-$empty},\"outcome\":\"ok\",\"result\":${4:-$empty},\"reply_at\":\"$RUN:$((LINE + 500))\"" "${5:-}"
}

# effect OP TARGET CALL-OR-PHASE [MORE]
effect() {
    local place="\"phase\":\"$3\""
    [[ $3 != [0-9]* ]] || place="\"phase\":\"call\",\"call\":$3"
    step effect "\"op\":\"$1\",\"target\":\"$2\",\"ok\":true,\"pid\":7,\"program\":\"/opt/demo/server.js\",$place" "${4:-}"
}

# end [MORE]
end() {
    step end "\"sources\":[{\"name\":\"$RUN\"}],\"lines\":{\"total\":1000,\"not_understood\":4},\"coverage\":$FULL" "${1:-}"
}

# expect_words TEXT FILE: as expect_text, wherever the lines were wrapped or padded.
expect_words() {
    tr -s ' \n' ' ' <"$2" | grep -F -- "$1" >/dev/null || fail "$2 lacks: $1" "$(head -n 70 "$2")"
}

# expect_valid STATUS ARGUMENT...: leaves a JSON report that fits its schema in `out`.
expect_valid() {
    local status=$1
    shift
    expect_status "$status" mcpsift report --format json "$@"
    "$(dirname "$(command -v mcpsift)")/../tests/validate" "$ROOT/docs/report.schema.json" out
}
