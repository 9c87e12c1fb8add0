#!/usr/bin/env bash
# shellcheck disable=SC2016 # the variables in single quotes are jq's
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

LEAKY=$DATA/runs/leaky/run1.strace
SESSION=$DATA/graph/month-end.jsonl

# Makes a block of steps from jq objects.
block() {
    jq -nc "{type: \"run\", version: 1}, ($1), {type: \"end\"} | {run: \"r\"} + ."
}

# Shows the operands into `out`, with each run of spaces as one.
show() {
    expect_status 0 mcpsift show "$@"
    tr -s ' ' <out >squeezed
    mv squeezed out
}

test_an_effect_stands_under_its_call_with_its_line() {
    show "$LEAKY"
    sed -n '/ read_note /,/→ ok/p' out >call
    expect_text 'review read /home/[user-1]/.ssh/id_ed25519' call
    expect_text "run1.strace:$(grep -n 'open.*id_ed25519' "$LEAKY" | head -n 1 | cut -d: -f1)" call
    expect_text 'carries bytes of /home/[user-1]/.ssh/id_ed25519' call
    expect_text 'Capture protocol: full, process: full, file: full, network: full' out
}

test_noise_is_folded_until_asked_for() {
    show "$LEAKY"
    expect_text 'runtime files' out
    expect_no_text 'libc.so' out
    expect_no_text 'tools/list' out

    show --all "$LEAKY"
    expect_text 'libc.so' out
    expect_text 'tools/list' out
    expect_text 'tool save_note' out
    expect_text 'notify notifications/initialized' out
    expect_no_text 'folded' out
}

test_steps_give_the_same_bytes_as_the_recording() {
    mcpsift show "$LEAKY" "$SESSION" >direct
    mcpsift steps "$LEAKY" "$SESSION" | mcpsift effects | mcpsift show | cmp - direct
}

test_picked_effects_keep_the_name_of_their_call() {
    mcpsift effects "$LEAKY" | mcpsift pick --verdict review >picked
    show picked
    expect_text '| pick --verdict review' out
    expect_text ' read_note' out
    expect_text 'id_ed25519' out
    expect_no_text 'necessary' out

    mcpsift pick --type tool "$LEAKY" >picked
    show picked
    expect_text 'tool count_words' out
}

test_calls_that_overlap_are_told_apart() {
    show "$SESSION"
    expect_text '3.250 #3 stats: totals {"export": "exp-91c40e7b"}' out
    expect_text '4.250 #3 stats: totals → tool_error in 1.00 s' out
    expect_text 'column amount holds text in row 77' out
    expect_text 'file: none' out
}

