#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# A jq library: span(ID; PARENT; KIND; SECOND; ATTRIBUTES), call(TOOL), service(NAME; SPANS).
# shellcheck disable=SC2016
BUILDERS='
def any_value:
    if type == "object" then {kvlistValue: {values: (to_entries | map(.value |= any_value))}}
    elif type == "array" then {arrayValue: {values: map(any_value)}}
    elif type == "string" then {stringValue: .}
    elif type == "boolean" then {boolValue: .}
    elif type == "null" then {}
    elif . == floor then {intValue: tostring}
    else {doubleValue: .} end;
def attributes: to_entries | map(.value |= any_value);
def span($id; $parent; $kind; $second; $facts):
    {traceId: "AB", spanId: $id, parentSpanId: $parent, $kind, attributes: ($facts | attributes),
     startTimeUnixNano: "17900000\($second)000000000", endTimeUnixNano: "17900000\($second + 5)000000000"};
def call($tool): {"mcp.method.name": "tools/call", "gen_ai.tool.name": $tool};
def service($name; spans):
    {resourceSpans: [{resource: {attributes: ({"service.name": $name} | attributes)}, scopeSpans: [{spans: [spans]}]}]};
'

read_exports() {
    jq -cn "$BUILDERS $1" >log
    read_as otlp
}

test_a_client_and_a_server_span_are_one_call_in_either_order() {
    local client='service("agent"; span("C1"; "a0"; 3; 10; call("a") + {"gen_ai.tool.call.arguments": "{\"n\":1}"}))'
    local server='service("desk"; span("51"; "c1"; 2; 11; call("a") + {"error.type": "tool_error"}))'

    for exports in "$client, $server" "$server, $client"; do
        read_exports "$exports"
        expect_calls '[.server, .time, .arguments.n, .outcome, .trace_id, .span_id, .parent_span_id]' \
            '[["desk",1790000010,1,"tool_error","ab","c1","a0"]]'
    done
}

test_without_a_parent_the_session_id_and_time_make_the_pair() {
    read_exports 'def facts: call("a") + {"jsonrpc.request.id": "1", "mcp.session.id": "s"};
        service("agent"; span("c1"; ""; 3; 10; facts)),
        service("desk"; span("52"; ""; 2; 40; facts), span("51"; ""; 2; 11; facts) + {traceId: "cd"})'
    expect_calls '[.server, .span_id]' '[["desk","c1"],["desk","52"]]'
}

test_a_nested_call_points_at_the_call_above_it_through_other_spans() {
    read_exports 'service("gate"; span("c2"; "e1"; 3; 12; call("inner") + {"server.address": "db", "server.port": 80})
            + {links: [{spanId: "F1"}, {spanId: "f2"}]}, span("e1"; "51"; 1; 11; {}), span("51"; "c1"; 2; 11; call("outer"))),
        service("agent"; span("c1"; "0000"; 3; 10; call("outer")))'
    expect_calls '[.tool, .server, .parent_span_id, .span_links]' \
        '[["outer","gate",null,null],["inner","db:80","c1",["f1","f2"]]]'

    expect_status 0 mcpsift graph --format json log
    expect_query '["declared"]' 'map(select(.type == "edge" and .from == 1 and .to == 2) | .grade)' out
}

test_structured_arguments_and_results() {
    read_exports 'service("desk"; span("1"; ""; "SPAN_KIND_SERVER"; 10; call("a") + {
        "gen_ai.tool.call.arguments": {n: -3, r: 1.5, list: ["x", true, null], none: {}},
        "gen_ai.tool.call.result": {structuredContent: {error: {code: "DENIED"}}}}))'
    expect_calls '[.server, .arguments, .outcome]' \
        '[["desk",{"n":-3,"r":1.5,"list":["x",true,null],"none":{}},"refused"]]'
}

test_arguments_that_the_exporter_cut_have_no_digest() {
    read_exports 'service("desk"; span("1"; ""; 2; 10; call("a") + {"gen_ai.tool.call.arguments": "{\"n\":"}))'
    expect_calls .arguments_digest '[null]'
}

test_kinds_of_failure() {
    read_exports 'service("desk";
        span("1"; ""; 2; 10; call("a") + {"rpc.response.status_code": "-32602"}) + {status: {code: 2, message: "bad"}},
        span("2"; ""; 2; 11; call("a") + {"error.type": "timeout"}),
        span("3"; ""; 2; 12; call("a") + {"error.type": "CancelledError"}),
        span("4"; ""; 2; 13; call("a")) + {status: {code: "STATUS_CODE_ERROR"}},
        span("5"; ""; 2; 14; {"mcp.method.name": "resources/read", "mcp.resource.uri": "x:y", "error.type": "KeyError"}))'
    expect_calls '[.outcome, .error.message, .params.uri]' \
        '[["protocol_error","bad",null],["unanswered",null,null],["cancelled",null,null],["tool_error",null,null],["protocol_error",null,"x:y"]]'
}

