#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# wrap MEMBERS MESSAGE
wrap() {
    echo "{$1,\"message\":$2}"
}

test_other_key_names_and_a_message_in_a_string() {
    jq -c '{ts: .time, dir: (if .direction == "client" then "c2s" else "s2c" end),
        server_label: .server, raw: (.message | tojson)}' "$SAMPLES/envelope.jsonl" >log
    read_as envelope
    expect_calls '[.server, .outcome]' \
        '[["library","ok"],["library","ok"],["library","tool_error"],["library","protocol_error"]]'
}

test_in_and_out_are_read_from_either_point_of_view() {
    for words in "in out" "outgoing incoming" "→ ←"; do
        read -r client server <<<"$words"
        {
            wrap "\"direction\":\"$client\"" "$(request 1)"
            wrap "\"direction\":\"$server\"" '{"jsonrpc":"2.0","id":1,"method":"ping"}'
            wrap "\"direction\":\"$client\"" '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":""}}'
            wrap "\"direction\":\"$server\"" "$(reply 1)"
        } >log
        read_as envelope
        expect_calls '[.from, .outcome]' '[["client","ok"],["server","protocol_error"]]'
    done
}

test_to_names_the_receiver() {
    wrap '"to":"client"' '{"jsonrpc":"2.0","id":1,"method":"ping"}' >log
    read_as envelope
    expect_calls .from '["server"]'
}

test_ids_pair_within_a_session_and_connection() {
    {
        wrap '"session_id":"s","conn_id":"1","dir":"c2s","ts":1790000000000' "$(request 1 a)"
        wrap '"session_id":"s","conn_id":"2","dir":"c2s","ts":1.790000001e9' "$(request 1 b)"
        wrap '"session_id":"s","conn_id":"2","dir":"s2c","ts":"1790000003"' "$(reply 1)"
    } >log
    read_as envelope
    expect_calls '[.tool, .outcome, .duration]' '[["a","unanswered",null],["b","ok",2]]'
    expect_gaps '[]'
}

test_notes_and_standard_error_are_not_on_the_wire() {
    {
        echo '{"direction":"meta","raw":{"command":["node"]}}'
        echo '{"ts":"2026-09-21T14:13:20Z","event":"connect"}'
        wrap '"direction":"c2s"' "$(request 1)"
        jq -cn --arg text "$(reply 1)" '{direction: "stderr", text: $text}'
        echo '{"direction":"s2c","text":"starting up"}'
    } >log
    read_as envelope
    expect_calls .outcome '["unanswered"]'
    expect_steps gap '[.kind, .from, .payload]' '[["stray-text","server","starting up"]]'
}

test_a_direction_beside_the_members_of_the_message() {
    jq -c '.message + {time, direction}' "$SAMPLES/envelope.jsonl" >log
    read_as envelope
    expect_calls .duration '[0.1,0.5,0.5,0.5]'
}

test_envelopes_in_an_array_or_a_document() {
    for shape in . '{version: 1, tags: [[1], 2], messages: .}'; do
        jq -s "$shape" "$SAMPLES/envelope.jsonl" >log
        read_as envelope
        expect_calls .outcome '["ok","ok","tool_error","protocol_error"]'
    done
}

test_a_damaged_record_loses_nothing_else() {
    sed '5s/.\{40\}$//; 7s/^/junk /' "$SAMPLES/envelope.jsonl" >log
    read_as envelope
    expect_calls .outcome '["ok","unanswered","unanswered","protocol_error"]'
    expect_gaps '["not-understood log:5","not-understood log:7"]'
    expect_coverage protocol partial
}

test_a_damaged_element_of_a_pretty_array_loses_nothing_else() {
    jq -s . "$SAMPLES/envelope.jsonl" | sed 's/"shelf B2"/shelf/; s/"Unknown tool"/?/' >log
    read_as envelope
    expect_calls .outcome '["ok","unanswered","tool_error","unanswered"]'
    expect_steps gap .kind '["not-understood","not-understood"]'
}

test_a_cut_last_record_is_a_gap() {
    head -c -20 "$SAMPLES/envelope.jsonl" >log
    read_as envelope
    expect_gaps '["truncated log:9"]'
}

test_a_frame_that_the_proxy_cut_or_redacted_has_no_digest() {
    {
        wrap '"direction":"c2s","redacted":true' "$(request 1)"
        jq -cn --arg text "$(reply 1 | head -c -3)" '{direction: "s2c", truncated: true, text: $text}'
    } >log
    read_as envelope
    expect_calls '[.outcome, .arguments_digest, .result_digest]' '[["ok",null,null]]'
    expect_gaps '["truncated log:2"]'
}

