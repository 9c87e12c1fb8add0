# shellcheck shell=bash
# What the tests of `check` share: functions that print a timed transcript, line by line.
# $now is the time in milliseconds, $server the label, and $id the id of the last request.

now=0
server=desk
id=0

later() {
    now=$((now + $1 * 1000))
}

# send SIDE MEMBERS
send() {
    now=$((now + 1))
    printf '{"time":%d.%03d,"direction":"%s","server":"%s","message":{"jsonrpc":"2.0",%s}}\n' \
        $((1790000000 + now / 1000)) $((now % 1000)) "$1" "$server" "$2"
}

# ask METHOD [PARAMS]
ask() {
    id=$((id + 1))
    send client "\"id\":$id,\"method\":\"$1\",\"params\":${2:-"{}"}"
}

# answer [RESULT [ID]]
answer() {
    local empty='{"content":[]}'
    send server "\"id\":${2:-$id},\"result\":${1:-$empty}"
}

# notify SIDE NAME [PARAMS]
notify() {
    send "$1" "\"method\":\"notifications/$2\",\"params\":${3:-"{}"}"
}

# handshake [REVISION [MORE_OF_THE_RESULT]]
# shellcheck disable=SC2120 # the arguments are optional
handshake() {
    ask initialize
    answer "{\"protocolVersion\":\"${1:-2025-11-25}\",\"serverInfo\":{\"name\":\"desk\"}${2:+,$2}}"
    notify client initialized
}

# list TOOLS; each gets the type of schema that MCP requires
list() {
    ask tools/list
    answer "$(jq -ac '{tools: map(.inputSchema.type //= "object")}' <<<"[$1]")"
}

# begin TOOL [ARGUMENTS], and call TOOL [ARGUMENTS [RESULT]]
begin() {
    ask tools/call "{\"name\":\"$1\",\"arguments\":${2:-"{}"}}"
}

call() {
    begin "$1" "${2:-}"
    answer "${3:-}"
}

# Results: data JSON, failure [TEXT], and text TEXT.
data() {
    echo "{\"content\":[],\"structuredContent\":$1}"
}

# shellcheck disable=SC2120
failure() {
    echo "{\"isError\":true,\"content\":[{\"type\":\"text\",\"text\":\"${1:-no}\"}]}"
}

text() {
    echo "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"
}

# expect_findings 'LEVEL RULE CALL, ...' [OPTION]...: checks the file `in`, leaving JSON in `out`.
# A gap has the level "unchecked", "minor" or "inconclusive", and a part that is missing is "-".
# Beside an error or a warning, which decides the status, inconclusive gaps are left out.
expect_findings() {
    local wanted=$1 status=0
    shift
    [[ $wanted =~ (^|, )(unchecked|inconclusive) ]] && status=3
    [[ $wanted =~ (^|, )(error|warning) ]] && status=1
    expect_status "$status" mcpsift check --format json "$@" in
    expect_equal "$wanted" "$(jq -rs --argjson status "$status" 'map(select($status != 1 or .doubt == null) |
        "\(if .minor then "minor" else .level // .kind end) \(.rule // .doubt // "-") \(.call // "-")") | join(", ")' out)"
}
