#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/check.sh
. "$ROOT/tests/support/check.sh"

# must_match MEMBERS: a policy in which a failure of `db` needs a call to `ai`.
must_match() {
    jq -n "{rules:[{id:\"handled\",must_match:({trigger:{server:\"db\",outcome:\"tool_error\"},response:{server:\"ai\"}} + {$1})}]}" >policy
}

fail_query() {
    server=db call query '' "$(failure "deadlock on txn-8c1f4e7a$1")"
}

test_the_policy_in_the_manual_works() {
    sed -n '/^{$/,/^}$/p' "$ROOT/man/mcpsift-check.1" >policy
    {
        fail_query 1
        server=log call note '{"about":"txn-8c1f4e7a1"}' "$(data '{"ticket":"tkt-93be07d2"}')"
        server=ai call explain '{"ticket":"tkt-93be07d2"}'
        fail_query 2
        server=ai call chat
    } >in
    expect_findings 'error db-error-handled 4' --policy policy
    expect_query '"A database error must be handled by the AI server."' '.[0].help' out
}

test_a_response_must_begin_after_its_trigger() {
    must_match ''
    { fail_query 1; fail_query 2; server=ai call a; } >in
    expect_findings '' --policy policy

    { id=0; server=ai begin a; fail_query 1; server=ai answer '' 1; } >in
    expect_findings 'error handled 2' --policy policy

    mcpsift steps in | sed '$d' >unfinished
    mv unfinished in
    expect_findings 'note handled 2, inconclusive cut -' --policy policy
}

test_a_response_counts_from_when_it_began() {
    local response
    { fail_query 1; later 2; server=ai begin a; later 9; server=log notify server message; server=ai answer; } >early
    { fail_query 1; later 6; server=ai call a; } >late

    for response in '{server:"ai",type:"call"}' '{server:"ai",outcome:"ok"}'; do
        must_match "within_seconds:5,response:$response"
        cp early in
        expect_findings '' --policy policy
        cp late in
        expect_findings 'error handled 1' --policy policy
        expect_text 'within 5 s' out
    done

    sed 's/"time":[0-9.]*,//' late >in
    expect_findings 'unchecked handled 1' --policy policy
}

test_a_response_can_be_due_within_so_many_steps() {
    { fail_query 1; call a; call b; server=ai call c; } >in
    must_match 'within_steps:3'
    expect_findings '' --policy policy
    must_match 'within_steps:2'
    expect_findings 'error handled 1' --policy policy
    must_match ''
    expect_findings 'error handled 1' --policy policy --window 2
}

# step TYPE CALL MEMBERS: one line of a step stream.
step() {
    jq -cn "{type:\"$1\",run:\"r\",call:$2,server:\"db\",method:\"resources/read\",result:{},outcome:\"ok\"} + {$3}"
}

test_a_late_effect_is_a_trigger_for_calls_already_downstream() {
    local cause='server:"ai",causes:[{call:2,grade:"declared"}]'
    must_match 'trigger:{op:"delete"},downstream:true'
    {
        step call 9 ''; step effect 9 'op:"delete"'
        step call 1 ''; step call 2 'causes:[{call:1,grade:"declared"}]'; step call 3 "$cause"
        step effect 1 'op:"delete"'; step effect 1 'op:"delete"'; step effect null 'op:"delete"'
        step call 4 "$cause"
    } >body
    { step run null 'version:1'; cat body; step end null ''; } >in
    expect_findings 'unchecked handled -, error handled 9' --policy policy
}

test_spans_may_be_logged_after_later_ones() {
    must_match 'within_seconds:5'
    {
        step run null 'version:1'
        step call 1 'outcome:"tool_error",time:10,duration:1'
        step call 2 'time:30,duration:1'
        step call 3 'server:"ai",time:12,duration:40'
        step call 4 'outcome:"tool_error",time:60,duration:1'
        step call 5 'time:70,duration:1'
        step end null ''
    } >in
    expect_findings 'error handled 4' --policy policy
    expect_text 'within 5 s' out
}

test_a_long_chain_is_shortened_in_text() {
    local number
    for number in {10..49}; do
        call "t$number" "{\"id\":\"doc-7f3a9c$number\"}" "$(data "{\"next\":\"doc-7f3a9c$((number + 1))\"}")"
    done >in
    echo '{"rules":[{"id":"last","never":{"tool":"t49"}}]}' >policy
    expect_status 1 mcpsift check --policy policy in
    expect_text 'Chain: t17 (call 8) -> 27 more -> t45 (call 36) -> t46' out
}

