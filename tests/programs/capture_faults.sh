# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# record and audit when an allocation or a write fails. GROWTH=1 tries every one and not a sample.
source "$(dirname "$0")/../support/capture.sh"

unset URL
TASK=(-o runs --settle 0 --env LD_PRELOAD= --call echo '{"text":"x"}')

# sweep VARIABLE TOOL OPTION...: with the fixture on stdio, unless $URL is set.
sweep() {
    local mark server
    mark=$(unique)
    server=(-- bash -c 'exec -a "$0" "$1"' "$mark" "$BIN/mcpsift-fixture")
    [[ ! ${URL:-} ]] || server=(--url "$URL")

    build_injector
    "$PYTHON" -IS "$DATA/capture/sweep.py" "$PWD/inject.so" "$1" "${GROWTH:-3}" "$mark" \
        "$BIN/mcpsift-$2" "${@:3}" "${TASK[@]}" "${server[@]}"
}

test_the_http_client_survives_failed_allocations() {
    need_http
    serve mcpsift fixture --http 0
    sweep FAIL_ALLOCATION record
}

test_record_survives_failed_allocations() {
    need_strace
    sweep FAIL_ALLOCATION record
}

test_record_survives_failed_writes() {
    need_strace
    sweep FAIL_WRITE record
}

test_audit_survives_failed_allocations() {
    need_sandbox
    new_home
    sweep FAIL_ALLOCATION audit -n 1 --bind "$BIN"
}

test_audit_survives_failed_writes() {
    need_sandbox
    new_home
    sweep FAIL_WRITE audit -n 1 --bind "$BIN"
}

# fill_disk SIZE TOOL OPTION...: records more than there is room for, and notes the status and what is left.
fill_disk() {
    mkdir -p demo
    seq 50000 >demo/large
    on_small_disk "$1" '"$@" >out 2>err; echo $? $(ls -A disk) >status; cp -r disk left' \
        mcpsift "${@:2}" -o disk/run --settle 0 --call read_any "{\"path\":\"$PWD/demo/large\"}" \
        -- mcpsift-fixture --enable read_any
}

test_a_disk_that_fills_during_a_recording_is_trouble() {
    need_small_disk
    fill_disk 64k record
    expect_equal '2 run' "$(cat status)"
    expect_text 'disk/run/trace.strace could not be written: No space left on device' err
    expect_status 3 mcpsift report left/run
}

test_an_audit_on_a_full_disk_leaves_nothing() {
    need_small_disk
    need_sandbox
    new_home
    for size in 16k 100k 400k; do
        fill_disk $size audit --bind demo
        expect_equal 2 "$(cat status out)"
        expect_text 'No space left on device' err
    done
}

test_a_setup_whose_trace_cannot_be_written_stops_the_audit() {
    need_no_coverage
    need_sandbox
    new_home
    expect_status 2 prlimit --fsize=20000 mcpsift audit -o runs --setup 'seq 99999 >/dev/null' -- mcpsift-fixture
    expect_text 'setup.strace could not be written' err
    [[ ! -e runs ]]
}

test_a_proxy_that_could_not_write_says_so() {
    need_no_coverage
    need_http
    serve mcpsift fixture --http 0
    serve prlimit --fsize=4000 mcpsift record -o proxied --url "$URL" --listen 0
    mcpsift record -o run --settle 0 --url "$URL" --call echo "{\"text\":\"$(seq -s ' ' 2000)\"}"
    kill "$STARTED"
    expect_status 2 wait "$STARTED"
    expect_manifest true '.capture.stopped | test("could not be written")' proxied
}

# starve COMMAND...: allows it more and more descriptors, until it works.
starve() {
    local count status refused=0
    for count in {4..40}; do
        rm -rf run
        status=0
        prlimit --nofile="$count" "$@" </dev/null >out 2>err || status=$?
        ((status != 0)) || break
        grep -q 'loading shared libraries' err && continue
        [[ $status == 2 && -s err ]] || fail "status $status with $count descriptors" "$(cat err)"
        refused=$((refused + 1))
    done
    ((status == 0 && refused > 3))
}

test_too_few_descriptors_are_a_clear_error() {
    starve "$BIN/mcpsift-record" -o run --protocol-only -- true
    need_sandbox
    new_home
    mkdir -p demo/a/b
    : >demo/a/b/c
    starve "$BIN/mcpsift-record" -o run --list -- mcpsift-fixture
    starve "$BIN/mcpsift-audit" -o run --list --project demo -- mcpsift-fixture
}

run_tests
