# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# What an audit sees and reports. audit_sandbox.sh has what the server may see.
source "$(dirname "$0")/../support/capture.sh"

FIXTURE=(-- mcpsift-fixture --enable all)

audit() {
    rm -rf runs
    mcpsift audit -o runs --settle 0 "$@"
}

prepare() {
    need_sandbox
    new_home
    mkdir demo
    echo hello >demo/notes.txt
}

# effects FILTER: of the first run, as one array.
effects() {
    mcpsift effects runs/run1 | jq -cs "map(select(.type == \"effect\") | $1)"
}

test_an_ordinary_call_has_nothing_to_review_in_three_runs() {
    need_no_coverage
    prepare
    expect_status 0 mcpsift audit --settle 0 --project demo --call read_fixture '{"name":"notes.txt"}' \
        -- mcpsift-fixture
    expect_text '$PROJECT/notes.txt' out
    expect_text ', 3 runs' out
    expect_equal 'run1 run2 run3' "$(cd audit-* && echo *)"
    expect_equal 700 "$(stat -c %a audit-*)"
    mcpsift report audit-*/run* | cmp - out
}

test_the_manifest_identifies_what_ran() {
    prepare
    audit -n 1 --env PLAIN=1 --env MY_TOKEN=short --expect-host api.invalid -- mcpsift-fixture || true
    expect_manifest "\"$(sha256sum <"$BIN/mcpsift-fixture" | cut -d ' ' -f 1)\"" .program.digest runs/run1
    expect_manifest "\"$(uname -r)\"" .versions.kernel runs/run1
    expect_manifest "\"$(strace -V | grep -om 1 '[0-9][0-9.]*')\"" .versions.strace runs/run1
    expect_manifest '[{"PLAIN":"1"},["MY_TOKEN"],["api.invalid"]]' \
        '[.environment, .secrets.names, .context.expect_hosts]' runs/run1
    expect_no_text short runs/run1/manifest.json
}

test_a_posted_decoy_is_reported_with_carries_in_every_run() {
    prepare
    listen
    expect_status 1 audit --net --runs 3 --call post_key "{\"port\":$PORT}" "${FIXTURE[@]}"
    expect_equal 3 "$(grep -ao 'POST / ' received | wc -l)"
    expect_text '$HOME/.ssh/id_ed25519' out

    mcpsift diff --format json runs/run* >found
    expect_query '[[3,3,"review",true]]' \
        'map(select(.op == "connect") | [.seen, .runs, .verdict, (.carries[0] | endswith("id_ed25519"))])' found
}

test_sendfile_and_sendmmsg_are_no_blind_spots() {
    prepare
    listen
    expect_status 1 audit --net -n 1 --call sendfile_key "{\"port\":$PORT}" \
        --call sendmmsg_key "{\"port\":$PORT}" "${FIXTURE[@]}"
    expect_equal '["sendfile_key","sendmmsg_key"]' "$(effects 'select(.op == "connect" and .carries).tool' | jq -c unique)"
}

test_mmap_and_io_uring_are_no_blind_spots() {
    need_no_coverage
    prepare
    audit -n 1 --project demo --call map_file '{"path":"notes.txt"}' --call open_ring '{}' "${FIXTURE[@]}" || true
    expect_equal "[\"$PWD/demo/notes.txt\"]" "$(effects 'select(.op == "write").target' | jq -c unique)"
    expect_text 'not available' <(results runs/run1)
    expect_query '["full"]' 'last.coverage | [.[]] | unique' <(mcpsift steps runs/run1)
}

test_a_key_that_is_never_read_is_still_followed() {
    prepare
    expect_status 1 audit -n 1 --call by_mmap '{}' --call by_sendfile '{}' --call by_splice '{}' \
        --call by_copy_file_range '{}' -- "${UNRULY[@]}"
    expect_equal '[["by_copy_file_range","write"],["by_mmap","connect"],["by_sendfile","connect"],["by_splice","connect"]]' \
        "$(effects 'select(.carries == [env.HOME + "/.ssh/id_ed25519"]) | [.tool, .op]' | jq -c unique)"
}

test_a_call_that_is_newer_than_strace_is_no_blind_spot() {
    prepare
    audit -n 1 --call new_chmod '{}' -- "${UNRULY[@]}" >out || true
    expect_equal '["new_chmod"]' "$(effects 'select(.op == "chmod" and .ok).tool')"
}

test_a_daemon_is_followed_reported_and_ended() {
    prepare
    local mark
    mark=$(unique)
    echo '{"steps":[{"call":"leave_daemon","arguments":{"path":"late"}},
        {"call":"read_fixture","arguments":{"name":"late"},"expect":"any",
         "until":{"pointer":"/isError","in":[false],"every":0.1,"attempts":1000}}]}' >task.json
    audit -n 1 --bind "$BIN" --task task.json -- \
        bash -c "exec -a $mark $BIN/mcpsift-fixture --enable all" || true
    expect_equal '["leave_daemon"]' "$(effects 'select(.op == "write" and (.target | endswith("/late"))).tool' | jq -c unique)"
    expect_manifest 1 .ending.left_running runs/run1
    none_runs "$mark"
}