test_an_unknown_time_or_message_key_is_not_passed_over_in_silence() {
    {
        wrap '"direction":"c2s","time":"last Tuesday"' "$(request 1)"
        echo "{\"direction\":\"s2c\",\"stuff\":$(reply 1)}"
    } >log
    read_as envelope
    expect_gaps '["not-understood log:1","not-understood log:2"]'
}

test_mcp_inspector_keeps_a_reply_in_its_requests_record() {
    jq -n "[{timestamp: 10, origin: \"client\", message: $(request 1 slow), response: $(reply 1), duration: 5000},
        {timestamp: 11, origin: \"server\", message: {jsonrpc: \"2.0\", id: 1, method: \"ping\"},
         response: {jsonrpc: \"2.0\", id: 1, result: {}}, duration: 1},
        {timestamp: 12, origin: \"client\", message: $(request 2 quick), response: $(reply 2), duration: 250},
        {timestamp: 19, origin: \"client\", message: $(request 3 open)}] |
        map(.direction = \"request\" | .timestamp |= \"2026-09-21T14:13:\\(.).000Z\")" >log
    read_as envelope
    expect_calls '[.from, .outcome, .duration, .in_flight]' \
        '[["client","ok",5,1],["server","ok",0.001,null],["client","ok",0.25,2],["client","unanswered",null,1]]'
    expect_gaps '[]'
}

test_a_request_and_its_response_in_one_record() {
    for id in 1 1; do echo "{\"request\":$(request "$id"),\"response\":$(reply "$id")}"; done >log
    read_as envelope
    expect_calls .outcome '["ok","ok"]'
    expect_gaps '[]'
}

test_standard_error_is_known_under_any_key_but_not_from_a_message_itself() {
    {
        wrap '"direction":"c2s"' "$(request 1)"
        wrap '"source":"server","stream":"stderr"' '"starting up"'
        reply 1 | jq -c '.direction = "stderr"'
    } >log
    read_as envelope
    expect_calls .outcome '["ok"]'
    expect_gaps '[]'
}

test_a_message_under_an_unknown_key_is_a_gap_without_a_direction_too() {
    { wrap '"ts":1790000000' "$(request 1)" && echo "{\"stuff\":$(reply 1)}"; } >log
    read_as envelope
    expect_gaps '["not-understood log:2"]'
}

test_a_record_that_nests_too_deeply_costs_no_other() {
    local deep
    deep=$(printf '[%.0s' {1..300})'"]\""'$(printf ']%.0s' {1..300})

    for separator in ',' $',\n'; do
        echo "[$(wrap '"dir":"c2s"' "$(request 1)")$separator$(wrap '"dir":"s2c"' "$deep")$separator$(wrap '"dir":"s2c"' "$(reply 1)")]" >log
        read_as envelope
        expect_calls .outcome '["ok"]'
        expect_steps gap .kind '["limit"]'
    done

    { wrap '"dir":"c2s"' "$(request 1)" && wrap '"dir":"s2c"' "${deep:0:300}" && wrap '"dir":"s2c"' "$(reply 1)"; } >log
    read_as envelope
    expect_calls .outcome '["ok"]'
}

test_a_damaged_document_keeps_its_whole_records() {
    local first
    first='{"messages": ['$(wrap '"dir":"c2s"' "$(request 1)")']'

    for case in 'truncated/, "more"' 'not-understood/, "more" 1}' 'not-understood/, 5}' 'truncated/, "mo'; do
        printf %s "$first${case#*/}" >log
        read_as envelope
        expect_calls .tool '["a"]'
        expect_steps gap .kind "[\"${case%%/*}\"]"
    done

    printf '%s\n' "$first" "$first}" >log
    read_as envelope
    expect_calls .tool '["a","a"]'
}

test_a_batch_a_bodiless_response_and_a_message_without_a_version() {
    {
        wrap '"dir":"c2s"' "[$(request 1),$(request 2)]"
        echo '{"dir":"s2c","status":202}'
        wrap '"ts":1790000000' '{"id":3,"method":"tools/call","params":{"name":"b"}}'
    } >log
    read_as envelope
    expect_calls .tool '["a","a","b"]'
    expect_gaps '["invalid-message log:3"]'
}

run_tests
