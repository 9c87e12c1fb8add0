#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# record SECOND PAYLOAD, where the payload is a jq expression.
record() {
    jq -cn "{timestamp: \"2026-09-21T14:13:$1Z\", type: \"event_msg\", payload: $2}"
}

# ended SECOND ID SECONDS-TAKEN RESULT
ended() {
    record "$1" "{type: \"mcp_tool_call_end\", call_id: \"$2\", duration: {secs: $3, nanos: 0},
        invocation: {server: \"my-server\", tool: \"$2\", arguments: null}, result: $4}"
}

test_calls_are_numbered_as_they_began() {
    { ended 12 quick 1 '{Ok: {content: []}}' && ended 19 slow 9 '{Ok: {content: []}}'; } >log
    read_as codex
    expect_calls '[.tool, .time]' '[["slow",1789999990],["quick",1789999991]]'
}

test_without_an_end_record_the_outcome_is_not_guessed() {
    {
        record 10 '{type: "function_call", call_id: "1", name: "mcp__s__a", arguments: "{\"n\":1}"}'
        record 11 '{type: "function_call", call_id: "2", name: "b", namespace: "mcp__s__", arguments: "{}"}'
        record 12 '{type: "function_call", call_id: "3", name: "shell", arguments: "{}"}'
        record 13 '{type: "function_call_output", call_id: "1", output: "fine"}'
        record 14 '{type: "function_call_output", call_id: "3", output: "fine"}'
    } >log
    read_as codex
    expect_calls '[.server, .tool, .arguments, .outcome]' \
        '[["s","a",{"n":1},"answered"],["s","b",{},"unanswered"]]'
}

test_the_end_record_has_the_true_names_and_is_counted_once() {
    {
        record 10 '{type: "function_call", call_id: "a", name: "mcp__my_server__a", arguments: "{}"}'
        record 12 '{type: "item_completed", item: {type: "McpToolCall", id: "a", server: "my-server",
            tool: "a", arguments: {}, status: "failed", result: {content: [], isError: true}}}'
        ended 12 a 1 '{Ok: {content: [], isError: true}}'
        record 13 '{type: "item_completed", item: {type: "CommandExecution", id: "b"}}'
    } >log
    read_as codex
    expect_calls '[.server, .outcome, .duration]' '[["my-server","tool_error",2]]'
}

test_errors_keep_their_code_or_their_text() {
    {
        ended 11 a 0 '{Err: "tool call error: Mcp error: -32602: bad input"}'
        ended 12 b 0 '{Err: "something else"}'
        ended 13 c 0 '{Err: "user rejected MCP tool call"}'
    } >log
    read_as codex
    expect_calls '[.outcome, .error.code, .error.message]' \
        '[["protocol_error",-32602,"bad input"],["protocol_error",null,"something else"],["cancelled",null,null]]'
}

test_the_output_of_codex_exec() {
    jq -cn '{type: "mcp_tool_call", server: "s", tool: "a", arguments: {}} as $call |
        {type: "thread.started"},
        {type: "item.started", item: ($call + {id: "0", status: "in_progress"})},
        {type: "item.completed", item: ($call + {id: "0", status: "completed", result: {content: [], structured_content: {n: 1}}})},
        {type: "item.completed", item: ($call + {id: "1", status: "failed", result: {content: [], structured_content: null}})},
        {type: "item.completed", item: ($call + {id: "2", status: "failed", error: {message: "down"}})},
        {type: "item.completed", item: ($call + {id: "3", status: "completed"})},
        {type: "item.started", item: ($call + {id: "4", status: "in_progress"})}' >log
    read_as codex
    expect_calls '[.outcome, .result.structuredContent.n]' \
        '[["ok",1],["tool_error",null],["protocol_error",null],["answered",null],["unanswered",null]]'
}

test_what_codex_wrote_itself_is_not_the_servers_error() {
    local cause='tool call error: tool call failed for s/a\n\nCaused by:\n   '
    {
        ended 11 a 0 "{Err: \"$cause timed out awaiting tools/call after 2s\"}"
        ended 12 b 0 "{Err: \"$cause Transport closed\"}"
        ended 13 c 0 '{Err: "MCP tool call cancelled: interactive approval is unavailable in exec mode"}'
        ended 14 d 0 "{Err: \"$cause Mcp error: -32603: Transport closed\"}"
        record 15 '{type: "function_call", call_id: "e", name: "mcp__s__e"}'
        record 16 '{type: "function_call_output", call_id: "e", output: "unsupported call: mcp__se"}'
    } >log
    read_as codex
    expect_calls '"\(.outcome): \(.error_type)"' "$(jq -cn '["unanswered: timeout", "unanswered: connection closed",
        "cancelled: not permitted", "protocol_error: -32603", "cancelled: not sent"]')"
}

test_a_call_that_never_ends_has_the_true_name_of_its_server() {
    {
        record 10 '{type: "function_call", call_id: "a", name: "a", namespace: "mcp__my_server"}'
        ended 11 a 1 '{Ok: {content: []}}'
        record 12 '{type: "function_call", call_id: "b", name: "b", namespace: "mcp__my_server"}'
    } >log
    read_as codex
    expect_calls '[.server, .outcome]' '[["my-server","ok"],["my-server","unanswered"]]'
}

test_codexs_own_tools_for_resources_are_not_the_servers() {
    jq -cn '{server: "s", tool: "read_mcp_resource", arguments: {server: "s", uri: "note://1"}},
        {server: "codex", tool: "list_mcp_resources", arguments: {}},
        {server: "s", tool: "list_mcp_resources", arguments: {}} |
        {type: "item.completed", item: (. + {type: "mcp_tool_call", id: tojson, result: {content: []}})}' >log
    read_as codex
    expect_calls '[.server, .method, .tool // .params.uri]' \
        '[["s","resources/read","note://1"],["s","tools/call","list_mcp_resources"]]'
}

test_the_output_of_early_versions_of_codex_exec() {
    { record 10 '{type: "task_started"}' && ended 12 a 1 '{Ok: {content: []}}'; } | jq -c '{id: "0", msg: .payload}' >log
    read_as codex
    expect_calls '[.tool, .outcome, .duration]' '[["a","ok",1]]'
}

test_a_call_that_began_as_an_event_and_one_that_was_interrupted() {
    {
        record 10 '{type: "mcp_tool_call_begin", call_id: "a", invocation: {server: "s", tool: "a"}}'
        record 11 '{type: "mcp_tool_call_end", call_id: "a", result: {Ok: {content: []}}}'
        record 12 '{type: "function_call", call_id: "b", name: "mcp__s__b", namespace: "mcp__s"}'
        record 13 '{type: "function_call_output", call_id: "b", output: "aborted by user after 1.0s"}'
    } >log
    read_as codex
    expect_calls '[.tool, .outcome, .duration]' '[["a","ok",1],["b","cancelled",1]]'
}

run_tests