test_a_live_clock_spares_calls_of_an_earlier_session() {
    {
        handshake; begin old; handshake; ask resources/read; begin new
        later 20; notify server progress; later 20; notify server progress; later 20; answer
    } >log
    mcpsift steps log | jq -c 'if .type == "run" then .follow = true else . end' >in
    expect_findings 'warning tool-timeout 5, error tool-roundtrip 2, error resource-roundtrip 4'
    expect_text 'was still open after 40' out
}

test_past_a_limit_the_output_says_so() {
    jq -cn '{type:"run",version:1}, (range(5001) | {type:"notify",server:"s\(.)"}),
        (range(20001) | {type:"tool",server:"s0",tool:"t\(.)"}, {type:"request",server:"s0",call:(. + 1),method:"ping"}),
        {type:"end"} | .run = "r"' >in
    expect_findings 'unchecked - -, unchecked - -, unchecked - 20001'
}

test_the_policy_sets_the_level_of_baseline_findings_too() {
    { handshake; list '{"name":"a","description":"Adds."}'; call a; } >before
    sed 's/Adds/Mails/' before >in
    mcpsift policy learn before >learned
    expect_findings 'error baseline-contract -' --policy learned

    jq '.rules = [{id:"baseline-contract",level:"note"}]' learned >policy
    expect_findings 'note baseline-contract -' --policy policy
    jq '.rules = [{id:"baseline-contract",level:"off"}]' learned >policy
    expect_findings '' --policy policy
}

test_a_picked_stream_proves_no_absence() {
    must_match ''
    { fail_query 1; server=ai call a; } >whole
    mcpsift pick --server db whole >in
    expect_findings 'unchecked handled -, inconclusive picked -' --policy policy
}

test_never_is_about_what_happened_unless_it_names_a_type() {
    { handshake; list '{"name":"drop"}'; begin drop; notify server progress; answer; } >in
    echo '{"rules":[{"id":"a","never":{"tool":"drop"}},{"id":"b","level":"note","never":{"type":"tool"}},
        {"id":"c","level":"off","never":{}}]}' >policy
    expect_findings 'note b -, error a 3' --policy policy
    expect_text 'The policy forbids this call: drop.' out
}

test_limits_and_levels_can_be_changed() {
    { handshake; begin a; later 2; begin b; answer '' 2; } >in
    echo '{"limits":{"tool_timeout":1.5,"concurrency":1,"fan_out":1},
        "rules":[{"id":"tool-roundtrip","level":"off"},{"id":"concurrency","level":"note"}]}' >policy
    expect_findings 'note concurrency 3, warning tool-timeout 2' --policy policy
}

test_a_mistake_in_the_policy_names_its_line() {
    local section wanted
    handshake >in
    while IFS='|' read -r section wanted; do
        printf '{\n%s}' "$section" >policy
        expect_status 2 mcpsift check --policy policy in
        expect_text policy:2: err
        expect_text "$wanted" err
        expect_equal '' "$(cat out)"
    done <<'END'
"limits":{"fanout":3}|fan_out
"limits":{"fan_out":2.5}|whole number
"limits":{"tool_timeout":0}|above zero
"controlled_writes":{"tools":"a"}|tools
"limits":{"concurrency":0}|whole number
"limits":{"fan_out":1e10}|whole number
"rules":[{"id":"","never":{}}]|id of its own
"rules":[{"id":"a","when":{}}]|when
"rules":[{"id":"a","must_match":{"trigger":{"level":"note"},"response":{}}}]|cannot select findings
"rules":[{"id":"a","must_match":{"trigger":{},"response":{"op":"eat"}}}]|eat
"rules":[{"id":"a","must_match":{"trigger":{},"response":{},"within_seconds":0}}]|above zero
"rules":{}|array
"rules":[{"id":"fan-in","level":"off"}]|fan-out
"rules":[{"id":"fan-out"}]|level
"rules":[{"id":"fan-out","level":"loud"}]|loud
"rules":[{"id":"fan-out","never":{}}]|id of its own
"rules":[{"id":"a","never":{}},{"id":"a","never":{}}]|id of its own
"rules":[{"id":"a","never":{},"must_match":{}}]|not both
"rules":[{"id":"a","must_match":{"trigger":{}}}]|response
"rules":[{"id":"a","never":{"tools":"x"}}]|tool
"rules":[{"id":"a","never":{"rule":"x"}}]|cannot select findings
END
    jq -n '{rules:[{id:"r\(range(65))",never:{}}]}' >policy
    expect_status 2 mcpsift check --list --policy policy
    expect_text 'at most 64' err
}

test_every_rule_is_listed_and_in_the_manual() {
    local rule
    must_match ''
    expect_status 0 mcpsift check --list --policy policy
    mv out text
    expect_text 'handled (error)' text

    expect_status 0 mcpsift check --list --format json
    expect_query 36 'map(select(.help and .summary and .next)) | length' out
    for rule in $(jq -r .rule out); do
        expect_text "  $rule (" text
        grep -q "^\.It Cm .*$rule " "$ROOT/man/mcpsift-check.1" || fail "the manual lacks $rule"
    done

    expect_status 2 mcpsift check --list --format sarif
}

