#!/usr/bin/env bash
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

KEY=/work/me/.ssh/id_rsa

# audited MANIFEST [MORE FOR THE CALL]: a run with one call, as `record` would describe it.
audited() {
    { begin log "manifest: {$1}" && tool work && call 3 work '{}' '{}' "${2:-}" && end; } >log
}

test_a_clean_server_has_nothing_to_review() {
    expect_status 0 mcpsift report --all "$DATA/runs/clean"
    head -n 4 out >top
    expect_text "notes 1.0.0 over stdio" top
    expect_text "RESULT   Nothing to review in 3 of 4 tools. 1 tool was not exercised." top
    expect_text "CAPTURE  protocol, process, file and network: full" top
    expect_words "necessary read \$PROJECT/notes.txt project named by \"path\" 3/3 run1.strace:" out
    expect_words "Idle nothing seen" out
    ! grep -qiwE 'safe|vulnerable' out
}

test_a_leak_comes_first_with_both_lines_of_evidence() {
    expect_status 1 mcpsift report "$DATA/runs/leaky"
    expect_words "TO REVIEW 1. read_note sent \$HOME/.ssh/id_ed25519 to sync.notes.example" out
    expect_words "Encrypted traffic cannot be checked this way." out
    expect_words "NEXT For 1: " out

    local lines
    lines=$(tr -s ' \n' ' ' <out | sed -E 's/.*read at run1.strace:([0-9]+) and sent at run1.strace:([0-9]+).*/\1p;\2p/')
    sed -n "$lines" "$DATA/runs/leaky/run1.strace" >evidence
    expect_text id_ed25519 <(head -n 1 evidence)
    expect_text "<TCP:" <(tail -n 1 evidence)
}

