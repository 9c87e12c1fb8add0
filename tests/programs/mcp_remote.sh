#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

entries() {
    printf '[7] %s\n' "$@" >log
    read_as mcp-remote
}

test_the_debug_file() {
    cp "$SAMPLES/mcp-remote.log" log
    read_as mcp-remote
    expect_calls 'select(.tool) | [.id, .tool, .outcome]' \
        '[[1,"find_book","answered"],[2,"renew_loan","answered"],[3,"burn_book","protocol_error"]]'
    expect_query '["library.example"]' 'map(select(.type == "call").server) | unique' out
    expect_no_text hush out
    expect_status 0 mcpsift check log
}

test_cut_parameters_keep_the_tool() {
    echo '[2026-09-21T14:13:20.000Z][7] Local → Remote message' \
        '{"method":"tools/call","id":1,"params":"{\"name\":\"a\",\"arguments\":{\"text\":\"lo"}' >log
    read_as mcp-remote
    expect_calls '[.tool, .arguments_digest]' '[["a",null]]'
}

test_a_reply_goes_to_the_request_that_its_id_counts_to() {
    entries '[Local→Remote] initialize' '[Remote→Local] 0' '[Local→Remote] notifications/initialized' \
        '[Local→Remote] tools/call' '[Remote→Local] roots/list' '[Local→Remote] 0' \
        '[Local→Remote] ping' '[Remote→Local] 2'
    expect_calls '"\(.id) \(.method) \(.outcome)"' \
        '["0 initialize answered","0 roots/list answered","2 ping answered","null tools/call unanswered"]'
    expect_gaps '["unseen log:1"]'
}

test_a_guess_among_several_requests_is_a_gap() {
    entries '[Remote→Local] 3' "[Localâ†’Remote] tools/call" '[Local?Remote] ping' '[Remote→Local] x'
    expect_calls '[.method, .outcome]' '[["tools/call","answered"],["ping","unanswered"]]'
    expect_gaps '["unseen log:1","unseen log:4"]'
}

test_standard_error_under_debug_has_each_line_twice() {
    local time='[2026-09-21T14:13:20.000Z]'

    printf '%s\n' '[7] [Local→Remote] ping' "${time}[7] [Local→Remote] ping" \
        "${time}[7] Local → Remote message { method: 'ping', id: 1, params: undefined }" \
        '[7] [Remote→Local] 1' "${time}[7] [Remote→Local] 1" >log
    read_as mcp-remote
    expect_calls '[.outcome, .time]' '[["answered",1790000000]]'
}

run_tests