test_the_summary_says_what_could_not_be_checked() {
    { handshake; call a; } | jq -c .message >in
    : >empty
    expect_status 0 mcpsift check in
    expect_text '0 errors, 0 warnings and 0 notes in 2 calls of 1 run.' out
    expect_text 'no list of tools' out
    expect_text 'no times' out
    expect_text 'could not show effects' out

    expect_status 3 mcpsift check empty
    expect_status 3 mcpsift check in empty
    expect_text 'empty: inconclusive: empty' out
    expect_status 2 mcpsift check missing
}

test_findings_outlast_a_second_pass_and_lost_payloads() {
    { handshake; call a '' "$(text '\u001b[8m')"; } >raw
    expect_status 1 mcpsift check --format steps raw
    jq -c 'del(.result)' out >in
    expect_findings 'warning hidden-text 2'
    expect_findings 'minor - 2' --window 50

    expect_status 1 mcpsift check --format sarif raw
    expect_query '["hidden-text"]' '.[0].runs[0].results | map(.ruleId)' out
}

test_messages_are_redacted_by_default() {
    local token
    token=gh$(printf 'p_%s' "$(printf 'a1B2c3%.0s' {1..6})")
    { handshake; list '{"name":"a","inputSchema":{"additionalProperties":false}}'; call a "{\"$token\":1}"; } >in
    expect_status 1 mcpsift check in
    expect_no_text "$token" out
    expect_status 1 mcpsift check --no-redact in
    expect_text "$token" out
}

test_findings_are_printed_while_the_log_still_grows() {
    local line pid
    { handshake; begin slow; later 31; notify server progress; } >log
    mkfifo findings
    mcpsift check --follow --format json log >findings &
    pid=$!
    read -r -t 20 line <findings || line=nothing
    kill "$pid"
    expect_equal 'tool-timeout' "$(jq -r .rule <<<"$line")"
}

test_steps_with_fields_of_the_wrong_type_do_no_harm() {
    local value
    { handshake; list '{"name":"w","inputSchema":{},"outputSchema":{}}'; call w '{"idempotency_key":"k"}'; fail_query 1; begin a; } >raw
    must_match 'downstream:true,within_seconds:1'
    mcpsift steps raw >stream
    for value in null 7 '"x"' '[{}]' '{}'; do
        jq -c --argjson v "$value" '. as $step | if .type == "run" or .type == "end" then . else
            (keys + ["causes","audit","calls"] - ["type","run"])[] as $key | $step | .[$key] = $v end' stream >in
        expect_status 1 mcpsift check --policy policy in
    done
}

test_a_pattern_that_gives_up_is_no_pass() {
    call a "{\"text\":\"$(printf 'a%.0s' {1..60})!\"}" >in
    echo '{"rules":[{"id":"slow","never":{"match":"\"text\":\"(a|aa)+\""}}]}' >policy
    expect_findings 'unchecked slow 1' --policy policy
}

test_triggers_do_not_outgrow_the_window() {
    must_match 'within_steps:1000'
    { fail_query 1; fail_query 2; fail_query 3; server=ai call a; } >in
    expect_findings 'error handled 1' --policy policy --window 2
    expect_text 'which is the window' out
}

test_an_effect_has_the_server_of_its_call_or_the_only_one() {
    echo '{"rules":[{"id":"offline","never":{"server":"db","op":"connect"}}]}' >policy
    jq -nc '{type: "run", version: 1},
        {type: "call", call: 1, server: "db", method: "x"}, {type: "effect", op: "connect", target: "a:1"},
        {type: "call", call: 2, server: "web", method: "x"}, {type: "effect", op: "connect", target: "b:1"},
        {type: "effect", op: "connect", target: "c:1", call: 1},
        {type: "effect", op: "connect", target: "d:1", call: 2}, {type: "end"} | .run = "r"' >in
    expect_status 1 mcpsift check --format json --policy policy in
    expect_query '["a:1","c:1"]' 'map(select(.rule == "offline").target)' out
}

test_a_forbidden_effect_is_named() {
    echo '{"rules":[{"id":"no-keys","never":{"op":"read","target":"*/.ssh/*"}}]}' >policy
    expect_status 1 mcpsift check --policy policy "$DATA/runs/leaky/run1.strace"
    expect_text 'The policy forbids this effect: read /home/' out
    expect_status 0 mcpsift check --policy policy "$DATA/runs/clean/run1.strace"
    expect_no_text 'Not checked' out
}

run_tests