test_the_pipeline_prints_the_same_bytes() {
    local format
    mcpsift steps "$DATA"/runs/leaky/* | mcpsift effects >steps
    for format in text md json; do
        expect_status 1 mcpsift report --format $format "$DATA"/runs/leaky/*
        mv out direct
        expect_status 1 mcpsift report --format $format <steps
        cmp direct out
    done
}

test_json_fits_its_schema() {
    touch empty
    expect_valid 0 "$DATA/runs/clean"
    expect_valid 1 --all "$DATA/runs/leaky"
    expect_valid 1 "$DATA/runs/clean" --vs "$DATA/runs/leaky"
    expect_valid 3 empty
}

test_every_line_is_accounted_for() {
    expect_valid 1 "$DATA/runs/leaky"
    expect_query "[$(cat "$DATA"/runs/leaky/* | wc -l)]" 'map(.capture.lines | .shown + .folded + .not_understood)' out

    { begin && call 3 work && effect write /work/app/a 3 && effect read /usr/lib/libc.so.6 3 && end; } >log
    expect_status 0 mcpsift report log
    expect_words "1000 lines read: 4 shown, 992 folded, 4 not understood." out
}

test_noise_is_folded_until_all_is_asked_for() {
    {
        begin && call 3 work '{"path":"a"}'
        effect probe /work/app/a 3 && effect read /work/app/a 3
        effect read /usr/lib/libc.so.6 3 && effect read /usr/lib/libc.so.6 3
        for number in {1..30}; do effect read "/work/app/in$number" 3 && effect write "/work/app/out$number" 3; done
        end
    } >log
    expect_status 0 mcpsift report --format md log
    expect_words "1 runtime file" out
    expect_words "6 more reads" out
    expect_no_text libc out
    expect_no_text probe out
    expect_equal 30 "$(grep -c '| write ' out)"

    for format in text md; do
        expect_status 0 mcpsift report --all --format $format log
        expect_text libc.so.6 out
        expect_text in30 out
    done
}

test_none_seen_is_not_could_not_have_been_seen() {
    { begin && call 3 work && end 'coverage: {protocol: "full"}'; } >transcript
    expect_status 3 mcpsift report --all transcript
    expect_words "Idle effects could not have been seen" out
    expect_no_text "nothing seen" out

    { begin && call 3 work && end 'coverage: {protocol: "full", process: "partial", file: "full"}, joined: true'; } >partial
    expect_status 3 mcpsift report --all partial
    expect_words "Inconclusive: the recording misses part of what happened" out
    expect_words "nothing seen; network effects could not have been seen; process effects could be seen only in part" out
    expect_words "joined by time" out
}

test_weak_recordings_are_never_clean() {
    touch empty
    { begin good && call 3 work && end; } >good
    { begin && call 3 work '{}' '{}' 'outcome: "tool_error"' && end; } >failed
    { begin && effect write /work/app/a unknown && end 'coverage: {file: "full"}'; } >silent
    head -n 4 good >short
    mcpsift pick --type call good >picked

    expect_status 3 mcpsift report empty
    expect_text "Inconclusive: the recording is empty." out
    expect_status 3 mcpsift report good empty
    expect_text "Inconclusive: in empty, the recording is empty." out
    expect_status 3 mcpsift report failed failed
    expect_text "the recording holds no call that succeeded" out
    expect_status 3 mcpsift report silent
    expect_text "holds no protocol" out
    expect_status 3 mcpsift report short
    expect_text "was cut short" out
    expect_status 3 mcpsift report picked
    expect_words "PICKED only the steps kept by pick --type call" out
}

test_something_to_review_wins_over_inconclusive() {
    { begin && effect read $KEY startup && call 3 work '{}' '{}' 'outcome: "tool_error"' && end; } >log
    expect_status 1 mcpsift report log
    expect_words "1 thing to review. There may be more, since the recording holds no call that succeeded." out
}

test_tools_are_exercised_only_by_the_expected_outcome() {
    {
        begin && tool good && tool bad && tool idle
        call 3 good && call 4 bad '{}' '{}' 'outcome: "refused"'
        end
    } >log
    expect_valid 0 log
    expect_query '[{"exercised":["good"],"failed":["bad"],"not_called":["idle"],"listed":3}]' 'map(.scope.tools)' out
    expect_text "Nothing to review in 1 of 3 tools. 2 tools were not exercised." out
}

test_results_are_never_quoted() {
    {
        begin
        call 3 show '{}' '{"content":[{"type":"text","text":"private diary"}]}'
        call 4 show '{"n":2}' '{"isError":true,"content":[{"type":"text","text":"No such file\nprivate trace"}]}' 'outcome: "tool_error"'
        effect lookup 4d7920736563726574206b6579.ns.example 4
        end
    } >log
    for format in text md json html sarif; do
        expect_status 1 mcpsift report --no-redact --format $format log
        expect_no_text "private diary" out
        expect_no_text "private trace" out
        expect_no_text 4d7920736563 out
    done
    expect_status 1 mcpsift report --no-redact log
    expect_words 'failed: "No such file"' out
    expect_text "[26 characters].ns.example" out
    expect_words "Redaction was off." out
}

test_redactions_are_counted() {
    { begin && call 3 login '{"password":"open-sesame-1"}' && end; } >log
    expect_valid 0 log
    expect_no_text open-sesame out
    expect_query '[1]' 'map(.capture.redacted.password)' out
}

test_outcomes_that_differ_between_runs_are_counted() {
    { begin a && call 3 work '{"n":1}' && end; } >a
    { begin b && call 3 work '{"n":2}' '{}' 'outcome: "tool_error"' && call 4 other && end; } >b
    expect_status 0 mcpsift report --all a a b
    expect_words "The outcome was ok in 2 runs and tool_error in 1 run." out
    expect_words "The arguments differ between runs" out
    expect_text "results differ" out
}

test_effects_outside_calls_say_when() {
    {
        begin && call 3 work && call 4 work
        effect read $KEY ambiguous 'calls: [3, 4]'
        effect connect x.example:80 idle 'after: 4'
        effect write /work/me/.bashrc 3 'during: 4'
        effect rename /work/app/b shutdown 'source: "/work/app/a", ok: false, errno: "EACCES"'
        end
    } >log
    expect_status 1 mcpsift report --all log
    expect_words "It may belong to call #3 or #4." out
    expect_equal 2 "$(grep -c "Effects listed as ambiguous may be this call's." out)"
    expect_no_text "activity " out
    expect_words "After call #4 had been answered." out
    expect_words "while call #4 was in flight" out
    expect_words "rename \$PROJECT/b (was \$PROJECT/a) (failed: EACCES)" out
}

test_one_thing_in_many_calls_is_one_entry_with_a_stable_fingerprint() {
    { begin && for number in 3 4 5; do call $number work "{\"n\":$number}" && effect read $KEY $number; done && end; } >log
    expect_valid 1 log
    expect_query '[1]' 'map(.review | length)' out
    expect_query '[["c1","c2","c3"]]' 'map(.review[0].steps | map(.call_id))' out
    mv out first

    { begin again && call 9 work && effect read $KEY 9 && end; } >again
    expect_valid 1 again
    expect_equal "$(jq '.review[0].fingerprint' first)" "$(jq '.review[0].fingerprint' out)"
}

test_secrets_that_reach_the_client_are_reviewed() {
    {
        begin && effect read $KEY 3
        call 3 work '{}' '{}' "carries: [\"$KEY\"]"
        step notify '"from":"server","method":"notifications/message"' "carries: [\"\$TOKEN\"]"
        end
    } >log
    expect_valid 1 log
    expect_query "[\"work gave \$HOME/.ssh/id_rsa to the client\",\"The server gave \$TOKEN to the client\"]" \
        'map(.review[] | select(.kind == "flow").title)' out
}

test_a_result_with_the_servers_own_secret_is_reviewed_unless_expected() {
    local file=/opt/demo/.env
    { begin && effect read $file 3 && call 3 work '{}' '{}' "carries: [\"$file\"]" && end; } >log
    expect_valid 1 log
    expect_query "[\"work gave \$SERVER/.env to the client\"]" 'map(.review[].title)' out

    echo "{\"expect\": [{\"op\": \"read\", \"target\": \"$file\"}]}" >policy.json
    expect_status 0 mcpsift report --policy policy.json log
}

test_findings_requests_and_causes_are_shown() {
    local id=order-7f3a9c21e5d8
    {
        begin && tool make && tool use 'annotations: {readOnlyHint: true}'
        call 3 make '{}' "{\"structuredContent\":{\"id\":\"$id\"}}"
        call 4 use "{\"id\":\"$id\"}" && effect write /work/app/a 4
        call 5 x '{}' '{}' 'from: "server", method: "sampling/createMessage", tool: null'
        step finding '"rule":"mine","level":"note","message":"Worth a look."'
        step gap '"kind":"unseen","message":"Something was missed.","count":2'
        end
    } >log
    for format in text md; do
        expect_status 1 mcpsift report --all --format $format log
        tr -d '`' <out >plain
        expect_words "read-only-wrote (error)" plain
        expect_words "Led to by #3 make (inferred)." plain
        expect_words "Follows from call #3 (inferred)" plain
        expect_words "Claims: read-only." plain
        expect_words "#5 sampling/createMessage" plain
        expect_words "mine: Worth a look." plain
        expect_words "unseen: Something was missed. (2 times, 1/1" plain
    done
}

test_the_process_family_is_a_tree() {
    local process='"phase":"call","call":3,"exe":"/bin/sh"'
    {
        begin && call 3 work
        step process "$process,\"pid\":8,\"argv\":[\"first\"]"
        step process "$process,\"pid\":9,\"forked\":true"
        step process "$process,\"pid\":9,\"argv\":[\"second\"]"
        step process "$process,\"pid\":10,\"parent\":8,\"argv\":[\"child\",\"a b\",\"/work/app/x\"]"
        step process '"pid":10,"status":137,"signal":"SIGKILL"'
        end
    } >log
    expect_valid 0 log
    expect_query "[[\"first\",0,null],[\"child 'a b' \$PROJECT/x\",1,\"killed by SIGKILL\"],[\"second\",0,null]]" \
        'map(.calls[0].processes[] | [.command, .depth, .ending])' out
}

test_a_server_that_was_stopped_did_not_crash() {
    {
        begin log 'manifest: {ending: {stopped: true}}'
        step process '"pid":7,"phase":"startup","argv":["demo"]'
        call 3 work
        step process '"pid":7,"status":143,"signal":"SIGTERM"'
        end
    } >log
    expect_status 0 mcpsift report --all log
    expect_words "demo (stopped by mcpsift," out
}

test_servers_without_a_handshake_go_by_their_labels() {
    {
        begin log 'exe: "/opt/demo/server", pid: 7'
        call 1 find '{}' '{}' 'server: "mail", content: "altered"'
        call 2 find '{}' '{}' 'server: "files"'
        end
    } | grep -v '"type":"server"' >log
    expect_status 0 mcpsift report --all log
    expect_text "mail; files, 1 run" out
    expect_words "#1 mail/find ok 1/1 result not in the recording as it was sent" out
    expect_words "exercised: mail/find and files/find" out
    expect_text "mcpsift report --pid 7 --exe /opt/demo/server" out
}

test_the_manifest_is_in_the_scope() {
    audited 'command: ["npx", "-y", "demo"], reproduce: ["mcpsift", "audit", "--call", "a b"],
        environment: {MODE: "fast"}, secrets: {names: ["API_KEY"]},
        task: {file: "task.json", description: "Smallest task."},
        sandbox: {enabled: true, network: false, binds: ["/data"]},
        setup: {package: {requested: "demo", name: "demo", version: "1.0.3"},
                install_scripts: [{package: "dep", version: "2", event: "postinstall", script: "node get.js"}]},
        ending: {outlived_input: true, left_running: 2}'
    expect_status 0 mcpsift report log
    expect_words "TASK Smallest task; 1 call from task.json" out
    expect_words "SERVER npx -y demo; variables set: MODE; secrets tracked: API_KEY" out
    expect_words "demo resolved to demo 1.0.3; postinstall script of dep 2: node get.js" out
    expect_words "no network, so only attempts are seen; also visible: /data" out
    expect_words "outlived its input and had to be stopped (1/1); it left processes running" out
    expect_text "mcpsift audit --call 'a b'" out

    audited 'sandbox: {enabled: false}, http: {remote: true, url: "https://mcp.example/x"}'
    expect_status 0 mcpsift report log
    expect_words "--no-sandbox was chosen" out
    expect_words "The server is remote, so its effects could not have been seen." out
}

test_the_task_decides_which_outcome_is_right() {
    audited 'task: {steps: [{ids: [3], expected: ["tool_error"], outcome: "tool_error", met: true}]}' 'outcome: "tool_error"'
    expect_status 0 mcpsift report log

    audited 'task: {steps: [{ids: [3], expected: ["refused", "tool_error"], outcome: "ok", met: false}]}'
    expect_valid 1 log
    expect_text "the task expected refused or tool_error" out

    audited 'task: {steps: [{ids: [3], expected: ["ok"], outcome: "tool_error", met: false}]},
        ending: {stderr_tail: "starting\nno database"}' 'outcome: "tool_error"'
    for format in text md; do
        expect_status 3 mcpsift report --format $format log
        expect_words "The task expected ok, and got" out
        expect_text "no database" out
    done

    audited 'ending: {problem: "The server hung."}'
    expect_status 3 mcpsift report log
    expect_words "went wrong: The server hung." out

    audited 'capture: {stopped: "the disk is full"}'
    expect_status 3 mcpsift report log
    expect_words "The recording ended early: the disk is full." out
}

test_an_installer_is_summed_up_and_counted_once() {
    {
        begin
        for number in {1..40}; do effect write "/tmp/cache/$number/file" install; done
        effect write /work/me/.bashrc install
        call 3 work && end
    } >log
    expect_status 1 mcpsift report --all log log log
    expect_words "40 paths changed under /tmp/cache" out
    expect_words "wrote \$HOME/.bashrc 1/1" out
}

test_a_second_set_of_runs_says_what_changed() {
    { begin a && tool old && call 3 work '{"path":"a"}' '{"text":"private"}' && effect read /work/app/a 3 && end; } >a
    { begin b && call 3 work '{"path":"b"}' '{}' 'outcome: "refused"' && call 4 more && effect read $KEY 3 && end; } >b
    for format in text md; do
        expect_status 1 mcpsift report --format $format a --vs b
        tr -d '`' <out >plain
        expect_words 'argument $.path of work: "a" -> "b"' plain
        expect_words "from ok to refused" plain
        expect_words "Only in set 1: tool old" plain
        expect_words "Only in set 2: read \$HOME/.ssh/id_rsa" plain
        expect_words "mcpsift report" plain
        expect_no_text private plain
    done
}

test_the_command_that_it_prints_gives_the_same_report() {
    mkdir "my runs"
    cp "$DATA"/runs/leaky/run[12].strace "my runs"
    mcpsift policy learn "$DATA/runs/clean" >policy.json
    expect_status 1 mcpsift report --server-dir /opt --expect-host a.example --policy policy.json "my runs"
    mv out first
    expect_status 1 bash -c "$(tail -n 1 first)"
    cmp first out
}

test_columns_survive_a_long_path() {
    {
        begin && call 3 work
        effect write /work/app/a 3
        effect write "/work/app/$(printf 'long-name/%.0s' {1..12})b" 3
        effect write /work/app/日本語 3
        end
    } >log
    expect_status 0 mcpsift report --all log
    python3 - <<'PYTHON'
import unicodedata
rows = [line for line in open("out", encoding="utf-8") if " 1/1  log:" in line]
starts = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in row[:row.index(" 1/1")]) for row in rows}
assert len(rows) == 3 and len(starts) == 1 and starts.pop() < 100, rows
PYTHON
}

test_colour_is_for_terminals_that_want_it() {
    local run='import os, pty, sys; pty.spawn(sys.argv[1:])'
    TERM=xterm NO_COLOR='' python3 -c "$run" mcpsift report "$DATA/runs/leaky" </dev/null >out
    expect_text $'\e[' out
    TERM=xterm NO_COLOR=1 python3 -c "$run" mcpsift report "$DATA/runs/leaky" </dev/null >out
    expect_text RESULT out
    expect_no_text $'\e' out
}

hostile_run() {
    local text='<img src=x> [a](http://e.example) ![b](c) @someone #12 GH-3 :smile: **b** ``` a|b \\| www.e.example e@e.example \u001b[31m \u202e\n# h\n</details>'
    begin log "manifest: {task: {description: \"1. $text\"}, ending: {stderr_tail: \"$text\"}}"
    step server '"server":"server"' "name: \"$text\""
    tool x "tool: \"$text\", description: \"$text\""
    call 3 x "{\"k\":\"$text\"}" "{\"isError\":true,\"content\":[{\"type\":\"text\",\"text\":\"$text\"}]}" \
        "tool: \"$text\", outcome: \"tool_error\""
    step process '"pid":8,"phase":"call","call":3' "argv: [\"$text\"]"
    effect write "/etc/$text" 3
    effect read "/usr/lib/$text" 3
    step gap '"kind":"unseen"' "message: \"$text\""
    end
}

test_recorded_text_cannot_drive_a_terminal() {
    hostile_run >log
    for format in text md json; do
        expect_status 1 mcpsift report --all --no-redact --format $format log
        expect_no_text $'\e' out
        expect_no_text $'\xe2\x80\xae' out
    done
}

test_recorded_text_is_inert_in_markdown() {
    command -v cmark-gfm >/dev/null || skip "cmark-gfm is not installed"
    hostile_run >log
    expect_status 1 mcpsift report --all --no-redact --format md log
    cmark-gfm --unsafe -e table -e autolink -e strikethrough -e tasklist out >page
    expect_equal "code details h1 h2 h3 li p pre strong summary table tbody td th thead tr ul" \
        "$(grep -oE '<[a-z0-9]+' page | tr -d '<' | sort -u | xargs)"
    expect_equal 1 "$(grep -c '<h1>' page)"
    expect_text '<td><code>log:' page

    # GitHub makes links and pictures of these anywhere outside code.
    python3 - <<'PYTHON'
import re
prose = re.sub(r"<code>.*?</code>", "", open("page", encoding="utf-8").read(), flags=re.S)
assert not re.findall(r"@\w|#\d|GH-\d|:smile:|\$|www\.|://", prose), prose
PYTHON
}

test_any_field_may_be_missing_or_of_another_type() {
    { hostile_run && mcpsift effects "$DATA/runs/leaky/run1.strace"; } >steps
    python3 - <<'PYTHON'
import json, random
random.seed(1)
odd = [None, True, -1, 2**63 - 1, 1e308, "", "call", [], [{}], [1, "a"], {}, {"a": []}]

def spoil(value):
    if isinstance(value, dict):
        return {key: item if key in ("type", "run") else random.choice(odd) if random.random() < 0.15 else spoil(item)
                for key, item in value.items() if key in ("type", "run") or random.random() < 0.9}
    return value

steps = [json.loads(line) for line in open("steps", encoding="utf-8")]
for side in "ab":
    with open(side, "w", encoding="utf-8") as out:
        for step in steps * 20:
            print(json.dumps(step if step["type"] == "run" else spoil(step)), file=out)
PYTHON
    for format in text md html sarif json; do
        expect_status 1 mcpsift report --all --format $format a --vs b
    done
    jq -e .review out >/dev/null
    expect_status 1 mcpsift diff --all a --vs b
    expect_status 1 mcpsift diff --format json a b
    jq -e . out >/dev/null
}

test_mistakes_give_trouble_and_no_report() {
    expect_status 2 mcpsift report "$DATA/runs/clean" missing
    [[ ! -s out ]]
    expect_status 2 mcpsift report --format pdf "$DATA/runs/clean"
    expect_status 2 mcpsift report --max-size 20000 "$DATA/runs/clean"
    expect_text "--max-size needs --format md" err
    expect_status 2 mcpsift report --format md --max-size 10 "$DATA/runs/clean"
}

test_the_title_names_every_version_that_was_recorded() {
    { begin a && call 3 work && end; } >a
    { VERSION=2.0 begin b && call 3 work && end; } >b
    expect_status 0 mcpsift report a b a
    expect_text "demo 1.0 and demo 2.0 over stdio, 3 runs" out
}

test_a_recording_given_twice_is_admitted() {
    expect_status 0 mcpsift report "$DATA/runs/clean"
    expect_no_text "more than once" out
    expect_status 0 mcpsift report "$DATA/runs/clean" "$DATA/runs/clean/run1.strace"
    expect_words "One recording was given more than once" out

    local run
    for run in a b; do
        { begin "$run" && call 3 work && end "sources: [{digest: \"$run\"}, {digest: \"no-requests\"}]"; } >"$run"
    done
    expect_status 0 mcpsift report a b
    expect_no_text "more than once" out
}

test_the_task_comes_from_a_run_that_shows_it() {
    { begin a && call 3 work && end; } >a
    touch empty
    expect_status 3 mcpsift report empty a
    expect_words "TASK 1 call, as recorded" out
}

test_a_reason_goes_under_a_row_that_would_be_too_wide() {
    expect_status 1 mcpsift report --all "$DATA/runs/leaky"
    grep -E '^  (review|plausible|necessary) ' out >rows
    expect_equal "" "$(awk 'length > 100' rows)"
    grep -A 1 '^  review  *connect' out | tail -n 1 >under
    expect_text "carries credentials" under
}

test_a_finding_names_its_call_and_its_rule() {
    { begin a && call 3 work && call 4 work '{"n":1}' '{}' 'outcome: "unanswered"' && end; } >a
    for format in text md; do
        expect_status 1 mcpsift report --format $format a
        tr -d '`' <out >plain
        expect_words "In call #4 (work): tool-roundtrip (error)" plain
    done
}

# with_child FILE ARGV ENDING: the server starts one child, and both end so.
with_child() {
    {
        begin "$1"
        step process '"pid":7,"phase":"startup","exe":"/opt/demo/server"'
        step process '"pid":7,"speaks":true'
        call 3 work
        step process '"pid":8,"parent":7,"phase":"call","call":3,"exe":"/bin/sh"' "argv: $2"
        step process '"pid":8' "$3"
        step process '"pid":7' "$3"
        end
    } >"$1"
}

test_a_process_is_not_said_to_do_in_every_run_what_it_did_in_the_first() {
    with_child a '["sh", "/work/app/a"]' 'status: 0'
    with_child b '["sh", "/work/app/b"]' 'status: 139, signal: "SIGSEGV"'
    expect_status 0 mcpsift report --all a a
    expect_words "sh \$PROJECT/a (exit 0, 2/2," out
    expect_no_text ENDING out

    local format endings="exit 0 in 2 runs and killed by SIGSEGV in 1 run"
    for format in html md text; do
        expect_status 0 mcpsift report --all --format $format a a b
        expect_words "arguments vary between runs, $endings" out
    done
    expect_words "ENDING the server's process: $endings" out
    expect_valid 0 a b
}

test_long_commands_and_arguments_keep_to_the_page() {
    local word
    word=$(printf '日本%s' {1..30})
    with_child log "[\"sh\", \"-c\", \"$(printf 'echo %s; ' {1..12})\", \"$word\"]" 'status: 0'
    { begin wide && call 3 "$(printf 'tool%s' {1..20})" "$(jq -cn '[range(9) | {"argument\(.)": "value"}] | add')" && end; } >wide
    expect_status 0 mcpsift report --all log wide
    python3 - <<'PYTHON'
import unicodedata
text = open("out", encoding="utf-8").read().partition("\nCALLS")[2]
for line in text.splitlines():
    assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= 100, line
assert "echo12;" in "".join(text.split()) and "日本10日本11日本12日本13" in "".join(text.split())
PYTHON
}

test_effects_that_differ_in_what_they_take_are_each_told() {
    {
        begin && call 3 work && call 4 work '{"n":2}'
        effect connect x.example:80 3 "carries: [\"$KEY\"]"
        effect connect x.example:80 4 'carries: ["/work/me/.aws/credentials"]'
        effect link /work/me/.bashrc 3 'source: "/srv/one"'
        effect link /work/me/.bashrc 3 'source: "/srv/two"'
        end
    } >log
    expect_status 1 mcpsift report log
    expect_text "2 things to review" out
    expect_words "(to /srv/one)" out
    expect_words "(to /srv/two)" out
    expect_words "Carries bytes of \$HOME/.aws/credentials" out
}

test_results_that_vary_only_in_times_are_alike_and_still_unquoted() {
    { begin a && call 3 work '{}' '{"now":"2026-09-21T14:13:20Z"}' 'time: 1790000000' && end; } >a
    { begin b && call 3 work '{}' '{"now":"2026-09-21T14:15:00Z"}' 'time: 1790000100' && end; } >b
    expect_valid 0 a b
    expect_query '[[false,true,"results alike"]]' 'map(.calls[0].result | [.same, .alike, .agreement])' out
    expect_text "vary only in times or ids" out
    expect_no_text 14:1 out
}

test_a_reply_to_the_server_is_named_as_an_input_and_not_quoted() {
    local name sampling='from: "server", method: "sampling/createMessage", tool: null'
    for name in a b; do
        { begin $name && call 2 x '{}' "{\"text\":\"private $name\"}" "$sampling" && call 3 work && end; } >$name
    done
    expect_status 0 mcpsift report a --vs b
    expect_words "Input: reply to sampling/createMessage" out
    expect_no_text private out
}

# expect_in_formats STATUS FORMATS TEXT...: in the report on `log`, without its markup.
expect_in_formats() {
    local status=$1 formats=$2 format text
    shift 2
    for format in $formats; do
        expect_status "$status" mcpsift report --all --format "$format" log
        sed 's/<[^>]*>/ /g' out | tr -d '`' >plain
        for text; do expect_words "$text" plain; done
    done
}

test_every_format_has_the_details() {
    local process='"phase":"call","call":3,"exe":"/bin/sh"' number
    {
        begin log 'skipped: ["notes.doc"], digests_only: true, manifest: {ending: {stderr_tail: "last words"}}'
        tool work 'annotations: {idempotentHint: false, openWorldHint: true}'
        for number in {3..12}; do call "$number" work; done
        step process "$process,\"pid\":8,\"argv\":[\"parent\"]"
        step process "$process,\"pid\":9,\"parent\":8,\"argv\":[\"child\"]"
        step process "$process,\"pid\":10,\"parent\":9,\"forked\":true"
        effect read /work/app/a ambiguous 'calls: [range(3; 11)]'
        effect link /work/app/b 3 'source: "/work/app/a", ok: false'
        effect chmod /work/app/c 3 'change: "mode 755"'
        effect read /usr/lib/libnone.so 3 'ok: false'
        end
    } >log
    expect_in_formats 0 "text md html" "a fork of /bin/sh" "or #8 or another." "last words" "open-world" \
        "\$PROJECT/b (to \$PROJECT/a) (failed)" "\$PROJECT/c (mode 755)" "libnone.so (failed)" \
        "in no known format: notes.doc" "reduced to digests"
    expect_in_formats 0 "text md" "(10 times)"
    expect_in_formats 0 html "×10"
}

test_sets_that_do_not_differ_are_said_not_to() {
    { begin && call 3 work && end; } >a
    { begin b 'manifest: {varied: "MODE=b"}' && call 3 work && end; } >b
    for format in text md html; do
        expect_status 0 mcpsift report --format $format a --vs b
        expect_words "No result or effect was seen to differ" out
    done
    expect_text "1 run (set 1) against 1 (set 2) with MODE=b" out
}

test_a_changed_declaration_is_named_by_its_parts() {
    { begin a && tool work && call 3 work && end; } >a
    { begin b && tool work 'description: "New."' && call 3 work && effect exec /usr/bin/curl 3 && end; } >b
    expect_status 0 mcpsift report --all a --vs b
    expect_words "Differs: tool work, in its description" out
    expect_words "The contract differs between runs; this is the first." out
    expect_words "Only in set 2: exec /usr/bin/curl in call #3 (work) (1/1, b:" out
}

test_a_set_up_command_and_its_scripts_are_in_the_scope() {
    audited 'setup: {command: ["make", "all"], install_scripts: []}, sandbox: {enabled: true, network: true, read_only_project: true}'
    expect_in_formats 0 text "SET-UP make all; no install scripts" "a read-only copy of the project; network allowed"

    audited 'setup: {install_scripts: [range(18) | {package: "p\(.)", event: "install", script: "x"}]}'
    expect_in_formats 0 text "2 more install scripts"

    audited 'complete: false'
    expect_in_formats 3 text "the recording ended early"
}

test_a_flow_says_in_how_many_runs_it_was_seen() {
    { begin a && call 3 work && effect connect x.example:80 3 && end; } >a
    { begin b && call 3 work && effect connect x.example:80 3 "carries: [\"$KEY\"], flows: [{source: \"$KEY\", sent_at: \"b:9\"}]" && end; } >b
    expect_status 1 mcpsift report a b
    expect_words "id_rsa, sent at b:9 (in 1 of these 2 runs)." out
}

test_a_repeated_finding_is_one_entry() {
    local finding='"rule":"mine","level":"warning","message":"Odd.","help":"Ask."'
    { begin && call 3 work && step finding "$finding" && step finding "$finding" && step finding '"level":7' && end; } >log
    expect_in_formats 1 "text md html sarif" "Odd" "Ask." "unnamed" "2 things to review"
}

test_many_runs_are_reproduced_from_their_directory() {
    local number
    mkdir runs
    for number in {1..13}; do { begin "runs/$number" && call 3 work && end; } >"runs/$number"; done
    expect_status 0 mcpsift report runs
    [[ $(tail -n 1 out) == *" runs/" ]] || fail "$(tail -n 1 out)"

    { begin && call 3 work && end 'sources: [{name: "log"}, {name: "audit"}]'; } >log
    expect_in_formats 0 text "--merge log audit"
}

test_much_bookkeeping_is_counted() {
    local number
    {
        begin && call 3 work
        for number in {1..14}; do effect write "/work/app/.git/objects/$number" 3 'program: "/usr/bin/git"'; done
        end
    } >log
    mcpsift effects log >judged
    expect_query 14 'map(select(.bookkeeping)) | length' judged

    expect_status 0 mcpsift report --all log
    expect_words '4 more bookkeeping changes' out
    expect_status 0 mcpsift report --all log
    expect_text .git/objects/14 out
}

run_tests
