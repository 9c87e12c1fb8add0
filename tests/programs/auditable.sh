#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

test_the_digests_are_kept_and_marked_as_the_librarys_own() {
    jq -cn '{kind: "decision", node_attrs: {}},
        {kind: "tool_call", agent: "desk", node_attrs: {tool: "a", argument_keys: ["n"], is_error: true,
            error_type: "ValueError", error_digest: "ee", duration_s: 0.02, mcp_request_id: "4"}},
        {kind: "tool_call", node_attrs: {tool: "b"}},
        {kind: "tool_call"}' >log
    read_as auditable
    expect_calls '[.server, .outcome, .argument_keys, .error_type, .error_digest, .digest_form, .duration]' \
        '[["desk","tool_error",["n"],"ValueError","ee","auditable",0.02],["server","answered",null,null,null,null,null]]'
    expect_gaps '["not-understood log:4"]'
}

test_steps_in_an_array_or_a_document() {
    for shape in . '{steps: .}'; do
        jq -s "$shape" "$SAMPLES/auditable.jsonl" >log
        read_as auditable
        expect_calls '[.server, .time]' '[["library",1790000001],["library",1790000002],["library",1790000003]]'
    done
}

test_two_runs_with_other_arguments_differ() {
    cp "$SAMPLES/auditable.jsonl" one
    jq -c '.node_attrs.arguments_digest |= "f" + .[1:]' one >other
    expect_status 0 mcpsift diff one one
    expect_status 1 mcpsift diff one other
}

run_tests
