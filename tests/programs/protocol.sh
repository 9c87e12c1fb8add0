#!/usr/bin/env bash
# Pairing, outcomes and the contract, from bare JSON-RPC.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

say() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
ask() { say "\"id\":$1,\"method\":\"$2\",\"params\":${3:-{\}}"; }
call() { ask "$1" tools/call "{\"name\":\"$2\",\"arguments\":${3:-{\}}}"; }
reply() { say "\"id\":$1,\"result\":${2:-{\"content\":[]\}}"; }
failure() { reply "$1" '{"content":[],"isError":true}'; }
data() { reply "$1" "{\"content\":[],\"structuredContent\":$2}"; }
sum() { printf %s "$1" | sha256sum | cut -c 1-64; }

# steps_of FILE, then expect_calls '"TOOL OUTCOME",...' and expect_gaps '"KIND LINE",...'.
steps_of() { expect_status 0 mcpsift steps "$@"; }
expect_calls() {
    expect_query "[$1]" 'map(select(.type == "call")) | sort_by(.call)
        | map("\(.tool // .method) \(.outcome)")' out
}
expect_gaps() {
    expect_query "[$1]" 'map(select(.type == "gap") | "\(.kind) \(.at | sub(".*:"; ""))")' out
}

test_a_call_has_keys_digests_and_places() {
    { call 1 add '{"b": 1.0, "a": "\u00e9"}' && reply 1 '{"z": 1, "content": []}'; } >in
    steps_of in
    expect_query '["run","call","end"]' 'map(.type)' out
    expect_query "[[\"a\",\"b\"],\"$(sum '{"a":"é","b":1}')\",\"$(sum '{"content":[],"z":1}')\"]" \
        '.[1] | [.argument_keys, .arguments_digest, .result_digest]' out
    expect_query '["in:1","in:2",false]' '.[1] | [.at, .reply_at, has("time")]' out
    expect_query "[\"$(sha256sum <in | cut -c 1-64)\",$(wc -c <in),2]" \
        '.[2].sources[0] | [.digest, .size, .lines]' out
}

test_three_kinds_of_failure_are_three_outcomes() {
    {
        call 1 a && failure 1
        call 2 b && say '"id":2,"error":{"code":-32602,"message":"no"},"result":null'
        call 3 c && data 3 '{"error":{"code":"CONFLICT","message":"taken"}}'
        call 4 d && reply 4 '{"content":[{"type":"text","text":" {\"error\": \"denied\"}"}]}'
        call 5 e && reply 5 '{"resultType":"input_required"}'
    } >in
    steps_of in
    expect_calls '"a tool_error","b protocol_error","c refused","d refused","e input_required"'
    expect_query '["tool_error","-32602","CONFLICT","refused"]' 'map(.error_type // empty)' out
    expect_gaps ''
}

test_data_with_an_error_field_is_no_refusal() {
    {
        call 1 a && data 1 '{"error":null}'
        call 2 b && data 2 '{"estimate":3.1,"error":0.04}'
        call 3 c && data 3 '{"job":"j-7","error":"disk full"}'
        call 4 d && data 4 '{"ok":true,"error":"ignored"}'
        call 5 e && data 5 '{"job":"j-7","success":false,"error":"disk full"}'
    } >in
    steps_of in
    expect_calls '"a ok","b ok","c ok","d ok","e refused"'
}

test_ids_keep_their_type_and_size() {
    {
        call 1 a && call '"1"' b && call 9007199254740993 c && call 9007199254740992 d
        failure '"1"' && failure 9007199254740993 && reply 9007199254740992 && reply 1
    } >in
    steps_of in
    expect_calls '"a ok","b tool_error","c tool_error","d ok"'
    expect_query '[1,2,3,4]' 'map(select(.type == "request").in_flight)' out
}

test_both_sides_may_use_one_id() {
    {
        call 1 a && ask 1 sampling/createMessage && failure 1 && reply 1 '{"model":"m"}'
        call 2 b && ask 2 ping && reply 2 '{}' && reply 2
    } >in
    steps_of in
    expect_calls '"a tool_error","sampling/createMessage ok","b ok","ping ok"'
    expect_query '["server","server"]' 'map(select(.type == "call" and .tool == null).from)' out
}