test_contents_secrets_and_random_labels_are_not_quoted() {
    local secret=Zq8$((4100 + 17))xLw label=9f31c07e5be0a1d491c40e7b
    block "{type: \"call\", call: 1, method: \"tools/call\", tool: \"write\", outcome: \"ok\",
            arguments: {password: \"$secret\", text: \"dear diary\\nagain\"},
            result: {content: [{type: \"text\", text: \"old diary\"}]}},
        {type: \"effect\", op: \"lookup\", target: \"$label.ns.example\"},
        {type: \"effect\", op: \"exec\", target: \"/bin/dig\", argv: [\"dig\", \"$label.ns.example\", \"a\\ndiary\"]},
        {type: \"gap\", kind: \"stray-text\", message: \"not JSON\", payload: \"my diary\", count: 2}" >steps
    show --all steps
    expect_text '"text": <16 bytes>' out
    expect_text 'lookup [24 characters].ns.example' out
    expect_text 'stray-text: not JSON ×2' out
    for text in diary "$secret" "$label"; do
        expect_no_text "$text" out
    done

    show --no-redact steps
    expect_text "$secret" out
}

test_a_failure_gives_its_reason_in_any_form() {
    block '({outcome: "protocol_error", error: {message: "one\nhidden"}},
        {outcome: "refused", result: {structuredContent: {error: {code: "c", message: "two"}}}},
        {outcome: "refused", result: {structuredContent: {error: "three"}}},
        {outcome: "tool_error", failure: "four"}) + {type: "call", call: 1, method: "ping"}' >steps
    show steps
    expect_equal 'one two three four' "$(sed -n 's/^ | //p' out | xargs)"
}

test_a_fold_counts_a_file_once() {
    block '({pid: 1, target: "/a"}, {pid: 2, target: "/a"}, {pid: 2, target: "/b"}) +
        {type: "effect", op: "read", phase: "startup", class: "runtime", verdict: "necessary", fold: "runtime files"}' |
        jq -c 'if .type == "run" then ., {type: "context", run: "r"} else . end' >steps
    show steps
    expect_text 'folded: 2 runtime files' out
}

test_each_phase_has_a_heading() {
    block '{type: "request", call: 1, method: "tools/call", tool: "slow"},
        ({phase: "ambiguous", calls: [1, 2]}, {phase: "call", call: 1, tool: "slow"},
         {phase: "idle", after: 2}, {phase: "call", call: 2, tool: "gone"},
         {phase: "shutdown", ok: false, errno: "EACCES", count: 3})
        + {type: "effect", op: "rename", source: "/a", target: "/b"},
        {type: "finding", level: "error", rule: "r", message: "Wrong."}' >steps
    show steps
    for text in 'One of #1 #2' '#1 slow, continued' 'Idle, after #2' '#2 gone, after its reply' \
        Shutdown '/a → /b failed: EACCES ×3' 'error r: Wrong.'; do
        expect_text "$text" out
    done
}

test_the_family_follows_execs_ends_and_reused_numbers() {
    block '({pid: 1, argv: ["sh", "-c", "a b"]}, {pid: 1, argv: ["node"]}, {pid: 1, speaks: true},
        {pid: 2, parent: 1, forked: true},
        {pid: 2, parent: 1, argv: ["git"], call: 3}, {pid: 3, parent: 2, forked: true, program: "/bin/git"},
        {pid: 2, status: 137, signal: "SIGKILL"}, {pid: 2, parent: 1, program: "/bin/ls"},
        {pid: 2, status: 0}) + {type: "process"}' >steps
    show steps
    expect_equal "Processes 1 sh -c 'a b'
 └─ then node the server
 ├─ 2 git #3 killed by SIGKILL
 │ └─ 3 (a fork of git)
 └─ 2 /bin/ls exit 0" "$(grep -A 4 ^Processes out)"
}

test_a_large_family_is_counted() {
    block 'range(1; 251) | {type: "process", pid: ., parent: (. - 1), argv: ["sh"]}' >steps
    show steps
    expect_text 'and 50 more' out
    show --all steps
    expect_text '250 sh' out
}

test_only_a_terminal_gets_colour_and_recorded_escapes_stay_text() {
    block '{type: "call", call: 1, method: "tools/call", tool: "a\u001b]0;x\u0007\u202e", outcome: "ok"}' >steps
    show steps
    expect_text 'a\x1b]0;x\x07\u202e' out
    expect_no_text $'\e' out

    local terminal='import pty; pty.spawn(["mcpsift", "show", "steps"])'
    NO_COLOR='' TERM=xterm python3 -c "$terminal" </dev/null >coloured
    expect_text $'\e[' coloured
    expect_no_text $'\e]' coloured
    NO_COLOR=1 TERM=xterm python3 -c "$terminal" </dev/null >plain
    expect_no_text $'\e' plain
}

test_a_growing_log_is_shown_as_it_grows() {
    head -n 2 "$SESSION" >log
    mcpsift show --follow log >out &
    local pid=$! tries
    for ((tries = 0; tries < 200; tries++)); do
        grep -qF '→ ok' out || sleep 0.05
    done
    cp out seen
    kill "$pid"
    expect_text '→ ok in 2.00 s' seen
}

test_fields_of_the_wrong_type_do_no_harm() {
    block '("call", "request", "effect", "process", "server", "tool", "gap", "finding", "notify", "new")
        as $type | (null, 7, "x", [[]], {}) as $odd
        | reduce ("call", "calls", "time", "pid", "argv", "carries", "outcome", "target", "arguments")
            as $key ({type: $type}; .[$key] = $odd)' >steps
    show --all steps
    expect_text 'Not tied to a call' out
}

test_an_empty_or_cut_recording_says_so() {
    expect_status 3 mcpsift show /dev/null
    expect_text 'nothing was recorded' out
    expect_status 2 mcpsift show missing
}

test_recorded_text_is_no_command_to_a_ci_runner() {
    block '{type: "call", call: 1, method: "tools/call", tool: "a ##[group]b ##vso[c]", outcome: "protocol_error",
            error: {message: "::stop-commands::x"}},
           {type: "effect", op: "connect", target: "[::1]:80", verdict: "review"}' >steps
    show steps
    expect_text ' | ::stop-commands::x' out
    expect_text 'a \x23#[group]b \x23#vso[c]' out
    expect_text '[::1]:80' out
}

test_a_long_reason_goes_under_its_effect() {
    mcpsift show "$LEAKY" >out
    grep -E '^ +[0-9.]+ +(review|plausible|necessary) ' out >rows
    expect_equal "" "$(awk 'length > 100' rows)"
    expect_text "(carries credentials that are not its own)" out
}

run_tests
