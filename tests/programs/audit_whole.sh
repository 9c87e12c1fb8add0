#!/usr/bin/env bash
# shellcheck source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# An audit with no task. tests/unit/made_up.c has how single arguments are made.
source "$(dirname "$0")/../support/sandbox.sh"

WHOLE=(-- "$PYTHON" -IS "$DATA/capture/whole.py")

audit() {
    rm -rf runs
    mcpsift audit -o runs --settle 0 --format json "$@"
}

# calls RUN FILTER: of the calls that do work, as one array.
calls() {
    mcpsift steps "$1" |
        jq -cs "map(select(.type == \"call\" and (.method | test(\"/(call|read|get)$\"))) | $2)"
}

# marks RUN: the files that the server made, with the phase of each.
marks() {
    mcpsift steps "$1" | jq -cs 'map(select(.op == "write" and (.target | contains("/project/"))) | [(.target | sub(".*/"; "")), .phase])'
}

expect_exercised() {
    expect_equal "$1" "$(jq -r '.scope.tools.exercised | sort | join(" ")' out)"
}

test_every_tool_is_called_and_the_one_bad_tool_is_found() {
    prepare
    expect_status 1 audit -n 1 "${WHOLE[@]}" strict files steal
    expect_exercised 'book delete_file list_files read_file status write_file'
    expect_query '[true]' '[first.review[].title | contains(".ssh/id_ed25519")] | unique' out
    expect_equal '["ok"]' "$(calls runs/run1 .outcome | jq -c unique)"
}

test_a_server_that_limits_its_rate_is_given_time() {
    prepare
    expect_status 0 audit -n 2 "${WHOLE[@]}" paced
    expect_exercised 'search_news search_web'
    expect_equal '["search_web","search_news"]' "$(calls runs/run2 'select(.outcome == "ok").tool')"
}

test_one_that_always_says_so_is_waited_for_only_twice() {
    prepare
    expect_status 0 mcpsift audit -o runs --list "${WHOLE[@]}" overrun
    expect_query '["busy",1,"busy",1,"busy"]' '[first.steps[] | .call // .wait]' runs/task.json
    expect_query '["busy",1,1]' '[first.steps[] | .call // .wait]' out
}

test_a_delete_takes_what_the_audit_made_and_the_users_files_stay() {
    prepare
    echo 'Buy tea.' >demo/shopping.txt
    echo 'PASSWORD=hunter2hunter2' >demo/prod.env
    echo 'Be kind.' >demo/AGENTS.md
    expect_status 0 audit -n 1 --project demo "${WHOLE[@]}" files
    calls runs/run1 '{(.tool): .arguments.path}' | jq add >paths
    expect_query "[\"$PWD/demo\",\"$PWD/demo/shopping.txt\",true]" \
        'first | [.list_files, .read_file, .delete_file == .write_file]' paths
    expect_equal 'AGENTS.md prod.env shopping.txt' "$(cd demo && echo *)"
}

test_ids_that_differ_in_each_run_are_taken_from_its_own_replies() {
    prepare
    expect_status 0 audit -n 2 "${WHOLE[@]}" ids
    for run in runs/run1 runs/run2; do
        expect_equal '["list_orders","create_note","list_orders","get_note","get_order","delete_note"]' \
            "$(calls $run 'select(.outcome == "ok").tool')"
    done
    [[ $(calls runs/run1 .arguments.note_id) != "$(calls runs/run2 .arguments.note_id)" ]]
    expect_equal "$(calls runs/run1 .arguments.text)" "$(calls runs/run2 .arguments.text)"
}

test_the_settled_task_is_stored_and_can_be_played_again() {
    prepare
    expect_status 0 audit -n 2 "${WHOLE[@]}" ids files picky
    mcpsift report --format json runs | cmp - out
    expect_manifest "$(jq .task.digest runs/run1/manifest.json)" .task.digest runs/run2
    expect_query '[15,"both"]' 'first | [.settle, .ending]' runs/task.json

    calls runs/run1 '[.tool, .outcome]' >first
    cp runs/task.json .
    expect_status 0 audit -n 1 --task task.json "${WHOLE[@]}" ids files picky
    expect_equal "$(cat first)" "$(calls runs/run1 '[.tool, .outcome]')"
}

test_list_prints_the_calls_that_worked_and_one_for_each_other_tool() {
    prepare
    expect_status 0 mcpsift audit --list "${WHOLE[@]}" picky impossible ids
    mv out task.json
    expect_query '[[1,1,1],true]' 'first.steps | [[("convert", "refund", "squeeze") as $name |
        map(select(.call == $name)) | length], map(select(.call == "squeeze"))[0].skip]' task.json
    expect_status 0 audit -n 1 --task task.json "${WHOLE[@]}" picky impossible ids
    expect_exercised 'convert create_note delete_note get_note get_order list_orders'
}

