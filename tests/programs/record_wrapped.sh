# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# record between a client and its server, with strace and without.
source "$(dirname "$0")/../support/capture.sh"

HELLO='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}'

# both FUNCTION: runs it in a directory for each way of recording, with $WRAP set.
both() {
    mkdir plain traced
    cd plain || return
    WRAP=(mcpsift record -o run --protocol-only --)
    "$1"

    need_strace
    cd ../traced || return
    WRAP=(mcpsift record -o run --)
    "$1"
}

bytes_pass() {
    head -c 200000 /dev/urandom >sent
    "${WRAP[@]}" sh -c 'printf warning >&2; exec cat' <sent >received 2>err
    cmp sent received
    expect_equal warning "$(cat err)"
    expect_equal warning "$(cat run/stderr.txt)"
}

test_bytes_pass_untouched() {
    both bytes_pass
}

status_passes() {
    expect_status 7 "${WRAP[@]}" sh -c 'exit 7'
    expect_manifest '["wrapped",7]' '[.mode, .ending.status]' run
    expect_equal -10 "$("$PYTHON" -ISc 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "${WRAP[@]}" sh -c 'kill -USR1 $$')"
}

test_the_exit_status_or_signal_passes() {
    both status_passes
}

signals_pass() {
    local status=0
    background "${WRAP[@]}" sh -c 'trap "echo one" USR2; trap "exit 9" TERM; echo ready
        while :; do sleep 0.02; done' >out
    await grep -q ready out
    kill -USR2 "$STARTED"
    await grep -q one out
    kill -TERM "$STARTED"
    wait "$STARTED" || status=$?
    expect_equal '9 ready one' "$status $(xargs <out)"
}

test_signals_reach_the_server() {
    both signals_pass
}

inheritance_passes() {
    local look='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd; echo $MARK; pwd'
    (
        trap '' HUP
        export MARK=set
        sh -c "$look" >direct 7</dev/null
        "${WRAP[@]}" sh -c "$look" >wrapped 7</dev/null
    )
    diff direct wrapped
}

test_the_server_inherits_what_it_would_have() {
    both inheritance_passes
}

killing_passes() {
    local mark
    mark=$(unique)
    background "${WRAP[@]}" sh -c 'echo ready; while :; do sleep 1; done' "$mark" >out
    await grep -q ready out
    kill -KILL "$STARTED"
    await none_runs "$mark"
    expect_manifest false .complete run
}

test_killing_the_wrapper_kills_the_server() {
    both killing_passes
}

daemon_stays() {
    "${WRAP[@]}" sh -c '(while [ ! -e go ]; do sleep 0.05; done; : >alive) >/dev/null 2>&1 &'
    : >go
    await test -e alive
    expect_manifest true '.ending.left_running > 0' run
}

test_a_daemon_outlives_the_wrapper_as_it_would_the_server() {
    both daemon_stays
}

each_start_is_a_run() {
    "${WRAP[@]}" mcpsift-fixture <<<"$HELLO"
    "${WRAP[@]}" mcpsift-fixture <<<"$HELLO"
    mcpsift steps run run-2 >found
    expect_query '["ok","ok"]' 'map(select(.method == "initialize" and .type == "call" and .time).outcome)' found
    expect_manifest '"mcpsift-fixture"' .versions.server.name run
    expect_equal '700 600' "$(stat -c %a run run/* | uniq | xargs)"
}

test_each_start_is_a_run_that_only_its_owner_can_read() {
    both each_start_is_a_run
}

full_disk_passes() {
    need_no_coverage
    seq 20000 >sent
    (ulimit -f 8 && exec "${WRAP[@]}" cat) <sent 2> >(cat >err) | cmp - <(seq 20000)
    await grep -q 'the recording is cut' err
    expect_manifest true '.capture.stopped | test("could not be written")' run

    (ulimit -f 0 && exec "${WRAP[@]}" cat) <sent 2> >(cat >err) | cmp - <(seq 20000)
    await grep -q unrecorded err
}

test_a_full_disk_stops_the_recording_and_not_the_server() {
    both full_disk_passes
}

test_the_size_limit_does_the_same() {
    seq 30000 >sent
    mcpsift record -o run --protocol-only --size-limit 1 -- cat <sent >received
    cmp sent received
    expect_manifest '"transcript.jsonl reached its limit of 1 MiB"' .capture.stopped run
}

test_a_secret_reaches_the_server_and_not_the_run() {
    need_strace
    TOKEN=$(printf '%s/+"é' "$(unique)")
    export TOKEN
    mcpsift record -o run --secret TOKEN -- sh -c 'echo "$TOKEN"; echo "$TOKEN" >&2
        echo "ab$TOKEN" | base64 -w0; printf %s "$TOKEN" | basenc --base16 -w0' >out
    expect_text "$TOKEN" out
    expect_no_text "${TOKEN:0:24}" run
    expect_no_text "$(echo "ab$TOKEN" | base64 | cut -c 5-30)" run
    expect_no_text "$(printf %s "${TOKEN:0:24}" | basenc --base16)" run
    expect_text "$(jq -r .TOKEN run/secrets.json)" run/stderr.txt
}

run_tests