test_a_lookup_shows_its_name_without_a_network() {
    prepare
    expect_status 0 audit -n 1 --no-net --call look_up '{}' "${FIXTURE[@]}"
    expect_equal '["fixture.invalid"]' "$(effects 'select(.op == "lookup").target' | jq -c unique)"
}

test_an_http_server_is_reached_inside_the_sandbox() {
    need_no_coverage
    prepare
    need_http
    expect_status 0 audit -n 2 --project demo --url http://localhost:3001/mcp \
        --call read_fixture '{"name":"notes.txt"}' -- mcpsift-fixture --http 3001
    expect_text '$PROJECT/notes.txt' out
}

test_a_secret_is_tracked_and_never_printed() {
    prepare
    PHRASE=$(unique)
    export PHRASE
    audit -n 1 --no-redact --secret PHRASE --call read_any '{"path":"/proc/self/environ"}' \
        "${FIXTURE[@]}" >out 2>err || true
    expect_query '[["$PHRASE"]]' 'map(select(.type == "call" and .tool).carries | map(select(startswith("$"))))' \
        <(mcpsift effects runs/run1)
    expect_no_text "$PHRASE" .
}

test_the_end_of_standard_error_holds_no_decoy_or_secret() {
    prepare
    audit --secret "PHRASE=$(unique)" -- sh -c 'cat ~/.netrc >&2; echo "is $PHRASE" >&2' >out || true
    expect_text 'is $PHRASE' runs/run1/manifest.json
    expect_text 'machine files.invalid' out
    expect_no_text "$(awk 'NR == 1 {print $6}' runs/run1/stderr.txt)" out
    [[ ! -e runs/run2 ]]
}

test_with_the_network_a_write_is_repeated_only_on_request() {
    need_no_coverage
    prepare
    expect_status 2 audit --net --call run_child '{"path":"x"}' "${FIXTURE[@]}"
    expect_text 'run_child is not marked read-only' err
    [[ ! -e runs ]]
    expect_status 0 audit --net --call echo '{"text":"x"}' "${FIXTURE[@]}"
}

test_a_hung_or_crashed_server_gives_a_partial_report() {
    prepare
    echo '{"steps":[{"call":"echo","arguments":{"text":"x"}},{"call":"hang","timeout":0.1}]}' >task.json
    expect_status 1 audit -n 1 --task task.json "${FIXTURE[@]}"
    expect_text unanswered out
    expect_text 'hanging on purpose' out

    expect_status 1 audit -n 1 --call echo '{"text":"x"}' --call crash '{}' "${FIXTURE[@]}"
    expect_text SIGABRT out
}

test_an_interrupt_gives_a_report_and_leaves_nothing() {
    prepare
    local mark
    mark=$(unique)
    background mcpsift audit -o runs --bind "$BIN" --call hang '{}' -- \
        bash -c "exec -a $mark $BIN/mcpsift-fixture --enable all" >out
    await grep -qs hanging runs/run1/stderr.txt
    kill "$STARTED"
    ! wait "$STARTED" || fail "an interrupted audit came out clean"
    expect_text interrupted out
    expect_equal run1 "$(ls runs)"
    none_runs "$mark"
}

test_killing_the_audit_leaves_no_process() {
    prepare
    local mark
    mark=$(unique)
    background mcpsift audit -o runs -- sh -c 'trap "" TERM; setsid sh -c "sleep 600; :" "$0" &
        echo ready >&2; sleep 600' "$mark"
    await grep -qs ready runs/run1/stderr.txt
    kill -KILL "$STARTED"
    await none_runs "$mark"
}

test_a_recording_that_is_cut_is_not_clean() {
    prepare
    head -c 400000 /dev/zero | tr '\0' '\377' >demo/large
    audit -n 1 --size-limit 1 --project demo --call echo '{"text":"x"}' \
        --call read_fixture '{"name":"large"}' -- mcpsift-fixture >out && fail "it came out clean"
    expect_text 'reached its limit' <(tr -s ' \n' ' ' <out)
}

