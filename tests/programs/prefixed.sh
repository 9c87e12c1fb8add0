#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

test_the_usual_prefixes() {
    while IFS=';' read -r sent received; do
        printf '%s\n' "$sent $(request 1)" "$received $(reply 1)" >log
        read_as prefixed
        expect_calls '[.outcome, .duration]' '[["ok",0.25]]'
        expect_gaps '[]'
    done <<'END'
1790000000.50 >;1790000000.75 <
1790000000500 >>>;1790000000750 <<<
14:13:20.500 C->S:;14:13:20.750 S->C:
2026-09-21 14:13:20,500 INFO [client -> server];2026-09-21 14:13:20,750 INFO [server -> client]
[2026-09-21T16:13:20.5+02:00] →;[2026-09-21T14:13:20.75Z] ←
2026/09/21 14:13:20.500;2026/09/21 14:13:20.750
END
}

test_the_go_sdk_logs_from_the_side_that_wraps_its_transport() {
    for words in "read write" "write read"; do
        read -r client server <<<"$words"
        printf '%s\n' "$client: $(request 1)" "$server: "'{"jsonrpc":"2.0","id":1,"method":"ping"}' \
            "$client: "'{"jsonrpc":"2.0","id":1,"result":{}}' "read error: EOF" >log
        read_as prefixed
        expect_calls '[.from, .outcome]' '[["client","unanswered"],["server","ok"]]'
        expect_gaps '[]'
    done
}

test_only_text_after_an_arrow_was_on_the_wire() {
    printf '%s\n' "--> $(request 1)" 'server: settings {"a": 1}' 'INFO moved a -> b' "<-- ready" \
        "<-- $(reply 1)" >log
    read_as prefixed
    expect_steps gap '[.kind, .from, .payload]' '[["stray-text","server","ready"]]'
}

test_an_applications_own_remarks_blame_nobody() {
    printf '%s\n' '<-- POST /mcp' "14:13:20 received $(request 1) from 10.0.0.7" \
        "14:13:20 body: b'$(reply 7 | head -c 25)" "14:13:21 sent $(reply 1) (12 ms)" '--> POST /mcp 200' >log
    read_as prefixed
    expect_calls .outcome '["ok"]'
    expect_gaps '["not-understood log:3"]'
}

test_pretty_printed_messages_and_batches() {
    {
        echo "--> $(request 1 | jq .)"
        echo "<-- $(reply 1 | jq .)"
        echo "--> [$(request 2),$(request 3)]"
    } >log
    read_as prefixed
    expect_calls .outcome '["ok","unanswered","unanswered"]'
    expect_gaps '[]'
}

test_colour_around_the_prefix_and_the_message() {
    printf '\033[2m14:13:%s\033[0m \033[1;32m%s %s\033[0m\n' 20 '-->' "$(request 1)" 22 '<--' "$(reply 1)" >log
    read_as prefixed
    expect_calls .duration '[2]'
    expect_gaps '[]'
}

test_a_message_behind_a_very_long_prefix_is_a_gap() {
    printf '%s\n' "--> $(request 1)" "$(printf 'x%.0s' {1..300}) $(reply 1)" >log
    read_as prefixed
    expect_gaps '["not-understood log:2"]'
}

test_a_block_that_never_closes_ends_at_the_next_prefix() {
    printf '%s\n' "pid 77 --> $(request 1)" '<-- {' '  "jsonrpc": "2.0",' "<-- $(reply 1)" '--> [' '  {"jsonrpc": "2.0"' >log
    read_as prefixed
    expect_calls .outcome '["ok"]'
    expect_gaps '["truncated log:2","truncated log:5"]'
}

test_a_call_over_midnight() {
    printf '%s\n' "23:59:59.900 --> $(request 1)" "00:00:00.100 <-- $(reply 1)" \
        "00:00:01.000 --> $(request 2)" "00:00:03.000 <-- $(reply 2)" >log
    read_as prefixed
    expect_calls .duration '[0.2,2]'
}

run_tests