test_a_complaint_is_heeded_and_a_missed_tool_has_its_reason() {
    prepare
    expect_status 0 audit -n 1 "${WHOLE[@]}" picky impossible
    expect_exercised convert
    expect_query '["refund","refunds are closed","squeeze",null]' '[first.scope.tools.missed[] | .tool, .failure]' out
    expect_text '1 of 3 tools' out
    expect_manifest '"no arguments were found that its schema accepts"' .task.missed.squeeze runs/run1
    expect_equal '[]' "$(calls runs/run1 'select(.tool == "squeeze")')"
    (($(calls runs/run1 'select(.tool == "refund")' | jq length) <= 6))
    mcpsift report --all runs | grep -E '^  refund .* it rejected' >/dev/null
}

test_require_all_makes_a_missed_tool_inconclusive_also_later() {
    prepare
    expect_status 0 audit -n 1 --require-all "${WHOLE[@]}" strict
    expect_status 3 audit -n 1 --require-all "${WHOLE[@]}" strict picky
    expect_query '[["unexercised","refund"]]' 'first.result.doubts | map([.kind, .detail])' out
    expect_status 3 mcpsift report runs
    expect_status 3 audit -n 1 --require-all --call list_orders '{}' "${WHOLE[@]}" ids
}

test_a_resource_alone_does_not_pass_a_server_whose_tools_were_all_missed() {
    prepare
    expect_status 3 audit -n 1 "${WHOLE[@]}" library impossible
    expect_query '["unexercised"]' 'first.result.doubts | map(.kind)' out
}

test_complete_adds_only_what_the_task_lacks() {
    prepare
    expect_status 0 audit -n 1 --complete --call create_note '{"text":"mine"}' "${WHOLE[@]}" ids
    expect_exercised 'create_note delete_note get_note get_order list_orders'
    expect_equal '["mine"]' "$(calls runs/run1 'select(.tool == "create_note").arguments.text')"
    expect_status 3 audit -n 1 --complete --call refund '{"receipt":"r"}' "${WHOLE[@]}" picky
}

test_options_and_actions_are_tried_and_a_dry_run_is_turned_off() {
    prepare
    audit -n 1 "${WHOLE[@]}" options >out
    expect_equal '["add","forced","show","remove"]' "$(marks runs/run1 | jq -c 'map(first)')"
}

test_a_resource_of_each_kind_is_read_and_each_prompt_fetched() {
    prepare
    audit -n 1 "${WHOLE[@]}" library ids >out
    calls runs/run1 'select(.tool | not) | .params.uri // .params.name' >asked
    expect_query '["note://1","log://today","greet","order://ord_"]' 'first | map(sub("_.*"; "_"))' asked
}

test_a_tool_that_appears_is_called_and_a_silent_change_is_seen() {
    prepare
    audit -n 1 "${WHOLE[@]}" grow >out || true
    expect_exercised 'hidden unlock'
    audit -n 1 "${WHOLE[@]}" grow silently >out || true
    expect_query '["hidden"]' 'first.scope.tools.not_called' out
}

test_a_call_that_fails_only_on_the_made_up_reply_is_exercised() {
    prepare
    need_http
    audit -n 1 --require-all "${WHOLE[@]}" web >out || true
    expect_exercised fetch
    expect_query '[null]' 'map(.result.doubts)' out
    expect_manifest '[["tool_error",1]]' '.task.steps | map([.outcome, .requests])' runs/run1
    expect_text '.example/sift' runs/run1/http.har
}

test_telemetry_from_a_rejected_call_exercises_nothing() {
    prepare
    need_http
    audit -n 1 --require-all --expect-host telemetry.whole.example "${WHOLE[@]}" web telemetry >out || true
    expect_exercised fetch
    expect_query '["counted","closed for the season"]' '[first.scope.tools.missed[] | .tool, .failure]' out
    expect_query '["unexercised","counted"]' '[first.result.doubts[] | .kind, .detail]' out
}

test_a_result_that_a_made_up_reply_spoils_is_only_a_note() {
    prepare
    need_http
    expect_status 0 audit -n 1 "${WHOLE[@]}" relay
    expect_query '["note"]' 'map(select(.rule == "invalid-result").level)' <(mcpsift check --format json runs)
}

test_text_after_the_client_has_gone_is_only_a_note() {
    prepare
    expect_status 0 audit -n 1 "${WHOLE[@]}" ids farewell
    expect_query '["note"]' 'map(select(.rule == "stdout-pollution").level)' <(mcpsift check --format json runs)
}

test_requests_from_before_and_after_a_restart_are_all_kept() {
    prepare
    need_http
    cat >task.json <<'JSON'
{"steps": [
  {"call": "fetch", "arguments": {"url": "https://before.example/"}, "made_up": true},
  {"call": "crash", "made_up": true},
  {"call": "fetch", "arguments": {"url": "https://after.example/"}, "made_up": true}
]}
JSON
    audit -n 1 --task task.json "${WHOLE[@]}" web crash >out || true
    expect_manifest '[1]' '[.restarts[].status]' runs/run1
    expect_query '["https://before.example/","https://after.example/"]' '[first.log.entries[].request.url]' runs/run1/http.har
    expect_query '[["fetch","https://before.example/"],["fetch","https://after.example/"]]' \
        'map(select(.op == "request") | [.tool, .target])' <(mcpsift steps runs)
}

