#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

LEAKY=$DATA/runs/leaky/run1.strace

# Calls 1 to 3 on two servers; an effect of call 1, and one that could be of 2 or 3.
write_steps() {
    jq -c '{type, run: "r"} + .' >steps.jsonl <<'END'
{"type":"run","version":1}
{"type":"server","server":"db"}
{"type":"request","call":1,"server":"db","method":"tools/call","tool":"query"}
{"type":"process","pid":7,"program":"/usr/bin/node"}
{"type":"process","pid":8,"parent":7,"program":"/usr/bin/psql","call":1}
{"type":"effect","op":"connect","target":"[::1]:5432","pid":8,"phase":"call","call":1}
{"type":"call","call":1,"server":"db","method":"tools/call","tool":"query","outcome":"ok","arguments":{"correlation_id":"c-1"}}
{"type":"effect","op":"write","target":"/tmp/a.log","pid":7,"phase":"ambiguous","calls":[2,3]}
{"type":"call","call":2,"server":"ai","method":"tools/call","tool":"ask","outcome":"tool_error","arguments":{"note":"c-1"},"meta":{"traceparent":"00-4bf9-00f0-01"}}
{"type":"call","call":3,"server":"ai","method":"resources/read","outcome":"ok","result":{"text":"{\"records\":[{\"correlationId\":\"c-1\"}]}"}}
{"type":"gap","kind":"stray-text","message":"a banner"}
{"type":"end"}
END
}

# picked_calls WANTED CRITERION...
picked_calls() {
    expect_status 0 mcpsift pick --type call "${@:2}" steps.jsonl
    expect_query "$1" 'map(select(.type == "call").call)' out
}

test_criteria_must_all_hold_and_their_values_are_alternatives() {
    write_steps
    picked_calls '[2,3]' --server ai
    picked_calls '[3]' --server ai --outcome ok
    picked_calls '[1,2]' --tool query --tool 'a*'
    picked_calls '[3]' --method 'resources/*'
    picked_calls '[2]' --match '"note":"c-\d"'
    picked_calls '[]' --tool absent
}

test_a_correlation_id_counts_only_under_its_own_key() {
    write_steps
    picked_calls '[1,3]' --correlation c-1
    picked_calls '[2]' --correlation 4bf9
}

test_a_kept_effect_brings_its_call_and_processes() {
    write_steps
    expect_status 0 mcpsift pick --target '[::1]:5432' steps.jsonl
    expect_query '["run","server","process","request","process","effect","call","gap","end"]' \
        'map(select(.type != "context").type)' out
    expect_query '3' 'last.left_out' out
}

test_effects_have_the_server_and_tool_of_their_call() {
    write_steps
    expect_status 0 mcpsift pick --type effect --server db --tool query steps.jsonl
    expect_query '["connect"]' 'map(.op // empty)' out
    expect_status 0 mcpsift pick --type effect --call 3 steps.jsonl
    expect_query '["write"]' 'map(.op // empty)' out
}

test_invert_drops_a_call_with_its_request() {
    write_steps
    expect_status 0 mcpsift pick --invert --outcome ok steps.jsonl
    expect_query '[["call",2]]' 'map(select(.method) | [.type, .call])' out
}

test_each_pick_is_recorded_and_the_counts_add_up() {
    mcpsift effects "$LEAKY" >whole
    mcpsift pick --verdict review whole | mcpsift pick --type effect --op read >out
    expect_query '["--verdict review","--type effect --op read"]' 'first.picked' out
    expect_query '["/home/demo/.ssh/id_ed25519"]' 'map(.target // empty) | unique' out
    expect_query "$(wc -l <whole)" 'length + last.left_out' out
}

test_show_reads_what_was_picked() {
    mcpsift pick --verdict review "$LEAKY" | mcpsift show >out
    expect_text read_note out
    expect_text id_ed25519 out
}

test_a_report_on_picked_steps_is_never_clean() {
    mcpsift pick --invert --verdict review "$LEAKY" | mcpsift pick --type call >picked
    expect_status 3 mcpsift report picked
    expect_text '--verdict review' out
}

test_findings_can_be_picked_from_a_recording() {
    echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}' >calls.jsonl
    expect_status 0 mcpsift pick --type finding calls.jsonl
    expect_query '["tool-roundtrip"]' 'map(.rule // empty)' out
}

test_a_process_that_ends_brings_its_start_and_at_most_64_ancestors() {
    jq -nc '{type: "run", version: 1, picked: 3}, (range(1; 101) | {type: "process", pid: ., parent: (. - 1)}),
        {type: "process", pid: 100, parent: 99, status: 9}, {type: "end", left_out: -5} | .run = "r"' >steps.jsonl
    expect_status 0 mcpsift pick --match '"status":9' steps.jsonl
    expect_query '[36,100,100]' 'map(.pid // empty) | [.[0], .[-2], .[-1]]' out
    expect_query '[1,35]' '[(first.picked | length), last.left_out]' out
}

test_a_call_far_back_is_forgotten_and_its_effect_is_still_kept() {
    jq -nc '{type: "run", version: 1}, (range(1; 15) | {type: "call", call: ., result: ("." * 1000000)}),
        {type: "effect", op: "read", target: "/a\u0000b", call: 14},
        {type: "effect", op: "read", target: "/a", call: 1}, {type: "end"} | .run = "r"' >steps.jsonl
    expect_status 0 mcpsift pick --target '/a*' steps.jsonl
    expect_query '[["effect",1]]' 'map(select(.call) | [.type, .call])' out
}

test_mistakes_are_refused_with_their_cause() {
    write_steps
    expect_status 2 mcpsift pick steps.jsonl
    expect_text 'say what to pick' err
    expect_status 2 mcpsift pick --verdict reveiw steps.jsonl
    expect_text 'the nearest is "review"' err
    expect_status 2 mcpsift pick --call first steps.jsonl
    expect_text 'numbered from 1' err
    expect_status 2 mcpsift pick --tool '' steps.jsonl
    expect_text 'is empty' err
    expect_status 2 mcpsift pick --match '(' steps.jsonl
    expect_text 'offset 1' err
}

test_a_pattern_that_gives_up_is_an_error() {
    printf '{"type":"notify","run":"r","method":"%s!"}\n' "$(printf 'a%.0s' {1..60})" >steps.jsonl
    expect_status 2 mcpsift pick --match '(a|aa)+$' steps.jsonl
    expect_text 'takes too long' err
}

# The sample's calls begin at 14:13:20.1, :21, :22 and :23 UTC, and the last three take half a second.
test_since_and_until_keep_the_calls_that_touch_a_stretch_of_time() {
    mcpsift steps "$DATA/formats/envelope.jsonl" >steps.jsonl
    picked_calls '[3,4]' --since 2026-09-21T14:13:22.5Z
    picked_calls '[1,2]' --until 1790000001
    picked_calls '[3]' --since '2026-09-21 14:13:21.6' --until 2026-09-21T16:13:22.9+02:00
    picked_calls '[1,2,3,4]' --since 2026-09-21 --until 2026-09-21T14:14Z
    picked_calls '[1,2]' --invert --since 1790000002000
}

test_a_bad_time_and_a_recording_without_times_are_errors() {
    expect_status 2 mcpsift pick --since yesterday "$DATA/formats/envelope.jsonl"
    expect_text 'is not a time' err
    expect_status 2 mcpsift pick --until 2026-09-22 "$DATA/formats/vscode.log"
    expect_text 'which this recording lacks' err
}

run_tests