test_the_servers_own_requests_and_notifications() {
    read_exports 'service("desk"; span("1"; ""; 3; 10; {"mcp.method.name": "roots/list", "network.transport": "pipe"}),
        span("2"; ""; 3; 11; {"mcp.method.name": "notifications/message", "network.protocol.name": "http"}))'
    expect_calls '[.server, .from]' '[["desk","server"]]'
    expect_steps notify '[.server, .from]' '[["desk","server"]]'
}

test_a_twin_that_comes_after_its_call_was_written_is_not_another_call() {
    "$SAMPLES/generate" otlp.json 1400 >log
    jq -cn "$BUILDERS"' service("agent"; span("c1"; ""; 3; 10; call("find_book") + {"jsonrpc.request.id": "1"})
        + {traceId: ("ab" * 16), startTimeUnixNano: "1790000000900000000", endTimeUnixNano: "1790000002000000000"})' >>log
    read_as otlp --digests-only
    expect_query 4200 'map(select(.type == "call")) | length' out
}

test_the_tool_from_an_older_attribute_or_the_name_of_the_span() {
    read_exports 'service("desk"; span("1"; ""; 2; 10; {"mcp.method.name": "tools/call", "mcp.tool.name": "a"}),
        span("2"; ""; 2; 11; {"mcp.method.name": "tools/call"}) + {name: "tools/call b"})'
    expect_calls .tool '["a","b"]'
}

test_a_span_too_far_away_to_pair_is_a_gap() {
    { "$SAMPLES/generate" otlp.json 5500 && cat "$SAMPLES/otlp.json"; } | mcpsift steps | grep '"gap"' >out
    expect_steps gap .kind '["limit"]'
}

test_a_trace_without_mcp_spans_says_so() {
    jq -cn "$BUILDERS"' service("web"; span("1"; ""; 2; 10; {}))' >log
    expect_status 3 mcpsift steps log
    expect_text mcp.method.name out
}

test_ids_in_base64_become_hex() {
    read_exports 'service("desk"; span("3q2+7wABAgM="; ""; 2; 10; call("a")) + {traceId: "AAECAwQFBgcICQoLDA0ODw=="})'
    expect_calls '[.trace_id, .span_id]' '[["000102030405060708090a0b0c0d0e0f","deadbeef00010203"]]'
}

test_a_client_that_gave_up_is_not_a_tool_that_timed_out() {
    read_exports 'def late: {status: {code: 2, message: "McpError: Timed out while waiting for response to ClientRequest."}};
        service("both"; span("c1"; ""; 3; 10; call("a")) + late, span("51"; "c1"; 2; 10; call("a") + {"fastmcp.server.name": "desk"}),
            span("c2"; ""; 3; 20; call("b")), span("52"; "c2"; 2; 20; call("b")) + late)'
    expect_calls '[.server, .outcome]' '[["desk","unanswered"],["both","tool_error"]]'
}

test_the_spans_that_codex_exports() {
    read_exports 'def codex: {"rpc.method": "tools/call", "mcp.server.name": "desk", "mcp.transport": "stdio", "tool.name": "a"};
        service("codex"; span("1"; ""; 3; 10; codex), span("2"; ""; 3; 11; codex + {"error.type": "tool_result"}),
            span("3"; ""; 3; 12; codex + {"error.type": "mcp_request", "rpc.jsonrpc.error_code": -32602}),
            span("4"; ""; 3; 13; codex + {"error.type": "mcp_request"}), span("5"; ""; 3; 14; {"rpc.method": "turn/start"}))'
    expect_calls '"\(.server) \(.tool) \(.outcome)"' \
        '["desk a ok","desk a tool_error","desk a protocol_error","desk a unanswered"]'
}

test_a_document_that_nests_its_lists_without_end_is_a_gap() {
    {
        printf '{"resourceSpans":[%.0s' {1..20}
        printf ']}%.0s' {1..20}
        echo
        cat "$SAMPLES/otlp.json"
    } >log
    read_as otlp
    expect_gaps '["limit log:1"]'
    expect_calls .tool '["find_book","renew_loan","burn_book"]'
}

test_a_span_with_no_times_an_address_alone_and_parents_in_a_ring() {
    read_exports 'service("agent"; span("1"; "2"; 3; 10; call("a") + {"server.address": "db"}) + {startTimeUnixNano: "0"},
        span("2"; "3"; 1; 10; {}), span("3"; "2"; 1; 10; {}))'
    expect_calls '[.server, .time, .parent_span_id]' '[["db",null,"2"]]'
}

run_tests
