#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# from SIDE TEXT [SERVER]: a line of mcp.log.
from() {
    echo "2026-09-21T14:13:20.000Z [info] [${3:-desk}] Message from $1: $2"
}

test_servers_with_the_same_ids_are_kept_apart() {
    {
        from client "$(request 1 a)" "Big Desk"
        from client "$(request 1 b)" files
        from server "$(reply 1)" files
    } >log
    read_as claude-desktop
    expect_calls '[.server, .outcome]' '[["Big Desk","unanswered"],["files","ok"]]'
}

test_standard_error_may_run_into_an_entry() {
    { from client "$(request 1)" && printf 'A to Z [50%%]' && from server "$(reply 1)"; } >log
    read_as claude-desktop
    expect_calls .outcome '["ok"]'
}

test_a_handshake_that_is_logged_twice_is_one_call() {
    sed 3p "$SAMPLES/claude-desktop.log" >log
    read_as claude-desktop
    expect_calls 'select(.method == "initialize") | .outcome' '["ok"]'
    expect_gaps '[]'
}

test_a_handshake_after_a_restart_is_another_call() {
    { head -n 3 "$SAMPLES/claude-desktop.log" && cat "$SAMPLES/claude-desktop.log"; } >log
    read_as claude-desktop
    expect_calls 'select(.method == "initialize") | .outcome' '["unanswered","ok"]'
}

test_a_shortened_message_keeps_the_id_and_error_flag_from_its_end() {
    {
        from client '{"method":"tools/call","params":{"name":"a","arguments":{"t":"x\u00...[900 chars truncated]...y","id":5}},"jsonrpc":"2.0","id":4}'
        from server '{"jsonrpc":"2.0","id":4,"result":{"content":[{"ty...[900 chars truncated]...z"}],"isError":true}}'
    } >log
    read_as claude-desktop
    expect_calls '[.id, .tool, .outcome, .arguments_digest, .error_digest]' '[[4,"a","tool_error",null,null]]'
    expect_gaps '["truncated log:1","truncated log:2"]'
    expect_coverage protocol partial
}

test_a_shortened_list_makes_no_call_a_breach_of_contract() {
    {
        from client '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
        from server '{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a","inputSchema":{"required":["x...[900 chars truncated]..."}]}}'
        from client "$(request 2 a)" && from server "$(reply 2)"
        from client "$(request 3 z)" && from server "$(reply 3)"
    } >log
    expect_status 0 mcpsift check log
}

test_a_line_that_is_cut_too_early_is_a_gap() {
    { from client "$(request 1)" && from server '{"jsonrpc":"2.0","i'; } >log
    read_as claude-desktop
    expect_calls .outcome '["unanswered"]'
    expect_gaps '["truncated log:2"]'
}

test_summaries_give_outcomes_and_say_how_to_record_more() {
    {
        from client 'method="notifications/initialized"'
        from client 'method="tools/call" id=1 params { metadata: undefined }'
        from client 'method="tools/call" id="two words" params'
        from client 'method="tools/call" id=third params'
        from server 'id=1 result(2 blocks) { metadata: undefined }'
        from server 'id="two words" error(code=-32603)'
        from server 'id=third error'
        from server 'something new'
    } >log
    read_as claude-desktop
    expect_calls '[.outcome, .error.code, .result]' \
        '[["answered",null,null],["protocol_error",-32603,null],["protocol_error",null,null]]'
    expect_gaps '["unseen log:1","not-understood log:8"]'
    expect_text "mcpsift record" out
}

test_a_parse_error_is_stray_text_from_the_server() {
    {
        from client "$(request 1)"
        echo "2026-09-21T14:13:21.000Z [desk] [error] Unexpected token 'h', \"hello\" is not valid JSON {"
        echo "2026-09-21T14:13:21.000Z [desk] [error] Server disconnected."
    } >log
    read_as claude-desktop
    expect_steps gap '[.kind, .server, .from]' '[["stray-text","desk","server"]]'
}

test_a_shortened_message_without_dots_an_id_or_a_result() {
    {
        from client "$(request 1)" && from client "$(request 2)"
        from server '{"result":{[900 chars truncated]"isError":true},"jsonrpc":"2.0","id":1}'
        from server "{\"error\":{\"code\":-1,\"message\":\"x[900 chars truncated]$(printf 'y%.0s' {1..200})\"},\"id\":2}"
        from server '{"result":{"a":"x[900 chars truncated]y"}}'
    } >log
    read_as claude-desktop
    expect_calls .outcome '["tool_error","protocol_error"]'
    expect_gaps '["truncated log:3","truncated log:4","truncated log:5"]'
}

test_other_words_about_cutting_do_not_shorten_a_message() {
    {
        from client "[$(request 1),$(request 2)]"
        from server '{"jsonrpc":"2.0","id":1,"result":{"a":"[some chars truncated]"}}'
        from server '{"jsonrpc":"2.0","id":2,"result":{"a":"(12 chars truncated]"}}'
        echo "2026-09-21T14:13:21.000Z [desk] [info] \"x\" is not valid JSON"
    } >log
    read_as claude-desktop
    expect_calls '.result_digest | length' '[64,64]'
    expect_gaps '[]'
}

run_tests
