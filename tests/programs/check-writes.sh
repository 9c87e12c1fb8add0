#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/check.sh
. "$ROOT/tests/support/check.sh"

# envelope REQUEST KEY [MEMBERS]
envelope() {
    printf '{"request_id":"%s","idempotency_key":"%s","correlation_id":"c-1",' "$1" "$2"
    printf '"requested_by":"agent","actor_type":"AGENT","reason":"Nightly"%s}' "${3:+,$3}"
}

job() {
    data "{\"job_id\":\"$1\"}"
}

refusal() {
    data "{\"error\":{\"message\":\"No.\",\"retry_with\":$1}}"
}

# lookup RECORDS [MORE_ARGUMENTS]
lookup() {
    call mcp_audit.find_by_correlation "{\"correlation_id\":\"c-1\"${2:+,$2}}" "$(data "{\"data\":{\"records\":[$1]}}")"
}

test_a_retry_is_futile_only_after_null_and_with_the_same_arguments() {
    {
        handshake
        call a '{"x":1}' "$(refusal '"confirm"')"; call a '{"x":1}' "$(failure)"
        call a '{"x":2}' "$(refusal null)"; call a '{"x":3}'; call b '{"x":2}'
        call a '{"x":2}' "$(failure)"
        call a '{"x":2}'; call a '{"x":2}'
    } >in
    expect_findings 'note hidden-refusal 2, note hidden-refusal 4, warning futile-retry 7, note futile-retry 8'
}

test_a_call_already_in_flight_is_no_retry() {
    local error='"error":{"code":1,"data":{"retry_with":null}}'
    {
        handshake; begin a; begin a
        send server "\"id\":2,$error"; send server "\"id\":3,$error"
        call a '' "$(failure)"
    } >in
    expect_findings 'warning futile-retry 4'
}

test_a_new_request_id_does_not_make_a_retry_new() {
    { handshake; call w "$(envelope r1 k1)" "$(refusal null)"; call w "$(envelope r2 k2)" "$(failure)"; } >in
    expect_findings 'note hidden-refusal 2, warning futile-retry 3'
}

test_a_write_is_controlled_by_its_arguments_its_schema_or_the_policy() {
    {
        handshake
        call keyed '{"idempotency_key":"k","request_id":7,"reason":" ","actor_type":null}'
        list '{"name":"declared","inputSchema":{"properties":{"idempotency_key":{},"actor_type":{}}}},{"name":"deploy.site"}'
        call declared
        call deploy.site '{"ticket":[]}'
    } >in
    expect_findings 'error write-envelope 2, error write-envelope 4'
    expect_text 'missing or empty requested_by, actor_type, reason.' out

    echo '{"controlled_writes":{"tools":["deploy.*"],"except":["declared"],"envelope":["request_id","ticket"]}}' >policy
    expect_findings 'error write-envelope 2, error write-envelope 5' --policy policy
    expect_text 'keyed has a missing or empty ticket.' out

    mcpsift steps --digests-only in >digests
    mv digests in
    expect_findings 'error write-envelope 2, minor - 2, error write-envelope 4'
    expect_text 'keyed has a missing or empty requested_by.' out
}

test_a_tool_with_a_key_and_no_place_for_an_envelope_is_a_note() {
    {
        handshake
        list '{"name":"pay","inputSchema":{"properties":{"idempotency_key":{},"amount":{}}}}'
        call pay '{"idempotency_key":"a","amount":5}'
        call pay '{"idempotency_key":"b","requested_by":"kim"}'
        call pay '{"idempotency_key":"a","amount":6}'
    } >in
    expect_findings 'note write-envelope 3, error write-envelope 4, note write-envelope 5, error idempotency-conflict 5'
    expect_text 'Its schema does not ask for an envelope.' out

    echo '{"controlled_writes":{}}' >policy
    expect_findings 'error write-envelope 3, error write-envelope 4, error write-envelope 5, error idempotency-conflict 5' \
        --policy policy
}

test_a_key_stands_for_one_write() {
    {
        handshake
        call w "$(envelope r1 k '"n":0,"dry_run":true')"
        call w "$(envelope r2 k '"n":9')" "$(failure)"
        call w "$(envelope r3 k '"n":1,"m":2')" "$(job j1)"
        call w "$(envelope r4 k '"m":2.0,"n":1,"agent_name":"b"')" "$(text '{\"job_id\":\"j1\"}')"
        call w "$(envelope r5 k '"n":1,"m":2')" "$(data '{"data":{"job":{"id":"j2"}}}')"
        call w "$(envelope r6 k '"n":2,"m":1')" "$(failure)"
        call v "$(envelope r7 k '"n":1,"m":2')"
        server=other; call w "$(envelope r8 k)" "$(job j3)"
    } >in
    expect_findings 'error idempotency-conflict 6, error idempotency-conflict 7, error idempotency-conflict 8'
    expect_text 'second job' out
    expect_text 'the server turned it down' out
}

