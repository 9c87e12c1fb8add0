#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

entries() {
    printf '2026-09-21 14:13:20.000 %s\n' "$@" >log
    read_as cursor
}

test_the_sample() {
    cp "$SAMPLES/cursor.log" log
    read_as cursor
    expect_calls '[.tool, .outcome]' \
        '[["find_book","answered"],["renew_loan","answered"],["burn_book","protocol_error"]]'
    expect_calls 'select(.tool == "renew_loan") | .arguments' '[{"loan":7}]'
    expect_coverage protocol partial
    expect_status 0 mcpsift check log
}

test_older_versions_tag_each_server() {
    entries "[info] a1b2: Calling tool 'a'" "[info]  MCP: Calling tool 'a'" \
        "[info]  MCP: Successfully called tool 'a'"
    expect_calls '[.server, .outcome]' '[["MCP","answered"],["a1b2","unanswered"]]'
}

test_how_calls_fail() {
    entries "[info] Calling tool 'a'" "[error] Error calling tool 'a': MCP error -32001: Request timed out" \
        "[info] Calling tool 'b'" "[error] Error calling tool 'b': fetch failed" \
        "[info] Reading resource: file:///c" "[error] Error reading resource 'file:///c': MCP error -32002: gone" \
        "[info] Getting prompt 'd'" "[info] Successfully retrieved prompt 'd'"
    expect_calls .outcome '["unanswered","protocol_error","protocol_error","answered"]'
}

test_an_excerpt_may_start_inside_a_call() {
    entries "[info] Successfully called tool 'a'"
    expect_calls '[.tool, .outcome, .duration]' '[["a","answered",null]]'
}

test_standard_error_is_neither_a_call_nor_pollution() {
    entries "[info] Calling tool 'a'" "[error] Successfully called tool 'a'" "[error] Calling tool 'b'" \
        "[error] ToolError: Error calling tool 'a': no" '[error] SyntaxError: "x" is not valid JSON'
    expect_calls '[.tool, .outcome]' '[["a","unanswered"]]'
    expect_gaps '["unseen log:1"]'
}

test_a_parse_error_is_stray_text_only_over_stdio() {
    local complaint="Unexpected token 'r', \"ready\" is not valid JSON"

    entries "[info] Calling tool 'a'" "[error] Client error: $complaint" \
        "[error] echo: Client error for command $complaint" \
        "[info] Successfully connected to stdio server" "[error] Client error: $complaint"
    expect_gaps '["not-understood log:2","stray-text log:3","stray-text log:5","unseen log:1"]'
}

run_tests
