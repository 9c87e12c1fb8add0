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
        ended 12 b 0 '{Err: "transport closed"}'
        ended 13 c 0 '{Err: "user rejected MCP tool call"}'
    } >log
    read_as codex
    expect_calls '[.outcome, .error.code, .error.message]' \
        '[["protocol_error",-32602,"bad input"],["protocol_error",null,"transport closed"],["cancelled",null,null]]'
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

run_tests
