# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# Servers that take too much, say too much or close too early.
source "$(dirname "$0")/../support/capture.sh"

record() {
    rm -rf run
    mcpsift record -o run --settle 0 "$@"
}

# expect_stopped TEXT OPTION...
expect_stopped() {
    local mark
    mark=$(unique)
    rm -rf runs
    expect_status 1 mcpsift audit -o runs -n 1 --settle 0 "${@:2}" -- "${UNRULY[@]}" "$mark"
    expect_text "the server was stopped, since $1" runs/run1/manifest.json
    expect_manifest '[true,"SIGKILL",null]' '[.ending.stopped, .ending.signal, .capture.stopped]' runs/run1
    none_runs "$mark"
}

test_a_server_is_stopped_at_its_memory_limit() {
    need_sandbox
    new_home
    expect_stopped 'it took more than 60 MiB' --memory-limit 60 --call take_memory '{}'
    expect_text --memory-limit out
}

test_temporary_files_count_as_memory() {
    need_sandbox
    new_home
    for path in /tmp/large /dev/shm/large; do
        expect_stopped 'it took more than 60 MiB' --memory-limit 60 \
            --call take_room "{\"path\":\"$path\",\"mebibytes\":61}"
    done
}

test_a_server_is_stopped_at_its_process_limit_without_a_sandbox_too() {
    need_strace
    new_home
    expect_stopped 'it had more than 10 processes' --no-sandbox --process-limit 10 --call take_threads '{}'
}

test_a_setup_has_the_same_limits() {
    need_sandbox
    new_home
    expect_status 2 mcpsift audit -o runs --process-limit 2 --setup 'sleep 600 | sleep 600' -- mcpsift-fixture
    expect_text 'the set-up was stopped, since it had more than 2 processes' err
}

test_a_server_may_not_fill_the_disk() {
    need_small_disk
    need_sandbox
    new_home
    on_small_disk 80m 'mcpsift audit -o disk/runs -n 1 --settle 0 \
        --call take_room "{\"path\":\"large\",\"mebibytes\":74}" -- "$@" >out; ls -A disk/runs >left' "${UNRULY[@]}"
    expect_text "nine tenths of the disk" <(tr -s ' \n' ' ' <out)
    expect_equal '.gitignore run1' "$(xargs <left)"
}

test_a_flood_ends_at_the_size_limit_and_nothing_more_is_called() {
    for message in '{"method":"notifications/message"}' '{"id":1,"method":"ping"}'; do
        expect_status 3 record --protocol-only --size-limit 1 --call flood "{\"message\":$message}" \
            --call many_values '{}' -- "${UNRULY[@]}"
        expect_text 'the recording was cut during tools/call' err
        expect_manifest '["unanswered",null]' '[.task.steps[].outcome]' run
        (($(stat -c %s run/transcript.jsonl) <= 1 << 20))
    done
}

test_one_huge_system_call_cuts_the_trace() {
    need_strace
    expect_status 3 record --call write_one_huge_call '{}' -- "${UNRULY[@]}"
    expect_text 'one system call took more than 128 MiB' err
}

test_a_reply_of_too_many_values_is_judged_but_not_kept() {
    echo '{"steps":[{"call":"many_values","name":"many"},{"call":"x","arguments":{"a":"${many/value/0}"}}]}' >task.json
    expect_status 1 record --protocol-only --task task.json -- "${UNRULY[@]}"
    expect_manifest '[true,false]' '[.task.steps[].met]' run
    expect_text 'has no ${many/value/0}' err
}

test_a_bloated_list_is_cut_off() {
    expect_status 3 record --protocol-only --list -- "${UNRULY[@]}" bloated
    expect_text 'tools/list has more than 128 MiB or 1000000 values' err
}

test_a_server_that_closes_a_stream_is_not_waited_for() {
    expect_status 1 record --protocol-only --call close_output '{}' -- "${UNRULY[@]}"
    expect_text 'the server closed its output' err
    expect_status 3 record --protocol-only --list -- "${UNRULY[@]}" deaf
    expect_text 'the server closed its input' err
}

test_last_words_larger_than_a_pipe_do_not_keep_a_server_alive() {
    record --protocol-only --call talk_at_the_end '{}' -- "${UNRULY[@]}"
    expect_manifest '{"status":0}' .ending run
    expect_text goodbye run/transcript.jsonl
}

test_a_time_out_names_a_message_that_could_not_be_read() {
    echo '{"steps":[{"call":"spread_out"},{"call":"ignore","timeout":0.05}]}' >task.json
    expect_status 1 record --protocol-only --task task.json -- "${UNRULY[@]}"
    expect_text 'not one line of JSON' err
}

test_a_trace_that_ends_before_its_server_is_cut() {
    need_strace
    background mcpsift record -o run --list -- sh -c 'grep TracerPid /proc/self/status >tracer; cat >/dev/null' 2>err
    await test -s tracer
    kill -KILL "$(cut -f 2 tracer)"
    expect_status 3 wait "$STARTED"
    expect_manifest '"strace ended before the server did"' .capture.stopped run
}

run_tests
