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

# outcomes TEXT...: reads one failed call for each text.
outcomes() {
    local number=10 text
    for text; do
        use $((++number)) mcp__s__a 10
        result $number 11 "\"is_error\":true,\"content\":$(jq -n --arg text "$text" '$text')"
    done >log
    read_as claude-code
}

test_a_timeout_a_crash_and_an_unknown_tool_are_not_the_tools_errors() {
    outcomes 'MCP server "s" tool "a" timed out after 2s' 'Connection closed' 'Not connected' \
        '<tool_use_error>Error: No such tool available: mcp__s__a</tool_use_error>' \
        '[Request interrupted by user for tool use]' 'Connection closed by the database'
    expect_calls '"\(.outcome): \(.error_type)"' "$(jq -cn '["unanswered: timeout", "unanswered: connection closed",
        "unanswered: connection closed", "cancelled: not sent", "cancelled: interrupted", "tool_error: tool_error"]')"
}

test_a_denial_in_any_words_is_known_by_its_mark() {
    {
        use 1 mcp__s__a 10 && result 1 11 '"is_error":true,"content":"not today"' '"toolDenialKind":"user-rejected"'
        use 2 mcp__s__a 12
        result 2 13 '"is_error":true,"content":"no"' '"tool_result_meta":[{"id":"2","non_execution_kind":"user-rejected"}]'
    } >log
    read_as claude-code
    expect_calls '[.outcome, .result]' '[["cancelled",null],["cancelled",null]]'
}

test_the_notice_of_a_result_saved_elsewhere_is_not_the_result() {
    {
        use 1 mcp__s__a 10
        result 1 11 '"content":"Error: result (300,000 characters) exceeds maximum allowed tokens. Saved to /x"'
    } >log
    read_as claude-code
    expect_calls '[.outcome, .content, .result]' '[["ok","omitted",null]]'
}

test_an_image_is_summarised_and_structured_content_is_read_from_stream_json() {
    local image
    image=$(head -c 300 /dev/zero | base64 -w 0)
    {
        use 1 mcp__s__a 10
        result 1 11 '"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"'"$image"'"}},
            {"type":"text","text":"x"}]' '"tool_use_result":{"structuredContent":{"n":1}}'
    } >log
    read_as claude-code
    expect_calls '.result | [.content[0].data.size, .content[0].mimeType, .content[1].text, .structuredContent.n]' \
        '[[300,"image/png","x",1]]'
}

test_the_built_in_tool_that_reads_a_resource() {
    {
        use 1 ReadMcpResourceTool 10 && result 1 11 '"content":"x"'
        use 2 ReadMcpResourceTool 12 && result 2 13 '"is_error":true,"content":"no such note"'
    } | sed 's|"input":{}|"input":{"server":"s","uri":"note://1"}|' >log
    read_as claude-code
    expect_calls '[.server, .method, .params.uri, .outcome]' \
        '[["s","resources/read","note://1","ok"],["s","resources/read","note://1","protocol_error"]]'
}

test_a_banner_that_passes_for_a_session_does_not_hide_a_message() {
    { cat "$SAMPLES/claude-code.jsonl" && reply 1; } >log
    read_as claude-code
    expect_gaps '["not-understood log:7"]'
}

test_a_session_is_known_by_any_of_its_own_records() {
    for first in '{"type":"system","mcp_servers":[]}' '{"type":"summary","leafUuid":"x"}' '{"type":"queue-operation"}' \
        '{"isSidechain":true}'; do
        echo "$first" >log
        expect_status 3 mcpsift steps log
        expect_text '"format":"claude-code"' out
    done
}

test_stream_json_without_times_and_a_tool_that_only_looks_like_mcp() {
    { use 1 mcp__s__a 10 && result 1 11 '"content":[]' && use 2 mcp__plain 12; } | jq -c 'del(.timestamp)' >log
    read_as claude-code
    expect_calls '[.outcome, .time]' '[["ok",null]]'
}

run_tests
