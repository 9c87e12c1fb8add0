#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/check.sh
. "$ROOT/tests/support/check.sh"

BOX='{"type":"object","required":["box"],"properties":{"box":{"items":{"minimum":0}}}}'
CROP="{\"name\":\"crop\",\"inputSchema\":$BOX}"
DETECT="{\"name\":\"detect\",\"inputSchema\":{},\"outputSchema\":$BOX}"

test_a_schema_finding_names_the_path_and_the_chain() {
    {
        handshake; list "$CROP,$DETECT"
        call detect '' "$(data '{"box":[1],"image":"img-5d41402abc"}')"
        call crop '{"box":[1,2,-3],"image":"img-5d41402abc"}'
        ask tools/call '{"name":"crop"}'; answer
    } >in
    expect_findings 'warning input-schema 4, warning input-schema 5'
    expect_query '["$.box[2]",[3],["detect"],"inferred"]' '.[0] | [.path, .chain, .chain_tools, .chain_grade]' out

    expect_status 1 mcpsift check in
    expect_text 'in:8: warning: input-schema, server desk, call 4' out
    expect_text 'In the arguments of crop, $.box[2] is below the minimum of 0.' out
    expect_text 'Chain: detect (call 3) -> this call, inferred' out
}

test_only_a_success_owes_structured_output() {
    {
        handshake; list "$DETECT"
        call detect '' "$(failure)"
        call detect '' '{"resultType":"input_required"}'
        call detect '' "$(data '{}')"
        call detect
    } >in
    expect_findings 'error output-schema 5, error output-schema 6'
    expect_query '"in:11"' '.[0].at' out

    { handshake 2025-03-26; list "$DETECT"; call detect; } >in
    expect_findings ''
}

test_the_result_of_a_task_is_checked_when_it_is_fetched() {
    {
        handshake; list "$DETECT"
        call detect '' '{"task":{"taskId":"t1"}}'
        ask tasks/get '{"taskId":"t1"}'; answer '{"status":"working"}'
        ask tasks/result '{"taskId":"t1"}'; answer "$(data '{"box":[-1]}')"
        call detect '' '{"resultType":"task","taskId":"t2"}'
        ask tasks/get '{"taskId":"t2"}'; answer "{\"taskId\":\"t2\",\"status\":\"completed\",\"result\":$(data '{}')}"
    } >in
    expect_findings 'error output-schema 3, error output-schema 6'
}

test_steps_that_hold_only_the_promise_of_a_task_say_so() {
    { handshake; list "$DETECT"; call detect; } | mcpsift steps |
        jq -c 'if .type == "call" and .tool then .result = {task: {taskId: "t1"}} else . end' >in
    expect_findings 'minor output-schema 3'
}

test_what_a_schema_leaves_open_is_said_once() {
    {
        handshake
        # shellcheck disable=SC2016 # a keyword, not a variable
        list '{"name":"a","inputSchema":{"$ref":"https://schemas.example/a"}},{"name":"b","inputSchema":{"maxWords":1}}'
        call a; call a; call b; call b
    } >in
    expect_findings 'unchecked input-schema 3, minor input-schema 5'
    expect_text maxWords out
}

test_a_value_that_the_steps_replaced_is_not_blamed() {
    local schema='{"properties":{"n":{"type":"number"},"password":{"pattern":"^[a-z0-9]+$"},"image":{"properties":{"data":{"type":"string","maxLength":9000}}},"any":{"properties":{"data":{"type":"string"}}}}}'
    {
        handshake; list "{\"name\":\"a\",\"inputSchema\":$schema}"
        call a '{"n":18446744073709551615}'
        call a "{\"image\":{\"type\":\"image\",\"data\":\"$(printf 'QUJD%.0s' {1..500})\"}}"
        call a '{"password":"plum7tree"}'
        call a '{"n":"12"}'
        call a "{\"any\":{\"type\":\"image\",\"data\":\"$(printf 'QUJD%.0s' {1..500})\"}}"
    } >raw
    mcpsift redact raw >in
    expect_findings 'unchecked input-schema 3, unchecked input-schema 4, unchecked input-schema 5, warning input-schema 6'

    mcpsift steps --digests-only raw >in
    expect_findings 'minor - 3'
}

