#!/usr/bin/env bash
# The step stream against its schema and its manual, and the pipeline against the direct command.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

SAMPLES=("$DATA"/runs/{clean,leaky} "$DATA"/formats/*.* "$DATA"/graph/*.jsonl)

write_every_kind_of_step() {
    mcpsift redact "${SAMPLES[@]}" >steps
    mcpsift check --format json "${SAMPLES[@]}" >>steps || true
}

test_every_step_fits_the_schema() {
    write_every_kind_of_step
    expect_status 0 "$(dirname "$(command -v mcpsift)")/../tests/validate" \
        "$ROOT/docs/steps.schema.json" steps
    echo '{"type":"effect","run":"r","op":"fly","target":"/","phase":"call","count":1}' >wrong
    expect_status 1 "$(dirname "$(command -v mcpsift)")/../tests/validate" \
        "$ROOT/docs/steps.schema.json" wrong
}

test_every_field_is_in_the_manual() {
    write_every_kind_of_step
    for field in $(jq -r 'keys[]' steps | sort -u); do
        grep -Eq "^\.(It )?Li (.* )?$field( |$)" "$ROOT/man/mcpsift-steps.5" || echo "$field"
    done >undocumented
    expect_equal '' "$(cat undocumented)"
}

test_the_pipeline_equals_the_direct_command() {
    local sample tool
    for sample in "${SAMPLES[@]}"; do
        mcpsift steps "$sample" | mcpsift effects >judged
        for tool in report show check diff graph redact; do
            mcpsift "$tool" "$sample" >direct || echo "$?" | tee -a direct | grep -q '[13]'
            mcpsift "$tool" <judged >piped || echo "$?" >>piped
            cmp direct piped || fail "$tool differs on $sample" "$(diff direct piped | head)"
        done
    done
}

test_a_name_that_is_no_text_is_the_same_in_a_pipe() {
    printf '5 unlink("/home/ann/%s") = 0\n' '\376' '\377' '\33\n' >odd.strace
    expect_status 1 mcpsift report --format json odd.strace
    mcpsift steps odd.strace | mcpsift effects >judged
    mv out direct
    expect_status 1 mcpsift report --format json <judged
    cmp direct out
}

test_runs_that_are_read_together_come_out_as_if_read_alone() {
    local sample
    # Enough for threads to be started.
    seq -f '{"jsonrpc":"2.0","method":"notifications/progress","params":[%900g]}' 20000 >long

    for sample in "${SAMPLES[@]}" long; do mcpsift steps "$sample"; done >alone
    mcpsift steps "${SAMPLES[@]}" long >together
    cmp alone together

    expect_status 2 mcpsift steps long missing long long
    mcpsift steps long | cmp - out
}

run_tests