test_faulty_ids_are_gaps_and_lose_no_call() {
    {
        call 1 a && call 1 b && reply 1 && failure 1
        call 2 c && reply '"2"'
        say '"id":null,"error":{"code":-32700,"message":"Parse error"}'
        reply 77
    } >in
    steps_of in
    expect_calls '"a ok","b tool_error","c ok"'
    expect_gaps '"duplicate-id 2","id-type-mismatch 6","unaddressed-reply 7","orphan-reply 8"'
}

test_a_reply_logged_before_its_request_is_paired() {
    { failure 1 && call 1 a; } >in
    steps_of in
    expect_calls '"a tool_error"'
    expect_gaps ''
}

test_a_restart_leaves_old_calls_unanswered() {
    { ask 0 initialize && reply 0 '{}' && call 1 a; } >once
    { cat once once && reply 1; } >in
    steps_of in
    expect_calls '"initialize ok","a unanswered","initialize ok","a ok"'
    expect_gaps ''
}

test_a_cancelled_call_owes_no_reply() {
    { call 0 a && say '"method":"notifications/cancelled","params":{"requestId":0}' && reply 0; } >in
    steps_of in
    expect_calls '"a cancelled"'
    expect_gaps '"late-reply 3"'
}

test_a_batch_may_be_answered_out_of_order() {
    printf '[%s,%s]\n' "$(call 1 a)" "$(call 2 b)" "$(failure 2)" "$(reply 1)" >in
    steps_of in
    expect_calls '"a ok","b tool_error"'
    expect_query '[1,1]' 'map(select(.type == "call").batch)' out
}

test_invalid_messages_are_named() {
    {
        call 1 a && say '"id":1,"result":{},"error":{"code":1}'
        echo '{"id":2,"method":"tools/call","params":{"name":"b"}}' && say '"id":2'
        say '"id":3,"method":4' && ask null ping && ask 5 ping 7 && say '"id":5,"error":"no"'
        echo '{"level":30,"id":2,"error":"none"}'
    } >in
    steps_of in
    expect_calls '"a protocol_error","b unanswered","ping unanswered","ping protocol_error"'
    expect_query '[2,3,4,5,6,7,8]' \
        'map(select(.kind == "invalid-message").at | sub(".*:"; "") | tonumber)' out
    expect_query '["in:9"]' 'map(select(.kind == "stray-text").at)' out
}

test_lax_json_is_read_and_noted() {
    {
        call 1 a && data 1 '{"mean":NaN}'
        call 2 b && data 2 $'{"name":"caf\xe9"}'
        call 3 c && data 3 '{"cut":"\ud83d","cut":1}'
    } >in
    steps_of in
    expect_calls '"a ok","b ok","c ok"'
    expect_gaps '"not-strict-json 2","not-strict-json 4","lone-surrogate 6","duplicate-key 6"'
}

test_a_bad_line_costs_only_itself() {
    {
        call 1 a && reply 1 | head -c 30 && echo
        printf '\033[32minfo\033[0m sending ' && reply 1
        call 2 b && printf '{"id":2,"result":%s\n' "$(printf '[%.0s' {1..300})"
        call 3 c && reply 3 && echo '{"jsonrpc":"2.0",}'
    } >in
    steps_of in
    expect_calls '"a unanswered","b unanswered","c ok"'
    expect_gaps '"truncated 2","stray-text 3","limit 5","invalid-message 8"'
    expect_query '["partial",4]' '.[-1] | [.coverage.protocol, .lines.not_understood]' out
}

test_a_flood_of_gaps_is_counted() {
    { call 1 a && seq -f 'log line %g' 5000 && reply 1; } >in
    steps_of in
    expect_query '[101,5000]' 'map(select(.type == "gap").count) | [length, add]' out
}