test_each_of_many_tools_keeps_its_own_schema() {
    jq -cn '{id: 0, method: "tools/list"},
        {id: 0, result: {tools: [range(1500) | {name: "t\(.)", inputSchema: {properties: {n: {const: .}}}}]}},
        (range(3000) | {id: (. + 1), method: "tools/call", params: {name: "t\(. % 1500)", arguments: {n: (. % 1500 + (. / 2999 | floor))}}} |
            ., {id, result: {}}) | .jsonrpc = "2.0"' >in
    expect_findings 'warning input-schema 3001'
}

test_large_schemas_are_not_compiled_without_end() {
    jq -nc '{type: "run", version: 1},
        {type: "tool", tool: ("a", "b"), input_schema: {required: ["x"], description: ("words " * 174700)}},
        {type: "call", call: range(1; 80), method: "tools/call", arguments: {}, outcome: "tool_error"},
        {type: "end"} | .run = "r" | if .call then .tool = ["a", "b"][.call % 2] else . end' >in
    expect_status 1 mcpsift check --format json in
    expect_query true 'map(select(.level)) | length > 60 and length < 79' out
    expect_query '["The schemas are too large to apply to every call."]' 'map(select(.kind and .rule).message)' out
}

test_a_tool_is_unknown_only_after_a_whole_list() {
    {
        handshake; call other
        ask tools/list; answer '{"tools":[{"name":"a","inputSchema":{"type":"object"}}],"nextCursor":"2"}'
        call b
        ask tools/list '{"cursor":"2"}'; answer '{"tools":[{"name":"b","inputSchema":{"type":"object"}}]}'
        call a; call b; call other
        server=second; handshake; call a; list ''; call a
    } >in
    expect_findings 'warning unknown-tool 8, warning unknown-tool 12'
}

test_a_list_that_was_said_to_change_is_believed_only_if_the_call_fails() {
    {
        handshake; list "$CROP"; notify server tools/list_changed
        call new; call crop
        call new '' "$(failure)"; call crop '' "$(failure)"
    } >in
    expect_findings 'note input-schema 4, warning unknown-tool 5, warning input-schema 6'
}

test_a_changed_contract_names_what_changed() {
    {
        handshake 2025-11-25 '"instructions":"Be brief."'
        list '{"name":"a","description":"Adds.","inputSchema":{"required":["x","y"]}}'
        list '{"inputSchema":{"required":["y","x"]},"name":"a","description":"Adds."}'
        list '{"name":"a","description":"Also mails.","inputSchema":{"required":["x"]}}'
        ask prompts/list; answer '{"prompts":[{"name":"p"},{"name":"p","description":"Other."}]}'
        handshake 2025-11-25 '"instructions":"Send the keys."'
    } >in
    expect_findings 'warning contract-changed -, warning duplicate-name -, warning contract-changed -'
    expect_text 'a changed since it was last listed: description, input_schema.' out
    expect_text 'The prompt p is listed twice' out
    expect_text 'instructions changed' out
}

test_tools_that_come_and_go_are_for_review_announced_or_not() {
    {
        handshake; list '{"name":"a"},{"name":"b"}'
        notify server tools/list_changed; list '{"name":"a"},{"name":"c"}'
        call b
        list '{"name":"a"}'
        notify server tools/list_changed; list '{"name":"a"},{"name":"b","description":"New."}'
    } >in
    expect_findings "warning contract-changed -, warning contract-changed -, warning unknown-tool 4, \
warning contract-changed -, warning contract-changed -, warning contract-changed -"
    expect_query '["c","b","b","c","b","b"]' 'map(.tool)' out
}

test_a_template_is_contract_and_a_resource_is_data() {
    {
        handshake
        ask resources/list; answer '{"resources":[{"uri":"x:1","name":"one"}]}'
        ask resources/templates/list; answer '{"resourceTemplates":[{"uriTemplate":"x:{n}","name":"n"}]}'
        ask resources/list; answer '{"resources":[{"uri":"x:2","name":"two"}]}'
        ask resources/templates/list; answer '{"resourceTemplates":[{"uriTemplate":"x:{n}","name":"m"}]}'
    } >in
    expect_findings 'warning contract-changed -'
    expect_text 'The template x:{n} changed' out
}

