#!/usr/bin/env bash
# What users stored with each release still opens whole.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

RELEASES=("$DATA"/releases/*/)

test_step_streams() {
    local release
    for release in "${RELEASES[@]}"; do
        mcpsift steps "$release/steps.jsonl" | cmp - "$release/steps.jsonl"
        expect_status 1 mcpsift report --all "$release/steps.jsonl"
        expect_text 'connect sync.notes.example:80' out
    done
}

test_run_directories() {
    local release
    for release in "${RELEASES[@]}"; do
        expect_status 0 mcpsift report --all "$release/run"
        expect_text 'protocol, process, file and network: full' out
        expect_text 'named by "name"' out
    done
}

test_policies() {
    local release
    for release in "${RELEASES[@]}"; do
        expect_status 0 mcpsift report --policy "$release/policy.json" "$DATA/runs/clean/run1.strace"
        expect_status 1 mcpsift report --policy "$release/policy.json" "$DATA/runs/leaky/run1.strace"
    done
}

# A bundle of this very version is rebuilt, so a change to the report needs a new VERSION.
test_bundles() {
    local release
    for release in "${RELEASES[@]}"; do
        expect_status 0 mcpsift verify --key "$release/public.pem" --replay "$release/bundle" \
            "$DATA/runs/leaky/run1.strace"
    done
}

run_tests
