#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

# In this session 1 feeds 3 (failed) and 4; 2 and 4 feed 5 (failed); 4 feeds 6, which feeds 7.
SESSION=$DATA/graph/month-end.jsonl
EDGES='map(select(.type == "edge") | [.from, .to]) | sort'

# Makes a block of steps from jq objects. A call is a tools/call that went well, unless it says so.
block() {
    jq -nc "{type: \"run\", version: 1}, ($1), {type: \"end\"} | {run: \"r\"} +
        if .type then . else {type: \"call\", method: \"tools/call\", tool: \"t\", outcome: \"ok\"} + . end"
}

test_edges_follow_values_across_servers() {
    expect_status 0 mcpsift graph --format json "$SESSION"
    expect_query '[[1,3],[1,4],[2,5],[4,5],[4,6],[6,7]]' "$EDGES" out
    expect_query '[8,7,6,"inferred"]' '.[0] | [.calls, .linked, .edges, .grade]' out
    expect_query '[[1,[3,5]]]' 'map(select(.type == "failures") | [.root, .calls])' out
}

test_overview_shows_chains_and_groups_failures() {
    expect_status 0 mcpsift graph "$SESSION"
    expect_text '6 edges (6 inferred) link 7 of 8 calls on 4 servers.' out
    expect_text '├─ #3 stats: totals' out
    expect_text '#6 → #7 inferred: result draft_id → argument draft_id' out
    expect_text 'also fed by #2 (inferred)' out
    expect_text '#1 shop: export_orders is the root of 2 failures (inferred)' out
    expect_text '1 failure with no known cause' out
    expect_no_text 'totals.py' out
}

test_steps_give_the_same_bytes_as_the_recording() {
    mcpsift graph "$SESSION" >direct
    mcpsift steps "$SESSION" | mcpsift effects | mcpsift graph | cmp - direct
}

test_root_causes_reach_every_root() {
    expect_status 0 mcpsift graph --root-causes 5 --format json "$SESSION"
    expect_query '[[2,4],[1,2],"unknown"]' '.[-1] | [(.fed_by | sort), (.roots | sort), .blame]' out
    expect_query '[[1,4],[2,5],[4,5]]' "$EDGES" out

    expect_status 0 mcpsift graph --root-causes 3 "$SESSION"
    expect_text '1 succeeded (#4)' out
    expect_status 0 mcpsift graph --root-causes 8 "$SESSION"
    expect_text 'No edge leads to this call.' out
}

# blame OTHER: what is to blame for call 2, given a third call.
blame() {
    block "{call: 1, tool: \"make\", result: [\"set-4f9a21c7\"]},
        {call: 2, arguments: [\"set-4f9a21c7\"], arguments_digest: \"a\", outcome: \"tool_error\"},
        {call: 3} + $1" | mcpsift graph --root-causes 2 --format json | jq -rs '.[-1].blame'
}

test_other_calls_tell_data_from_processing_and_state() {
    local same='arguments: ["set-4f9a21c7"]'
    expect_equal state "$(blame "{$same, arguments_digest: \"a\"}")"
    expect_equal processing "$(blame "{$same, tool: \"u\"}")"
    expect_equal data "$(blame "{$same, tool: \"u\", outcome: \"refused\"}")"
    expect_equal data "$(blame '{arguments: ["other"], arguments_digest: "b"}')"
    expect_equal unknown "$(blame "{$same, arguments_digest: \"b\", outcome: \"tool_error\"}")"
    expect_equal unknown "$(blame '{tool: "u"}')"

    expect_status 0 mcpsift graph --root-causes 4 "$SESSION"
    expect_text 'This call did not fail.' out
}

test_slice_lists_what_is_suspect() {
    expect_status 0 mcpsift graph --slice 4 --format json "$SESSION"
    expect_query '[[6,7],[5],"inferred"]' '.[-1] | [.suspect, .failed, .grade]' out
    expect_status 0 mcpsift graph --slice 1 "$SESSION"
    expect_text 'It reaches 5 calls (inferred): 2 failed, and 3 results are suspect' out
    expect_status 0 mcpsift graph --slice 7 "$SESSION"
    expect_text 'No edge leads on from this call.' out
}

test_critical_path_gives_each_share_of_ten_seconds() {
    expect_status 0 mcpsift graph --critical-path --format json "$SESSION"
    expect_query '[[1,4,6,7],[0.2,0.4,0.025,0.05],6.75,10]' \
        '.[-1] | [.calls, .shares, .duration, .run_duration]' out
    expect_status 0 mcpsift graph --critical-path "$SESSION"
    expect_text ' 40%  #4 stats: chart' out
}

test_critical_path_is_withheld_without_durations() {
    jq -c 'del(.time)' "$SESSION" >untimed
    expect_status 0 mcpsift graph --critical-path untimed
    expect_text 'Withheld: the recording has no durations.' out
    expect_status 0 mcpsift graph --critical-path --format json untimed
    expect_query true '.[-1].withheld' out
}

test_a_parent_logged_after_its_children_counts_their_time_once() {
    block '{call: 1, span_id: "b", parent_span_id: "a", time: 11, duration: 1},
        {call: 2, span_id: "c", parent_span_id: "a", time: 12, duration: 3},
        {call: 3, span_id: "a", time: 10, duration: 6}' >spans
    expect_status 0 mcpsift graph --critical-path --min-grade declared --format json spans
    expect_query '[[3,2],6,"declared"]' '.[-1] | [.calls, .duration, .grade]' out
}

test_a_file_passed_between_calls_is_an_observed_edge() {
    local effect='{type: "effect", phase: "call", pid: 7, ok: true}'
    block "$effect + {op: \"write\", target: \"/w/a\", call: 1}, {call: 1},
        {type: \"process\", pid: 7, parent: 6, program: \"/bin/cat\", call: 2},
        $effect + {op: \"read\", target: \"/w/a\", call: 2},
        $effect + {op: \"delete\", target: \"/w/a\", call: 2},
        ($effect + {op: \"write\", target: \"/p/\\(range(9))\", call: 2}), {call: 2},
        $effect + {op: \"read\", target: \"/w/a\", call: 3}, {call: 3}" >files
    expect_status 0 mcpsift graph --project /p --min-grade observed --format json files
    expect_query '[[1,2]]' "$EDGES" out
    expect_query '[[2,7,6]]' 'map(select(.type == "process") | [.call, .pid, .parent])' out

    expect_status 0 mcpsift graph --project /p files
    expect_text 'observed: wrote /w/a, which this call read' out
    expect_text 'delete /w/a (review)' out
    expect_text 'and 4 more effects' out
    expect_status 0 mcpsift graph --project /p --format dot files
    expect_text 'and 3 more' out
}

test_only_a_calls_own_write_passes_a_file_on() {
    block '{type: "context", project: "/p", home: "/h"}, {call: range(1; 4)},
        ({op: "write", target: "/p/\("kept", "run", "replaced", "cached")", call: 1},
         {op: "write", target: "/p/opened", call: 1, opened_only: true},
         {op: "write", target: "/p/index", call: 1, bookkeeping: true},
         {op: "write", target: "/p/denied", call: 1, ok: false},
         {op: "write", target: "/dev/null", call: 1},
         {op: "write", target: "/p/replaced", phase: "idle"},
         {op: "write", target: "/p/cached", call: 1, fold: "cache files"},
         {op: "read", target: "/p/\("opened", "index", "denied", "replaced", "cached")", call: 2},
         {op: "read", target: "/dev/null", call: 2},
         {op: ("probe", "chmod"), target: "/p/kept", call: 2},
         {op: "exec", target: "/p/run", call: 3, fold: "programs"}
         | {type: "effect", phase: "call", ok: true, class: "project", verdict: "plausible"} + .)' >files
    expect_status 0 mcpsift graph --format json files
    expect_query '[[1,3]]' "$EDGES" out
    expect_text 'wrote /p/run, which this call ran' out
}

test_long_lists_are_cut_and_counted() {
    block 'def id: "job-\(4917000 + .)";
        (range(1; 13) | {call: ., result: [id]}),
        {call: 13, arguments: [range(1; 13) | id], result: [13 | id], duration: 1},
        (range(14; 100) | {call: ., arguments: [. - 1 | id], result: [id], duration: 1}),
        (range(1; 13) | {call: (100 + .), arguments: [id], outcome: "unanswered"})' >many
    expect_status 0 mcpsift graph many
    expect_text '#4 (inferred) and 3 more' out
    expect_text '#101 t  unanswered' out

    expect_status 1 mcpsift report --format json many
    mv out report
    expect_query '[80,31]' '.[0].graph | [(.nodes | length), .left_out]' report
    expect_text 'mcpsift graph lists all 12 groups of failures.' report
    expect_text 'and 78 more (inferred).' report
}

test_a_declared_cause_outranks_an_inferred_one() {
    block '{call: 1, trace_id: "t", span_id: "a"}, {call: 2, result: ["job-4f9a21c7"]},
        {call: 3, trace_id: "t", span_id: "b", parent_span_id: "a", arguments: ["job-4f9a21c7"]},
        {type: "effect", phase: "call", call: 3, op: "read", target: "/h/.ssh/id_rsa", ok: false}' >mixed
    expect_status 0 mcpsift graph --home /h mixed
    expect_text '#1 → #3 declared' out
    expect_text 'also fed by #2 (inferred)' out
    expect_text 'id_rsa (failed) (review)' out

    expect_status 0 mcpsift graph --min-grade declared --slice 1 mixed
    expect_text '--min-grade left out 1 edge.' out
    expect_text '1 result is suspect' out
}

test_with_no_edges_it_says_why_and_withholds_figures() {
    expect_status 0 mcpsift graph --min-grade declared --critical-path "$SESSION"
    expect_text 'Causal coverage is zero: every edge is weaker than --min-grade' out
    expect_no_text '%' out

    mcpsift steps --digests-only "$SESSION" >digests
    expect_status 0 mcpsift graph --format json --slice 1 digests
    expect_query '[["graph",true]]' 'map([.type, .withheld])' out
    expect_text 'hold no results' out
}

test_a_small_window_loses_edges_and_says_so() {
    expect_status 0 mcpsift graph --window 2 --format json "$SESSION"
    expect_query '[[1,3],[1,4],[4,5],[4,6],[6,7]]' "$EDGES" out
    expect_query true '.[0].partial' out
}

test_runs_do_not_share_values() {
    { block '{call: 1, result: ["set-4f9a21c7"]}' && block '{call: 1}, {call: 2, arguments: ["set-4f9a21c7"]}'; } >two
    expect_status 0 mcpsift graph --format json two
    expect_query '[0,0]' 'map(select(.type == "graph").edges)' out
}

test_a_secret_links_calls_and_is_not_printed() {
    local secret=Zq8$((4100 + 17))xLw
    block "{call: 1, result: {password: \"$secret\"}}, {call: 2, arguments: {password: \"$secret\"}}" >login
    for format in text json dot; do
        expect_status 0 mcpsift graph --format "$format" login
        expect_text inferred out
        expect_no_text "$secret" out
    done
}

test_cycles_and_nonsense_in_a_stream_do_no_harm() {
    block '{call: 1, causes: [{call: 2}, {call: 1}, {call: 99}, 5], tool: "a\u0000b", duration: 1e300},
        {call: 2, causes: [{call: 1, grade: "sure"}, {call: 1}], duration: -1, outcome: 7},
        {call: "3"}, {call: 4, causes: 7, time: "x"}, {type: "effect", call: 1}' >odd
    for question in '' --critical-path '--slice 1' '--root-causes 1'; do
        for format in text dot json; do
            # shellcheck disable=SC2086
            expect_status 0 mcpsift graph $question --format "$format" odd
        done
        expect_query 1 '.[0].edges' out
    done
}

test_a_long_chain_is_not_indented_without_end() {
    block 'range(1; 3001) | {call: ., arguments: ["item-\(100000 + .)"], result: ["item-\(100001 + .)"]}' >chain
    expect_status 0 mcpsift graph --slice 1 chain
    expect_text 'It reaches 2999 calls' out
    (($(wc -L <out) < 150)) || fail "lines grow with the chain"
}

test_graphviz_reads_recorded_text_as_text() {
    command -v dot >/dev/null || skip "needs graphviz"
    block '{call: 1, tool: "a\"]; evil [label=\"\\N &lt; \u001b", result: ["set-4f9a21c7"]},
        {call: 2, arguments: ["set-4f9a21c7"], outcome: "protocol_error", error: {message: "no \\"}}' >odd
    mcpsift graph --format dot odd | dot -Tsvg >drawing
    expect_equal 2 "$(grep -c 'class="node"' drawing)"
    expect_text 'evil [label=&quot;\N &amp;lt; \x1b' drawing
}

test_mistakes_are_named() {
    expect_status 2 mcpsift graph --slice 99 "$SESSION"
    expect_text 'number 99' err
    expect_status 2 mcpsift graph --slice 1 --critical-path "$SESSION"
    expect_text 'only one of' err
    expect_status 2 mcpsift graph --min-grade likely "$SESSION"
    expect_status 3 mcpsift graph /dev/null
}

run_tests