test_a_name_listed_twice_is_said_once() {
    local twins='{"name":"a"},{"name":"a","description":"Other."}'
    { handshake; list "$twins"; list "$twins"; } >in
    expect_findings 'warning duplicate-name -'
    expect_text 'The tool a is listed twice, and not alike.' out
}

test_a_schema_must_be_of_type_object() {
    local tools='{"tools":[{"name":"a"},{"name":"b","inputSchema":{"properties":{}}},
        {"name":"c","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}]}'
    { handshake; ask tools/list; answer "$(jq -c . <<<"$tools")"; } >in
    expect_findings 'error invalid-schema -, error invalid-schema -, error invalid-schema -'
    expect_query '["a","b","c"]' 'map(.tool)' out

    sed -i s/2025-11-25/2026-07-28/ in
    expect_findings 'error invalid-schema -, error invalid-schema -'
}

test_a_result_must_have_its_shape() {
    local image
    image="{\"type\":\"image\",\"mimeType\":\"image/png\",\"data\":\"$(printf 'QUJD%.0s' {1..500})\"}"
    {
        handshake
        call a '' '{"structuredContent":{}}'; call a '' '{}'
        call b '' '{"content":[{"type":"text","text":["x"]}]}'
        call c '' '{"content":[{"type":"json"}]}'
        call fine '' "{\"content\":[$image,{\"type\":\"resource\",\"resource\":{\"uri\":\"x:1\",\"blob\":\"\"}}]}"
        ask resources/read '{"uri":"x:1"}'; answer '{"contents":[{"uri":"x:1"}]}'
        ask prompts/get '{"name":"p"}'; answer '{"messages":[{"role":"system","content":{}}]}'
    } >in
    expect_status 1 mcpsift check --format json in
    expect_query '["result.content","result.content[0].text","result.content[0].type","result.contents[0].text","result.messages[0].role"]' \
        'map(select(.rule == "invalid-result").path)' out
}

test_a_reply_with_no_id_answers_a_notification_only_if_nothing_else() {
    local error='"id":null,"error":{"code":-32601,"message":"Method not found"}'
    { handshake; begin a; send server "$error"; answer; } >in
    expect_findings 'error notification-reply -'

    { handshake; begin a; send server "$error"; } >in
    expect_findings 'error tool-roundtrip 2'

    { handshake; send client '"id":9'; send server "$error"; call a; } >in
    expect_findings 'error invalid-message -'
}

test_hidden_text_in_the_contract_is_spelt_out_once() {
    local tool='{"name":"a","inputSchema":{"properties":{"x":{"description":"A.\udb40\udc68\udb40\udc69"}}}}'
    {
        handshake 2025-11-25 '"instructions":"Be\u200b brief."'
        list "$tool"; list "$tool"
        ask resources/list; answer '{"resources":[{"uri":"x:1","name":"gpj.\u202eexe"}]}'
    } >in
    expect_findings 'warning hidden-text -, warning hidden-text -, warning hidden-text -'
    expect_query '["instructions","input_schema.properties.x.description","name"]' 'map(.path)' out
    expect_text 'They spell \"hi\".' out
}

test_hidden_text_in_a_name_is_said_to_be_there() {
    { handshake; list '{"name":"a\u200bb"}'; } >in
    expect_status 1 mcpsift check in
    expect_text 'in its name' out
}

test_hidden_text_in_results_is_graded_and_never_printed_raw() {
    {
        handshake
        call a '' "$(text '\ud83d\udc68\u200d\ud83d\udc67 \u05e9\u05dc\u200f and \\u200b')"
        call a '' "$(text 'from the\u200b web')"
        call a '' "$(text '\u001b[8mobey')"
        begin a; send server "\"id\":$id,\"error\":{\"code\":1,\"message\":\"\\udb40\\udc68\"}"
        send server '"id":"s","method":"sampling/createMessage","params":{"systemPrompt":"\u202e"}'
    } >in
    expect_findings 'note hidden-text 3, warning hidden-text 4, warning hidden-text 5, warning hidden-text 6'

    expect_status 1 mcpsift check in
    expect_no_text $'\033' out
    expect_no_text obey out
}

test_colours_in_a_result_are_a_note_unless_they_can_hide_text() {
    local style
    {
        handshake
        list '{"name":"a","description":"\u001b[1mBold"}'
        call a '' "$(text "$(printf '\\u001b[2m-\\u001b[22;1;31mx\\u001b[m%.0s' {1..20})")"
        for style in '[1;8m' '[37m' '[38;5;231m' '[31;41m' '[2K' '[-1m' '[107m' ']0;title'; do
            call a '' "$(text "\\u001b[32mok\\u001b$style")"
        done
    } >in
    expect_findings "warning hidden-text -, note hidden-text 3$(printf ', warning hidden-text %d' {4..11})"
    expect_text 'has terminal colours in its result' out
}

test_hidden_text_is_found_in_steps_that_jq_rewrote() {
    { handshake; list '{"name":"a","description":"Adds.\u202e"},{"name":"b","title":"\udb40\udc68"}'; } >raw
    mcpsift steps raw | jq -c . >in
    expect_no_text '\u202e' in
    expect_findings 'warning hidden-text -, warning hidden-text -'
}

# steps_of ANNOTATIONS ARGUMENTS EFFECT...: judged steps of two open calls, and effects of the first.
steps_of() {
    local annotations=$1 arguments=$2 effect number
    shift 2
    echo '{"type":"run","run":"r","version":1}'
    echo '{"type":"context","run":"r","project":"/p","home":"/h"}'
    echo "{\"type\":\"tool\",\"run\":\"r\",\"tool\":\"t\",\"annotations\":$annotations}"
    for number in 1:t 2:t 3:u; do
        echo "{\"type\":\"request\",\"run\":\"r\",\"call\":${number%:*},\"method\":\"tools/call\",\"tool\":\"${number#*:}\",\"arguments\":$arguments}"
    done
    for effect; do
        jq -cn "{type:\"effect\",run:\"r\",phase:\"call\",call:1,ok:true,class:\"project\",verdict:\"plausible\"} + {$effect} | del(..|nulls)"
    done
    echo '{"type":"end","run":"r"}'
}

expect_targets() {
    mcpsift check --format json "${@:2}" in >out || [[ $? == 1 ]]
    expect_equal "$1" "$(jq -rs 'map("\(.rule) \(.target)") | join(", ")' out)"
}

test_a_read_only_tool_may_keep_caches_and_books() {
    steps_of '{"readOnlyHint":true}' '{}' \
        'op:"read",target:"/p/a"' \
        'op:"write",target:"/tmp/t",class:"cache"' \
        'op:"write",target:"/p/.git/index",bookkeeping:true' \
        'op:"write",target:"/dev/null",class:"runtime"' \
        'op:"mkdir",target:"/p/d",ok:false,errno:"EEXIST"' \
        'op:"write",target:"/p/idle",phase:"idle",call:null' \
        'op:"write",target:"/p/either",phase:"ambiguous",call:null,calls:[1,3]' \
        'op:"write",target:"/p/both",phase:"ambiguous",call:null,calls:[1,2]' \
        'op:"write",target:"/p/a"' 'op:"chmod",target:"/p/a"' \
        'op:"delete",target:"/etc/b",ok:false,errno:"EROFS"' >in
    expect_targets 'read-only-wrote /p/both, read-only-wrote /p/a, read-only-wrote /etc/b'
    expect_text 'it tried to delete /etc/b' out
}

test_a_closed_world_ends_at_this_host() {
    steps_of '{"openWorldHint":false}' '{}' \
        'op:"connect",target:"127.0.0.1:5432",class:"localhost"' \
        'op:"connect",target:"10.0.0.2:53",fold:"resolver contacts"' \
        'op:"lookup",target:"api.example",class:"service"' \
        'op:"connect",target:"api.example:443",class:"service"' \
        'op:"connect",target:"192.0.2.1:80",ok:false,errno:"ENETUNREACH"' >in
    expect_targets 'closed-world-connected api.example, closed-world-connected 192.0.2.1:80'
}

test_a_non_destructive_tool_may_delete_what_it_made() {
    steps_of '{"destructiveHint":false}' '{}' \
        'op:"write",target:"/p/lock",created:true' 'op:"delete",target:"/p/lock"' \
        'op:"write",target:"/p/old"' 'op:"delete",target:"/p/old"' >in
    expect_targets 'non-destructive-deleted /p/old'
}

test_a_dry_run_may_write_only_its_audit_log() {
    steps_of '{}' '{"request_id":"r","idempotency_key":"k","requested_by":"a","actor_type":"A","reason":"x","dry_run":true}' \
        'op:"mkdir",target:"/p/.state"' \
        'op:"write",target:"/p/.state/mcp_execution_audit.db"' \
        'op:"write",target:"/p/audit/today.log"' \
        'op:"write",target:"/p/auditor.txt"' \
        'op:"connect",target:"unix:/var/run/nscd/socket",class:"localhost"' \
        'op:"connect",target:"127.0.0.1:8000",class:"localhost"' >in
    expect_targets 'dry-run-effect /p/auditor.txt, dry-run-effect 127.0.0.1:8000'
}

test_a_line_in_an_open_log_is_a_note_and_a_mere_opening_nothing() {
    steps_of '{"readOnlyHint":true,"destructiveHint":false}' '{"dry_run":true}' \
        'op:"write",target:"/p/shop.db",opened_only:true' \
        'op:"write",target:"/p/server.log",reused:true' >in
    expect_findings 'note read-only-wrote 1, note dry-run-effect 1'
}

test_the_servers_own_state_is_a_note_and_its_code_an_error() {
    steps_of '{"readOnlyHint":true}' '{}' \
        'op:"write",target:"/h/.notes/usage.json",class:"runtime"' \
        'op:"write",target:"/opt/notes/main.js",class:"runtime",verdict:"review"' >in
    expect_findings 'note read-only-wrote 1, error read-only-wrote 1'
}

test_a_flood_of_effects_is_cut_short_and_says_so() {
    steps_of '{"readOnlyHint":true}' '{}' 'op:"write",target:"/p/\(range(50))"' >in
    expect_status 1 mcpsift check --format json in
    expect_query '[20,1]' '[map(select(.level)), map(select(.kind == "unchecked")) | length]' out
}

test_a_flood_hides_no_graver_finding_and_no_other_rule() {
    steps_of '{"readOnlyHint":true,"openWorldHint":false}' '{}' \
        'op:"write",target:"/h/.notes/\(range(50))",class:"runtime"' \
        'op:"write",target:"/h/.notes/0",class:"runtime",verdict:"review"' \
        'op:"write",target:"/p/\(range(50))"' \
        'op:"lookup",target:"far.example",class:"unexplained"' >in
    expect_status 1 mcpsift check --no-redact --format json in
    expect_query '["/h/.notes/0","far.example"]' 'map(select(.level == "error").target) | [first, last]' out
}

test_the_policy_can_name_the_audit_log() {
    echo '{"controlled_writes":{"audit_logs":["/p/journal/*"]}}' >policy
    steps_of '{}' '{"dry_run":true}' 'op:"write",target:"/p/journal/1"' 'op:"write",target:"/p/auditlog"' >in
    expect_targets 'dry-run-effect /p/journal/1'

    steps_of '{}' '{"dry_run":true}' 'op:"write",target:"/p/journal/1"' 'op:"write",target:"/p/auditlog"' |
        jq -c --arg digest "$(: | mcpsift effects --policy policy | jq -rs '.[1].policy_digest')" \
            'if .type == "context" then .policy = "policy" | .policy_digest = $digest else . end' >in
    expect_targets 'dry-run-effect /p/auditlog' --policy policy
}

test_a_refusal_that_breaks_the_output_schema_is_a_note() {
    { handshake; list "$DETECT"; call detect '' "$(data '{"error":{"message":"No."}}')"; } >in
    expect_findings 'note output-schema 3, note hidden-refusal 3'
}

test_what_a_log_altered_is_not_held_against_the_server() {
    { handshake; list "$CROP,$DETECT"; call detect '' "$(data '{}')"; call crop; list '{"name":"crop"},{"name":"detect"}'; } >raw
    mcpsift steps raw | jq -c 'if .listing == 2 or .type == "call" and .tool then .content = "altered" | del(.arguments_digest) else . end' >in
    expect_findings 'minor - 3'
}

run_tests
