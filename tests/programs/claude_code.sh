#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# use ID NAME SECOND, and result ID SECOND BLOCK-MEMBERS [RECORD-MEMBERS]
use() {
    echo '{"type":"assistant","timestamp":"2026-09-21T14:13:'"$3"'Z","message":{"content":[{"type":"tool_use","id":"'"$1"'","name":"'"$2"'","input":{}}]}}'
}

result() {
    echo '{"type":"user","timestamp":"2026-09-21T14:13:'"$2"'Z","message":{"content":[{"type":"tool_result","tool_use_id":"'"$1"'",'"$3}]}${4:+,$4}}"
}

test_calls_are_numbered_as_they_began_and_built_in_tools_are_left_out() {
    {
        use 1 mcp__plugin_x_docs__look__up 10
        use 2 Bash 11
        use 3 mcp__files__read 12
        use 4 mcp__files__hang 13
        result 3 14 '"content":"x"'
        result 2 15 '"content":"x"'
        result 1 16 '"content":null'
    } >log
    read_as claude-code
    expect_calls '[.server, .tool, .outcome, .duration]' \
        '[["plugin_x_docs","look__up","ok",6],["files","read","ok",2],["files","hang","unanswered",null]]'
    expect_coverage protocol partial
}

test_a_result_has_no_digest_and_may_be_a_refusal() {
    {
        use 1 mcp__s__a 10
        result 1 11 '"content":"no"' '"mcpMeta":{"structuredContent":{"error":{"code":"DENIED"}}}'
        use 2 mcp__s__a 12
        result 2 13 '"content":"yes"'
    } >log
    read_as claude-code
    expect_calls '[.outcome, .result.content[0].text, .result_digest]' '[["refused","no",null],["ok","yes",null]]'
}

test_what_the_client_wrote_itself_is_not_the_servers_reply() {
    {
        use 1 mcp__s__a 10
        result 1 11 '"is_error":true,"content":"The user doesn\u0027t want to proceed with this tool use."'
        use 2 mcp__s__a 12
        result 2 13 '"is_error":true,"content":"MCP error -32000: Connection closed"'
        use 3 mcp__s__a 14
        result 3 15 '"content":"MCP error -32000: Connection closed"'
    } >log
    read_as claude-code
    expect_calls .outcome '["cancelled","unanswered","ok"]'
}

test_a_repeated_record_is_one_call_and_a_reused_id_is_another() {
    {
        use 1 mcp__s__a 10 && result 1 11 '"content":"x"'
        use 1 mcp__s__a 10 && result 1 11 '"content":"x"'
        use 1 mcp__s__b 12
        use 1 mcp__s__c 13 && result 1 14 '"content":"x"'
    } >log
    read_as claude-code
    expect_calls '[.tool, .outcome]' '[["a","ok"],["b","unanswered"],["c","ok"]]'
}

test_a_subagents_calls_are_read_from_progress_records() {
    { use 1 mcp__s__a 10 && result 1 11 '"content":"x"'; } |
        jq -c '{type: "progress", parentUuid: null, data: {type: "agent_progress", message: .}}' >log
    read_as claude-code
    expect_calls .outcome '["ok"]'
}

test_past_the_limit_on_open_calls_none_is_dropped() {
    "$SAMPLES/generate" claude-code.jsonl 1366 | grep -v tool_result >log
    read_as claude-code --digests-only
    expect_query 4098 'map(select(.outcome == "unanswered")) | length' out
    expect_steps gap .kind '["limit","limit"]'
}

test_a_followed_log_holds_no_call_back() {
    cp "$SAMPLES/claude-code.jsonl" log
    exec 3< <(exec timeout 20 mcpsift steps --follow log)
    follower=$!
    grep -m 1 '"outcome":"protocol_error"' <&3 >out
    kill "$follower"
    expect_calls .tool '["burn_book"]'
}

run_tests
