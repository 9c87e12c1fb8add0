# shellcheck shell=bash
# What the tests of the input formats share. Their input goes in the file `log`.

# shellcheck source=tests/support/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

SAMPLES=$DATA/formats
export SAMPLES

# read_as FORMAT [OPTION]...: reads `log` into `out`, and checks which format was recognised.
read_as() {
    local format=$1
    shift
    expect_status 0 mcpsift steps "$@" log
    expect_text "\"format\":\"$format\"" out
}

# expect_steps TYPE FIELDS WANTED: FIELDS is a jq expression, taken of each step of that type.
expect_steps() {
    expect_query "$3" "map(select(.type == \"$1\")) | sort_by(.call) | map($2)" out
}

expect_calls() {
    expect_steps call "$@"
}

expect_gaps() {
    expect_query "$1" 'map(select(.type == "gap") | "\(.kind) \(.at)")' out
}

# expect_effects WANTED: every effect but the programs that were started.
expect_effects() {
    expect_query "$1" 'map(select(.type == "effect" and .op != "exec") | "\(.op) \(.target)") | sort' out
}

expect_coverage() {
    expect_query "\"$2\"" "last.coverage.$1" out
}

# request ID [TOOL] and reply ID print one message, without a newline.
request() {
    printf '{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"%s","arguments":{}}}' \
        "$1" "${2:-a}"
}

reply() {
    printf '{"jsonrpc":"2.0","id":%s,"result":{"content":[]}}' "$1"
}

# make_database FILE: runs the SQL on standard input.
make_database() {
    python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' "$1"
}

# needs_package PACKAGE FILE: skips the test if reading the file takes an optional library.
needs_package() {
    local complaint
    complaint=$(mcpsift steps "$2" 2>&1 >/dev/null || true)
    [[ $complaint != *"$1"* ]] || skip "built without $1"
}