test_keys_are_forgotten_beyond_the_window() {
    { handshake; call w "$(envelope r1 a)"; call w "$(envelope r2 b)"; call w "$(envelope r3 c)"; call v "$(envelope r4 a)"; } >in
    expect_findings 'error idempotency-conflict 5'
    expect_findings 'unchecked idempotency-conflict 5' --window 2
    expect_findings 'error idempotency-conflict 5' --window 3
}

test_a_dry_run_makes_no_job_but_may_name_one() {
    {
        handshake
        call cancel "$(envelope r1 k1 '"dry_run":true,"job_id":"j1"')" "$(job j1)"
        call create "$(envelope r2 k2 '"dry_run":true')" "$(job '')"
        call create "$(envelope r3 k3 '"dry_run":true')" "$(job j2)"
        call plain '{"dryRun":true}' "$(job j3)"
    } >in
    expect_findings 'error dry-run-effect 4, note dry-run-effect 5'
}

test_a_lookup_must_hold_the_writes_that_came_before_it() {
    {
        handshake
        call w "$(envelope r1 k1)"; call w "$(envelope r2 k2)"
        call w "$(envelope r3 k3)" "$(failure)"
        call w "$(envelope r4 k4 | sed s/c-1/c-2/)"
        lookup '{"request_id":"r1"},{"request_id":"r0","idempotency_key":"k2","dry_run":true}'
        lookup ''
        call mcp_audit.find_by_request '{"request_id":"r4"}' "$(text '[]')"
        call w "$(envelope r5 k5)"
    } >in
    expect_findings 'error unaudited-write 3, error unaudited-write 5'
}

test_a_full_or_filtered_page_proves_no_absence() {
    local page more
    page=$(printf '{"request_id":"x%d"},' {1..100})
    { handshake; call w "$(envelope r1 k1)"; lookup "${page%,}"; } >in
    expect_findings 'minor unaudited-write 3'

    for more in '"limit":1' '"offset":5' '"status":"FAILED"'; do
        { handshake; call w "$(envelope r1 k1)"; lookup '{"request_id":"x"}' "$more"; } >in
        expect_findings 'minor unaudited-write 3'
    done
}

test_a_joined_audit_log_must_hold_the_writes() {
    { handshake; call w "$(envelope r1 k1)"; call w "$(envelope r2 k2)"; call w "$(envelope r3 k3 | sed s/c-1/c-2/)"; } >in
    jq -n '{records:[{audit_id:"a1",request_id:"r1",correlation_id:"c-1",idempotency_key:"k1",tool_name:"w",
        actor_id:"agent",actor_type:"AGENT",reason:"",dry_run:false,status:"SUCCEEDED",
        started_at:"2026-09-21T14:13:19.900+00:00"}]}' >audit.json

    expect_status 1 mcpsift check --format json --merge in audit.json
    expect_query '[["write-envelope","error","audit.json"],["unaudited-write","error","in:6"],["unaudited-write","note","in:8"]]' \
        'map([.rule, .level, (.at | sub("json:.*"; "json"))])' out

    expect_status 1 mcpsift check --format json --window 2 --merge in audit.json
    expect_query '["unaudited-write"]' 'map(select(.kind == "unchecked").rule)' out
}

test_a_page_that_says_there_is_more_proves_no_absence() {
    local page
    for page in '{"records":[],"total":3}' '{"items":[],"next_cursor":"2"}' '{"records":[],"has_more":true}' '{}'; do
        {
            handshake; call w "$(envelope r1 k1)"
            call mcp_audit.find_by_correlation '{"correlation_id":"c-1"}' "$(data "$page")"
        } >in
        expect_findings 'minor unaudited-write 3'
    done
}

test_a_lookup_covers_only_its_own_servers_finished_writes() {
    {
        handshake; lookup ''
        server=other call w "$(envelope r1 k1)"
        call w "$(envelope r2 k2)"
        begin mcp_audit.find_by_correlation '{"correlation_id":"c-1"}'
        call w "$(envelope r3 k3)"
        answer "$(data '{"records":[{"idempotency_key":"k2"}]}')" 5
        call ticket.find_by_correlation '{"correlation_id":"c-1"}' "$(data '{"records":[]}')"
    } >in
    expect_findings ''
}

test_an_audit_log_covers_its_own_server_and_time() {
    {
        server=other call w "$(envelope r0 k0)"
        call w "$(envelope r1 k1)"; later 5; call w "$(envelope r2 k2)"
    } >in
    jq -n '{records:[("r1", "r9") as $id | {audit_id:$id,request_id:$id,tool_name:"w",status:"SUCCEEDED",
        started_at:"2026-09-21T14:13:2\($id[1:])+00:00"}]}' >audit.json

    expect_status 1 mcpsift check --format json --merge in audit.json
    expect_query '[["error","in:5"]]' 'map([.level, .at])' out
}

run_tests