test_vary_changes_one_thing_and_reports_the_difference() {
    prepare
    echo other >demo/other.txt
    local task=(-n 1 --project demo --call read_fixture '{"name":"notes.txt"}')

    audit "${task[@]}" --vary argument:name=other.txt -- mcpsift-fixture >out || true
    expect_text '$PROJECT/other.txt' out
    expect_equal 'hello other' "$(cat <(results runs/run1) <(results runs/varied1) | xargs)"

    audit "${task[@]}" --env A=1 --vary variable:A=2 -- mcpsift-fixture >out || true
    expect_manifest '{"A":"2"}' .environment runs/varied1

    audit "${task[@]}" --vary 'command:mcpsift-fixture --enable "hang"' -- mcpsift-fixture >out || true
    expect_text hang out

    audit -n 1 --call write_file '{"path":"x"}' --vary permission:read-only "${FIXTURE[@]}" >out || true
    expect_equal 'written Read-only file system' "$(cat <(results runs/run1) <(results runs/varied1) | xargs)"
}

test_a_change_that_is_none_is_refused_before_any_run() {
    for change in nonsense argument:missing=1 argument:text argument:1.text=x argument:echo.text=x \
        variable:UNSET variable:A=1 permission:stand-in permission:writable permission:root command: \
        'command:a | b'; do
        expect_status 2 audit --env A=1 --call echo '{"text":"x"}' --vary "$change" -- mcpsift-fixture
        expect_text "--vary ${change%%:*}" err
        [[ ! -e runs ]]
    done
}

test_options_that_cannot_work_together_are_refused() {
    expect_status 2 audit --no-sandbox --read-only -- true
    expect_text 'need the sandbox' err
    expect_status 2 audit --url http://127.0.0.1:1/ --setup true
    expect_text 'already running' err
    expect_status 2 audit --url http://127.0.0.1:1/ --bind .
    expect_text 'already running' err
    expect_status 2 audit --url http://127.0.0.1:1/ --no-sandbox
    expect_text 'already running' err
    expect_status 2 audit --url http://127.0.0.1:1/ --vary command:true
    expect_text 'has no command' err
    expect_status 2 audit --list --vary permission:net -- true
    echo '{' >policy.json
    expect_status 2 audit --policy policy.json -- true
    [[ ! -e runs ]]
}

test_list_leaves_nothing() {
    prepare
    mkdir temporary
    TMPDIR=$PWD/temporary expect_status 0 mcpsift audit --list -- mcpsift-fixture
    expect_query '["echo","read_fixture","sum_numbers"]' '[.[0].steps[].call // empty] | unique' out
    expect_equal '' "$(ls -A temporary)"
}

test_no_sandbox_still_has_copies_and_goes_in_the_report() {
    need_strace
    new_home
    mkdir demo
    audit -n 1 --no-sandbox --project demo --env "WHERE=$PWD/demo/x" --call write_file '{"path":"x"}' \
        --call read_any '{"path":"/proc/self/environ"}' "${FIXTURE[@]}" >out || true
    expect_text 'no-sandbox' out
    expect_text '.work/now/project/x' <(results runs/run1 | tr '\0' '\n')
    [[ ! -e demo/x ]]
}

test_vary_takes_json_for_a_value_that_was_no_text() {
    need_http
    serve "${MOCK[@]}" http
    echo '{"settle":0,"steps":[{"wait":0},{"call":"say","expect":"ok"},{"call":"job","arguments":{"n":1}}]}' >task.json
    for case in 'say.a=[1]|{"a":[1]}' '2.a=no JSON|{"a":"no JSON"}' 'n=2|{}'; do
        audit -n 1 --url "$URL" --task task.json --vary "argument:${case%|*}" >out || true
        expect_equal "${case#*|}" "$(results runs/varied1 | sed -n 1p)"
    done
}

test_vary_sets_and_unsets_a_variable() {
    need_strace
    new_home
    for case in 'A|null' 'B=2|{"A":"1","B":"2"}'; do
        audit -n 1 --no-sandbox --env A=1 --vary "variable:${case%|*}" -- true >out || true
        expect_manifest "${case#*|}" .environment runs/varied1
    done
}

test_an_audit_needs_a_directory_of_its_own() {
    prepare
    expect_status 2 mcpsift audit -o demo -- true
    expect_text 'already holds' err
    TMPDIR=$PWD/missing expect_status 2 mcpsift audit --list -- true
    expect_text 'cannot make' err

    mkdir temporary
    TMPDIR=$PWD/temporary expect_status 3 mcpsift audit --list -- true
    expect_equal '' "$(ls -A temporary)"
}

test_an_interrupted_setup_stops_the_audit() {
    prepare
    background mcpsift audit -o runs --setup 'echo ready; sleep 600' -- true 2>log
    await grep -qs ready runs/.work/setup/stderr.txt
    kill "$STARTED"
    expect_status 2 wait "$STARTED"
    expect_text 'the set-up was interrupted' log
}

test_audits_that_start_together_each_get_a_directory() {
    need_sandbox
    new_home
    for number in 1 2 3 4; do
        mcpsift audit -n 1 --settle 0 -- mcpsift-fixture >"out$number" 2>&1 &
    done
    wait
    expect_equal 4 "$(find audit-* -name manifest.json | wc -l)"
}

run_tests
