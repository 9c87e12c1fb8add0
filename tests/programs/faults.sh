#!/usr/bin/env bash
# Allocations and writes that fail. FAULTS=1000000 tries every one and not a sample.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

RUN=$DATA/runs/leaky/run1.strace

sweep() {
    build_injector
    python3 "$ROOT/tests/faults/sweep.py" "$PWD/inject.so" "$1" "${FAULTS:-60}" "${@:2}" ||
        fail "in: ${*:2}"
}

sweep_every_tool() {
    gzip <"$DATA/formats/envelope.jsonl" >packed.gz
    zstd -q <"$DATA/formats/har.har" >packed.zst
    sweep "$1" mcpsift-steps packed.gz
    sweep "$1" mcpsift-steps packed.zst
    sweep "$1" mcpsift-redact "$RUN"
    sweep "$1" mcpsift-pick --verdict review "$RUN"
    sweep "$1" mcpsift-show "$RUN"
    sweep "$1" mcpsift-check "$DATA/graph/month-end.jsonl"
    sweep "$1" mcpsift-graph "$DATA/graph/month-end.jsonl"
    sweep "$1" mcpsift-diff "$DATA/runs/clean" --vs "$RUN"
    sweep "$1" mcpsift-policy learn -o kept "$DATA/runs/clean/run1.strace"
    sweep "$1" mcpsift-report --format html "$RUN"
    sweep "$1" mcpsift-summary --format html "$RUN" "$DATA/releases/1.0.0/bundle"
    sweep "$1" mcpsift-report --format sarif "$DATA"/formats/{otlp,codex,claude-code}*

    # libauparse hides some of its failures, and the record is then missed.
    OR_A_GAP=1 FAULTS=1000 sweep "$1" mcpsift-steps "$DATA/formats/auditd.log"

    openssl genpkey -algorithm ed25519 -out key.pem
    openssl pkey -in key.pem -pubout -out key.pub
    mcpsift seal --key key.pem -o bundle "$RUN" >/dev/null
    sweep "$1" mcpsift-seal --key key.pem -o made "$RUN"
    FAULTS=$((${FAULTS:-60} * 5)) sweep "$1" mcpsift-verify --key key.pub bundle "$RUN"
}

test_a_failed_allocation_is_a_clear_error() {
    sweep_every_tool FAIL_ALLOCATION
}

test_a_failed_write_is_a_clear_error() {
    sweep_every_tool FAIL_WRITE
}

run_tests
