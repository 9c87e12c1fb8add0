#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# With SARIF_SCHEMA set, as `make test-sarif` does, each log is also validated against that schema.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

RESULTS='.[0].runs[0].results'
PLACES="$RESULTS"' | map(.locations[0].physicalLocation | [.artifactLocation.uri, .region.startLine])'

# sarif STATUS TOOL ARGUMENT...: writes the log to `out`, and checks what every log must hold.
sarif() {
    expect_status "$1" mcpsift "$2" --format sarif "${@:3}"
    expect_query '"2.1.0"' '.[0].version' out
    expect_query true '.[0].runs[0] | .tool.driver.rules as $rules | .results
        | all(.ruleId == $rules[.ruleIndex].id and ($rules[.ruleIndex].help.text | length > 20))
        and (map(.partialFingerprints.primaryLocationLineHash) | length == (unique | length))' out

    if [[ -n ${SARIF_SCHEMA:-} ]]; then
        "${SARIF_PYTHON:-python3}" -c 'import json, jsonschema, sys
jsonschema.validate(*map(json.load, map(open, sys.argv[1:])), format_checker=jsonschema.FormatChecker())' \
            out "$SARIF_SCHEMA"
    fi
}

# A call that fails inside a normal result, which is a note, and one with no reply, which is not.
write_transcript() {
    jq -nc "{id: $1, method: \"tools/call\", params: {name: \"refund\"}},
        {id: $1, result: {structuredContent: {error: {code: \"no\", message: \"too late\"}}}},
        {id: ($1 + 1), method: \"tools/call\", params: {name: \"close\"}} | {jsonrpc: \"2.0\"} + ."
}

test_a_row_of_the_verdict_table_is_a_rule_with_its_advice() {
    mcpsift effects "$DATA"/runs/leaky/run1.strace >judged
    sarif 1 report judged
    expect_query true '.[0].runs[0].tool.driver.rules[] | select(.id == "carries-credentials").help.text | test("disclosed")' out

    jq -c 'del(.rule)' judged >older
    sarif 1 report older
    expect_query true "$RESULTS"' | any(.ruleId == "review-effect")' out
}

test_an_effect_is_a_result_at_its_line_of_the_recording() {
    cp "$DATA"/runs/leaky/run1.strace 'my run#1.strace'
    sarif 1 report './my run#1.strace'
    local line
    line=$(grep -n 'open.*id_ed25519' 'my run#1.strace' | head -n 1 | cut -d: -f1)
    expect_query true "$RESULTS | map(.relatedLocations[].physicalLocation | [.artifactLocation.uri, .region.startLine]) |
        any(. == [\"my%20run%231.strace\", $line])" out
    expect_query true "$RESULTS"' | any(.ruleId == "carries-credentials" and (.message.text | test("id_ed25519.*Next: ")))' out

    sarif 1 report "$PWD/my run#1.strace"
    expect_query true "$PLACES"' | all(.[0] | startswith("file:///"))' out
}

test_results_are_placed_in_the_policy_and_point_to_the_evidence() {
    mcpsift policy learn "$DATA"/runs/clean >policy.json
    sarif 1 report --policy policy.json "$DATA"/runs/leaky
    expect_query '["policy.json"]' "$PLACES | map(.[0]) | unique" out
    expect_query true "$RESULTS"' | any(.relatedLocations[0].physicalLocation.artifactLocation.uri | endswith(".strace"))' out
}

test_results_are_placed_in_the_task_file() {
    mcpsift steps "$DATA"/runs/leaky/run1.strace |
        jq -c 'if .type == "run" then .manifest = {task: {file: "ci/task.json"}} else . end' >stream
    sarif 1 report stream
    expect_query '[["ci/task.json",1]]' "$PLACES | unique" out
}

test_fingerprints_outlast_a_recording() {
    local prints="$RESULTS | map(.partialFingerprints) | sort"
    sarif 1 report "$DATA"/runs/leaky/run1.strace
    jq -cs "$prints" out >first
    sarif 1 report "$DATA"/runs/leaky/run{2,3}.strace
    expect_query "$(cat first)" "$prints" out

    write_transcript 1 >one.jsonl
    { echo && write_transcript 50; } >two.jsonl
    sarif 1 check one.jsonl
    jq -cs "$prints" out >first
    sarif 1 check two.jsonl
    expect_query "$(cat first)" "$prints" out
    sarif 1 report two.jsonl
    expect_query "$(cat first)" "$prints" out
}

test_check_gives_findings_with_their_levels_and_no_effects() {
    write_transcript 1 >calls.jsonl
    sarif 1 check calls.jsonl
    expect_query '[["tool-roundtrip","error"],["hidden-refusal","note"]]' "$RESULTS | map([.ruleId, .level])" out
    expect_query '[["calls.jsonl",3],["calls.jsonl",2]]' "$PLACES" out

    mcpsift check --format sarif "$DATA"/runs/leaky >out || true
    expect_query false "$RESULTS"' | any(.ruleId == "credentials-read")' out
}

test_a_flood_of_findings_is_counted() {
    jq -nc '({type: "run", version: 1}, (range(3000) | {type: "finding", level: "error", rule: "own-\(.)",
        message: "Wrong.", at: "log:1"}), {type: "end"}) + {run: "r"}' >steps
    sarif 1 check steps
    expect_query true "$RESULTS"' | length == 3000 or any(.ruleId == "past-limit")' out
}

test_inconclusive_does_not_look_clean() {
    local ending='.[0].runs[0] | [(.results | length), .invocations[0].executionSuccessful]'
    sarif 0 report "$DATA"/runs/clean
    expect_query '[0,true]' "$ending" out
    sarif 3 report /dev/null
    expect_query '[0,false]' "$ending" out
}

test_recorded_text_is_no_link_and_no_placeholder() {
    python3 "$DATA"/html/markup.py http://127.0.0.1:9 >steps
    sarif 1 report steps
    jq -r '.. | .text? // empty' out >texts
    expect_text '[x] (http://127.0.0.1:9/c) {{0}} \u202e\x1b' texts
    expect_no_text '](' texts
}

run_tests