test_open_calls_have_a_limit() {
    seq -f '{"jsonrpc":"2.0","id":%g,"method":"ping"}' 10002 >in
    steps_of in
    expect_query '[10002,2]' '[map(select(.outcome == "unanswered")), map(select(.kind == "limit"))]
        | map(length)' out
}

test_pages_make_one_listing() {
    {
        ask 0 initialize && reply 0 '{"protocolVersion":"2024-11-05","instructions":"Be brief.",
            "serverInfo":{"name":"desk","version":"2"}}'
        ask 1 tools/list && reply 1 '{"tools":[{"name":"a","inputSchema":{}}],"nextCursor":"c"}'
        ask 2 tools/list '{"cursor":"c"}' && reply 2 '{"tools":[{"name":"b"},7]}'
        ask 3 tools/list && reply 3 '{"tools":[{"name":"a"}]}'
        ask 4 prompts/list && reply 4 '{"prompts":[{"name":"p"}]}'
        ask 5 resources/templates/list && reply 5 '{"resourceTemplates":[{"uriTemplate":"n:{x}"}]}'
    } >in
    steps_of in
    expect_query '[["desk","2","2024-11-05","Be brief."]]' \
        'map(select(.type == "server") | [.name, .version, .protocol, .instructions])' out
    expect_query '["a 1","b 1","a 2","p 1","n:{x} 1"]' \
        'map(select(.digest) | "\(.tool // .prompt // .resource) \(.listing)")' out
    expect_query '[null,true,true]' 'map(select(.method == "tools/list").whole)' out
}

test_the_stateless_protocol_names_its_server_in_meta() {
    local prefix=io.modelcontextprotocol
    {
        ask 1 tools/call "{\"name\":\"a\",\"requestState\":\"s\",
            \"_meta\":{\"$prefix/protocolVersion\":\"2026-07-28\"}}"
        reply 1 "{\"content\":[],\"_meta\":{\"$prefix/serverInfo\":{\"name\":\"desk\"}}}"
    } >in
    steps_of in
    expect_query '[["desk","2026-07-28"]]' 'map(select(.type == "server") | [.name, .protocol])' out
    expect_query '{"requestState":"s"}' '.[1].params' out
}

test_effects_after_a_request_that_is_cut_are_not_put_at_start_up() {
    cat >in <<'LOG'
7 execve("/opt/s", ["s"], 0x1 /* 1 var */) = 0
7 openat(AT_FDCWD</p>, "/data/before", O_RDONLY) = 3</data/before>
7 read(0<pipe:[1]>, "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\""..., 4096) = 90
7 openat(AT_FDCWD</p>, "/data/after", O_RDONLY) = 4</data/after>
7 write(1<pipe:[2]>, "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":"..., 80) = 80
7 +++ exited with 0 +++
LOG
    steps_of in
    expect_query '["unknown"]' 'map(select(.target == "/data/after").phase)' out
}

test_digests_only_drops_payloads() {
    { call 1 a '{"x":"private"}' && data 1 '{"y":"private"}' && echo private; } >in
    steps_of --digests-only in
    expect_no_text private out
    expect_text "$(sum '{"x":"private"}')" out
}

test_a_server_may_cancel_its_own_request() {
    {
        call 1 a && ask 7 roots/list
        say '"method":"notifications/cancelled","params":{"requestId":7}'
        say '"method":"notifications/cancelled","params":{}'
        reply 1
    } >in
    steps_of in
    expect_calls '"a ok","roots/list cancelled"'
    expect_query '["server"]' 'map(select(.type == "notify" and .call).from)' out
}

test_a_reply_of_no_telling_shape_goes_to_the_inner_request() {
    { call 1 a && ask 1 roots/list && say '"id":1,"error":{"code":1}' && reply 1; } >in
    steps_of in
    expect_calls '"a ok","roots/list protocol_error"'
}

test_an_error_envelope_may_be_indented() {
    { call 1 a && reply 1 '{"content":[{"type":"text","text":" \r\n\t{\"error\":\"no\",\"data\":null}"}]}'; } >in
    steps_of in
    expect_calls '"a refused"'
}

run_tests
