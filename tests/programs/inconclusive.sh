#!/usr/bin/env bash
# Exit 0 means that a run was looked at and was fine, in every tool and format that judges.
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck disable=SC2119 # The arguments of `begin` and `end` are optional.
# shellcheck source=tests/support/capture.sh
. "$(dirname "$0")/../support/capture.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

FAILING=("$PYTHON" -IS "$DATA/capture/failing.py")

record() {
    rm -rf run
    mcpsift record -o run --protocol-only --settle "${2:-0}" --call work '{}' -- "${FAILING[@]}" "$1" 2>told || true
}

# expect_doubt KIND RECORDING...: neither tool passes it, and each gives that reason.
expect_doubt() {
    local kind=$1 format
    shift

    for format in text md html sarif; do
        expect_status 3 mcpsift report --format "$format" "$@"
        expect_text Inconclusive out
    done
    expect_valid 3 "$@"
    expect_query "\"$kind\"" '.[0].result.doubts[0].kind' out

    expect_status 3 mcpsift check "$@"
    expect_text "inconclusive: $kind" out
    expect_status 3 mcpsift check --format sarif "$@"
    expect_query false '.[0].runs[0].invocations[0].executionSuccessful' out
    for format in json steps; do
        expect_status 3 mcpsift check --format "$format" "$@"
        expect_query "\"$kind\"" 'map(.doubt // empty)[0]' out
    done
}

# request NUMBER METHOD OUTCOME
request() {
    step call "\"call\":$1,\"server\":\"server\",\"from\":\"client\",\"method\":\"$2\",\"outcome\":\"$3\""
}

test_a_whole_run_passes() {
    { begin && request 1 tools/list ok && call 3 work && end; } >log
    expect_valid 0 log
    expect_query null '.[0].result.doubts' out
    expect_status 0 mcpsift check log
}

test_a_server_that_never_started_does_not_pass() {
    record never-starts
    expect_status 3 mcpsift check run
    expect_text 'inconclusive: failed' out
    expect_valid 3 run
    expect_query '"failed"' '.[0].result.doubts[0].kind' out
}

test_a_refused_handshake_does_not_pass_unless_another_worked() {
    { begin && request 1 initialize protocol_error && end; } >log
    expect_doubt handshake log

    { begin && request 1 initialize protocol_error && request 2 server/discover ok && call 3 work && end; } >log
    expect_status 0 mcpsift report log
}

test_a_failed_list_does_not_pass_unless_a_later_one_worked() {
    { begin && request 2 tools/list protocol_error && call 3 work && end; } >log
    expect_doubt list log

    { begin && request 1 tools/list protocol_error && request 2 tools/list ok && call 3 work && end; } >log
    expect_status 0 mcpsift report log
}

test_a_declared_list_that_has_no_method_hides_nothing_unless_it_is_of_tools() {
    lacks() {
        begin
        step server '"server":"server","capabilities":{"tools":{},"resources":{}}'
        step call "\"call\":1,\"server\":\"server\",\"method\":\"$1\"" "outcome: \"protocol_error\", error_type: \"$2\""
        call 3 work
        end
    }

    lacks resources/list -32601 >log
    expect_status 0 mcpsift report log
    lacks resources/list -32603 >log
    expect_doubt list log
    lacks tools/list -32601 >log
    expect_doubt list log
}

test_a_server_that_ended_before_its_client_does_not_pass() {
    record quits 60
    expect_doubt failed run
    expect_text 'its exit status was 7' out

    { begin && step process '"pid":7' && call 3 work && step process '"pid":7,"status":7,"client_left":false' && end; } >log
    expect_doubt died log
    sed -i 's/"client_left":false/"client_left":true/' log
    expect_status 0 mcpsift report log
}

test_effects_that_a_trace_could_not_show_do_not_pass() {
    local hidden
    for hidden in 'process: "partial"' 'network: "none"' 'file: "partial"'; do
        { begin && call 3 work && end "coverage: ($FULL + {$hidden})"; } >log
        expect_doubt unseen log
    done
}

test_a_transcript_is_enough_for_check_alone() {
    { begin && call 3 work && end 'coverage: {protocol: "full"}'; } >log
    expect_status 0 mcpsift check log
    expect_valid 3 log
    expect_query '["no-effects"]' '.[0].result.doubts | map(.kind)' out
}

test_steps_that_were_cut_or_picked_do_not_pass() {
    { begin && call 3 work && end; } >log
    head -n -1 log >short
    expect_doubt cut short
    expect_doubt cut log short
    mcpsift pick --type call log >picked
    expect_doubt picked picked
}

test_a_run_that_could_not_be_read_keeps_its_directory_from_passing() {
    mkdir runs
    { begin && call 3 work && end; } >runs/run1.jsonl
    expect_status 0 mcpsift report runs
    printf '\xfd7zXZ\0\0\4\xe6\xd6\xb4\x46' >runs/run2.strace.xz
    expect_doubt unread runs
    expect_text run2.strace.xz out
}

test_an_audit_ends_as_its_report_does() {
    need_strace
    local habit
    for habit in never-starts refuses-handshake refuses-list quits; do
        expect_status 3 mcpsift audit --no-sandbox -n 1 -o "$habit" --settle 0.5 --call work '{}' -- "${FAILING[@]}" "$habit"
    done
}

test_a_list_passes_only_if_the_server_gave_it() {
    local habit
    for habit in never-starts refuses-handshake refuses-list; do
        expect_status 3 mcpsift record -o "$habit" --list --protocol-only -- "${FAILING[@]}" "$habit"
        expect_text inconclusive err
    done
    expect_text 'not configured' err

    expect_status 0 mcpsift record -o lists-nothing --list --protocol-only -- "${FAILING[@]}" lists-nothing
    expect_text 'lists no tools' err
}

run_tests