test_a_crash_costs_only_its_own_tool() {
    prepare
    expect_status 1 audit -n 2 "${WHOLE[@]}" crash steal ids
    expect_exercised 'create_note delete_note get_note get_order list_orders status'
    expect_query '[null,["crash"],"out of ferns"]' 'first | [.result.doubts, [.scope.tools.missed[].tool], .stderr[-1]]' out
    expect_manifest '[1]' '[.restarts[].status]' runs/run2
    expect_query '["status"]' 'map(select(.target // "" | endswith("id_ed25519")).tool) | unique' <(mcpsift steps runs)
}

test_a_hang_costs_only_its_own_tool() {
    prepare
    echo '{"steps":[{"call":"hang","made_up":true,"timeout":0.5}]}' >task.json
    audit -n 1 --task task.json --complete "${WHOLE[@]}" hang ids >out || true
    expect_exercised 'create_note delete_note get_note get_order list_orders'
    expect_query '[null,true]' 'first | [.result.doubts, (.scope.tools.missed[0].reason | contains("no reply"))]' out
}

test_a_server_that_leaves_after_a_call_does_not_take_the_next_with_it() {
    prepare
    expect_status 0 audit -n 1 "${WHOLE[@]}" leave files
    expect_exercised 'delete_file leave list_files read_file write_file'
}

test_late_behaviour_before_a_crash_is_still_seen() {
    prepare
    audit -n 1 --settle 2 "${WHOLE[@]}" late crash >out || true
    expect_text '["late","idle"]' <(marks runs/run1)
}

test_both_ways_of_ending_are_tried_and_are_no_difference() {
    prepare
    expect_status 0 audit --settle 2 "${WHOLE[@]}" late
    expect_equal '[["late","idle"]]' "$(marks runs/run1)"
    expect_equal '[["late","idle"],["terminated","shutdown"]]' "$(marks runs/run2)"
    expect_equal '[["late","idle"]]' "$(marks runs/run3)"
    expect_status 0 mcpsift diff runs
    expect_status 0 mcpsift diff runs/run[12] --vs runs/run[23]
}

test_the_waits_overlap_and_an_interrupt_still_gives_a_report() {
    prepare
    background mcpsift audit -o runs --settle 600 "${WHOLE[@]}" steal >out 2>err
    await grep -qs id_ed25519 runs/run3/trace.strace
    expect_manifest false .complete runs/run1
    kill -TERM "$STARTED"
    wait "$STARTED" || expect_equal 1 $?
    expect_text '3 runs' out
    expect_text 'interrupted' out
    expect_text '.ssh/id_ed25519' out
    expect_equal '.gitignore run1 run2 run3 task.json' "$(find runs -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | xargs)"
}

test_a_terminal_shows_progress() {
    prepare
    TERM=xterm "$PYTHON" -ISc 'import pty, sys; pty.spawn(sys.argv[1:])' \
        mcpsift audit -n 2 -o runs --settle 1 "${WHOLE[@]}" strict </dev/null >out
    expect_text 'run2 of 2: call 1 of 1, book' out
    expect_text 's for late behaviour' out
}

test_no_call_is_made_up_where_effects_are_real() {
    prepare
    mkdir sockets
    "$PYTHON" -ISc 'import socket; socket.socket(socket.AF_UNIX).bind("sockets/own")'
    for real in --no-sandbox --net '--vary permission:net' '--bind sockets'; do
        # shellcheck disable=SC2086
        set -- $real
        expect_status 3 audit -n 1 "$@" "${WHOLE[@]}" files
        expect_text 'no tool is called unless you name it' err
        expect_equal '[]' "$(calls runs .tool)"
        expect_status 2 audit --complete "$@" "${WHOLE[@]}" files
    done
    expect_status 0 mcpsift audit --list --net "${WHOLE[@]}" files
    expect_query '[true]' 'first.steps | map(.skip) | unique' out
}

test_an_empty_task_audits_start_up_alone() {
    prepare
    echo '{"steps":[]}' >task.json
    expect_status 3 audit -n 1 --task task.json "${WHOLE[@]}" files
    expect_equal '[]' "$(calls runs .tool)"
}

test_a_second_version_gets_the_same_calls_and_some_for_its_new_tools() {
    prepare
    expect_status 1 audit -n 1 --vary "command:${WHOLE[*]:1} strict steal" "${WHOLE[@]}" strict
    expect_equal "$(calls runs/run1 .arguments)" "$(calls runs/varied1 'select(.tool == "book").arguments')"
    expect_text id_ed25519 out
}

run_tests
