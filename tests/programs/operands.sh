#!/usr/bin/env bash
# Files as people save them, directories, joins, pipes and step streams.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

CALLS='map(select(.type == "call") | [.tool, .outcome, .arguments_digest, .result_digest])'

conversation() {
    printf '%s\n' \
        '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"n":"é"}}}' \
        '{"jsonrpc":"2.0","id":1,"result":{"content":[]}}' \
        '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"b","arguments":{}}}' \
        '{"jsonrpc":"2.0","method":"notifications/progress"}' \
        '{"jsonrpc":"2.0","id":2,"result":{"content":[],"isError":true}}'
}

# expect_same_calls OPERAND...: they give the calls of the clean conversation.
expect_same_calls() {
    expect_status 0 mcpsift steps "$@"
    expect_query "$(conversation | mcpsift steps | jq -cs "$CALLS")" "$CALLS" out
    expect_query '["ok","tool_error"]' 'map(.outcome // empty)' out
}

# timed TIME...: the conversation in envelopes with these times.
timed() {
    conversation | paste <(printf '%s\n' "$@") - | sed 's/\(.*\)\t\(.*\)/{"time":\1,"message":\2}/'
}

# trace TIME...: a system log that reads /data/TIME at each time.
trace() {
    local time
    echo "7 $1 execve(\"/opt/s\", [\"s\"], 0x1 /* 1 var */) = 0"
    for time in "$@"; do
        echo "7 $time openat(AT_FDCWD</p>, \"/data/$time\", O_RDONLY) = 3</data/$time>"
    done
    echo "7 $time +++ exited with 0 +++"
}

test_files_as_people_save_them() {
    { printf '\xef\xbb\xbfMy session\n\n' && conversation | sed 's/$/\r\n/'; } >windows
    { printf '\xff\xfe' && conversation | iconv -f UTF-8 -t UTF-16LE; } >little
    { printf '\xfe\xff' && conversation | iconv -f UTF-8 -t UTF-16BE; } >big
    conversation | mcpsift steps | tr '\n' '\r' >returns
    expect_same_calls returns
    conversation | jq . >pretty
    conversation | jq -s . >array
    conversation | jq -cs . >array-line
    conversation | tr -d '\n' >one-line
    conversation | while read -r line; do
        printf 'Content-Length: %d\r\n\r\n%s' "$(printf %s "$line" | wc -c)" "$line"
    done >framed
    { head -c 50 little | gzip && tail -c +51 little | gzip; } >members.gz
    conversation | zstd -q >packed

    for file in windows little big pretty array array-line one-line framed members.gz packed; do
        expect_same_calls "$file"
        expect_query '[]' 'map(select(.type == "gap" and .kind != "preamble"))' out
        expect_text "$(sha256sum <"$file" | cut -c 1-64)" out
    done
}

test_damaged_encodings_are_gaps() {
    conversation | gzip | head -c -6 >cut.gz
    { conversation | zstd -q && echo trailing; } >extra.zst
    { printf '\xff\xfe' && conversation | iconv -f UTF-8 -t UTF-16LE && printf '\0\xd8\n\0x'; } >odd
    conversation | jq -s . | head -c -2 >open-array

    for file in cut.gz extra.zst odd open-array; do
        expect_same_calls "$file"
        expect_query '[1,"partial"]' \
            '[(map(select(.kind == "truncated")) | length), .[-1].coverage.protocol]' out
    done
}

test_a_compression_bomb_is_refused() {
    { conversation && head -c 400000000 /dev/zero | tr '\0' '\n'; } | zstd -q -1 >bomb
    expect_status 2 mcpsift steps bomb
    expect_text 'expands past the limit' err
}

test_a_line_past_the_limit_is_skipped() {
    { conversation | sed -n 1,2p && head -c 140000000 /dev/zero | tr '\0' x && echo; } >in
    conversation | tail -n 3 >>in
    expect_same_calls in
    expect_query '["in:3"]' 'map(select(.kind == "limit").at)' out
}

test_unreadable_input_is_trouble() {
    echo name,total >table.csv
    mkdir hollow
    expect_status 2 mcpsift steps table.csv
    expect_text 'table.csv: not a recording' err
    expect_text strace err
    expect_status 2 mcpsift steps missing
    expect_text 'missing: No such file' err
    expect_status 2 mcpsift steps hollow
    expect_text 'no recording in this directory' err
    expect_status 2 mcpsift steps --from nothing table.csv
    expect_text 'no such format' err
    grep -q '^ *strace  *a log from strace' err || fail 'each format needs a line of its own' "$(cat err)"
    expect_status 3 mcpsift steps /dev/null
    expect_query true '.[-1].empty' out
}

test_a_pair_from_tee_is_one_run() {
    mkdir pair
    conversation | grep tools/call >pair/in
    conversation | grep -v tools/call >pair/out
    expect_same_calls pair
    expect_same_calls --merge pair/out pair/in
    expect_query '["run","call","request","notify","call","end"]' 'map(.type)' out
}

test_merged_conversations_keep_their_ids_apart() {
    conversation >desk.jsonl
    conversation >mail.jsonl
    expect_status 0 mcpsift steps --merge desk.jsonl mail.jsonl
    expect_query '["desk a","desk b","mail a","mail b"]' \
        'map(select(.type == "call") | "\(.server) \(.tool)") | sort' out
}

test_a_directory_is_a_set_of_runs() {
    mkdir -p runs/more
    for name in run10 run2 more/run1; do conversation >"runs/$name.jsonl"; done
    echo notes >runs/README
    touch runs/stderr.txt runs/run3.strace
    expect_status 0 mcpsift steps runs/
    expect_query '["runs/run2.jsonl","runs/run3.strace","runs/run10.jsonl","runs/more/run1.jsonl"]' \
        'map(select(.type == "run").run)' out
    expect_query '["runs/README"]' '.[0].skipped' out
}

test_a_recording_that_cannot_be_read_is_no_pass() {
    local name
    conversation | gzip >whole.gz
    for name in run3.jsonl.xz run3.bz2 cut.gz run3.strace run3.log old/run.xz link.jsonl runs.tar \
        more/manifest.json; do
        rm -rf runs
        mkdir -p runs/old runs/more
        cp "$DATA/runs/leaky/run1.strace" runs/run1.log
        case $name in
        *.xz) printf '\xfd7zXZ\0\0' >"runs/$name" ;;
        *.bz2) printf 'BZh91AY' >"runs/$name" ;;
        cut.gz) head -c 11 whole.gz >"runs/$name" ;;
        link.jsonl) ln -s gone "runs/$name" ;;
        runs.tar) tar -cf "runs/$name" -C "$DATA/runs" leaky ;;
        *) echo 'version https://git-lfs.github.com/spec/v1' >"runs/$name" ;;
        esac

        expect_status 0 mcpsift steps runs
        expect_query "[\"runs/$name\"]" '[.[].unread[]?.name]' out
        expect_text "runs/$name could not be read" out
        expect_status 3 mcpsift diff runs "$DATA/runs/leaky/run1.strace"
    done
}

test_a_run_that_is_missing_from_a_series_is_no_pass() {
    mkdir -p runs/run1 runs/run2 runs/pictures
    conversation | mcpsift steps >runs/run1/steps
    expect_status 0 mcpsift steps runs
    expect_query '["runs/run2"]' '[.[].unread[]?.name]' out

    printf '\xfd7zXZ\0\0' >runs/run2/trace.xz
    expect_status 2 mcpsift steps runs/run2
    expect_text 'trace.xz: cannot be read, since it is compressed with xz' err
    expect_status 2 mcpsift steps runs/run2/trace.xz
    expect_text 'trace.xz: cannot be read, since it is compressed with xz' err
}

test_what_is_saved_beside_the_runs_is_not_read() {
    local format tool
    mkdir runs saved
    { conversation && echo '<-- {"jsonrpc":"2.0","id":9,"result":{}} is stray'; } >runs/run1.jsonl
    conversation | sed 's/"é"/{"jsonrpc":"2.0","method":"tools\/call"}/' >runs/run2.jsonl
    mcpsift steps runs | jq -c 'del(.skipped)' >before

    for tool in report:{text,md,html,json,sarif} check:{text,json,sarif} diff:{text,json} \
        graph:{text,json,dot}; do
        format=${tool#*:}
        mcpsift "${tool%:*}" --format "$format" runs >"saved/${tool%:*}-1.$format" || true
        cp "saved/${tool%:*}-1.$format" "saved/${tool%:*}-$format.log"
    done
    mcpsift show runs >saved/timeline.txt
    mcpsift diff --format json runs >saved/changes.jsonl || true
    mcpsift policy >saved/policy.json
    openssl genpkey -algorithm ed25519 -out key
    mcpsift seal --key key -o saved/bundle runs
    echo '{"steps": [{"request": "tools/call", "params": {"jsonrpc": "2.0"}}]}' >saved/task.json
    { printf '# Runs\n\nWe sent\n\n' && conversation | sed -n 1p; } | tee saved/NOTES >saved/about.md
    { echo 'The log starts with' && sed -n 1,2p "$DATA/runs/leaky/run1.strace"; } >saved/README
    tar -cf saved/notes.tar -C saved NOTES
    : >saved/check.jsonl

    mv saved/* runs
    mcpsift steps runs >runs/all.jsonl
    jq -c 'del(.skipped)' runs/all.jsonl | cmp before -

    expect_status 2 mcpsift steps runs/report-1.json
    expect_text 'this is an output of mcpsift' err
    expect_status 0 mcpsift steps runs/bundle
    expect_query '["runs/run1.jsonl","runs/run2.jsonl"]' 'map(select(.type == "run").run)' out
}

test_a_server_cannot_pass_its_transcript_off_as_a_report() {
    mkdir runs
    { echo '{"mcpsift_report": 1}' && conversation; } >runs/talk
    expect_same_calls runs
}

test_a_manifest_cannot_lead_outside_its_directory() {
    mkdir run
    conversation >outside
    ln -s ../outside run/link
    for name in ../outside link; do
        echo "{\"mcpsift_run\":1,\"files\":[{\"name\":\"$name\",\"role\":\"trace\"}]}" >run/manifest.json
        expect_status 2 mcpsift steps run
        expect_text 'manifest.json:1: the trace is not a plain file' err
    done
}

test_an_effect_within_a_tick_of_a_boundary_is_ambiguous() {
    mkdir run
    timed 1790000001.01 1790000002.01 1790000003.01 1790000003.02 1790000004.01 >run/said
    trace 179000000{0.500000,1.005000,1.500000,2.015000,2.500000,3.500000} >run/trace
    expect_status 0 mcpsift steps run
    expect_query '["startup","ambiguous","call 1","ambiguous","idle","call 2"]' \
        'map(select(.op == "read") | [.phase, .call // empty | tostring] | join(" "))' out
    expect_query true '.[-1].joined' out
}

test_clocks_that_do_not_overlap_name_the_offset() {
    timed 179000720{1.01,2.01,3.01,3.02,4.01} >said
    trace 1790000001.500000 >log
    expect_status 2 mcpsift steps --merge said log
    expect_text 'time-zone difference of -02:00' err
    expect_text '--clock-offset -7200' err
    expect_status 0 mcpsift steps --merge --clock-offset -7200 said log
    expect_query '[1]' 'map(select(.op == "read").call)' out
    trace 1790900001.500000 >later
    expect_status 2 mcpsift steps --merge said later
    expect_text 'No time-zone difference fits' err
    expect_status 2 mcpsift steps --merge --clock-offset soon said log
    expect_text 'takes seconds' err
}

test_a_time_of_day_takes_the_transcripts_date() {
    timed 179000000{1.01,2.01,3.01,3.02,4.01} >said
    trace "$(date -u -d @1790000003 +%T).500000" >log
    expect_status 0 mcpsift steps --merge said log
    expect_query '[2]' 'map(select(.op == "read").call)' out
}

test_a_transcript_without_times_cannot_be_joined() {
    conversation >said
    trace 1790000001.500000 >log
    expect_status 2 mcpsift steps --merge said log
    expect_text 'said: has no times' err
}

test_follow_prints_each_call_as_it_completes() {
    conversation | sed -n 1,2p >growing
    mkfifo live
    mcpsift steps --follow growing >live &
    local follower=$! line
    # shellcheck disable=SC2064
    trap "kill $follower" EXIT

    {
        while read -rt 20 line && [[ $line != *'"outcome":"ok"'* ]]; do :; done
        conversation | tail -n 3 >>growing
        while read -rt 20 line && [[ $line != *'"outcome"'* ]]; do :; done
    } <live
    expect_equal tool_error "$(jq -r .outcome <<<"$line")"
}

test_a_stream_passes_through_with_what_it_does_not_know() {
    conversation | mcpsift steps | sed '2s/}$/,"mine":[1]}/; 2a{"type":"mine","run":"-"}' >stream
    cat stream stream >twice
    expect_status 0 mcpsift steps twice
    cmp twice out
}

test_a_damaged_stream_never_reads_as_complete() {
    conversation | mcpsift steps >whole
    head -n -1 whole >no-end
    tail -n +2 whole >no-run
    sed '2s/.\{20\}$//' whole >bad-line
    for file in no-end no-run bad-line; do
        expect_status 0 mcpsift steps "$file"
        expect_query '["run","end","partial",1]' \
            '[.[0].type, .[-1].type, .[-1].coverage.protocol, (map(.kind // empty) | length)]' out
    done

    sed '1s/"version":1/"version":2/' whole >newer
    expect_status 2 mcpsift steps newer
    expect_text 'newer:1: steps of version 2' err
    expect_status 2 mcpsift steps --merge whole whole
}

test_a_directory_with_a_packed_set_from_strace_is_one_run() {
    mkdir run run/.hidden
    printf '1790000000.1 %s\n' 'execve("/opt/s", ["s"], 0x1) = 0' 'fork() = 6' | gzip >run/t.5.gz
    printf '1790000000.2 %s\n' 'unlink("/a") = 0' '+++ exited with 0 +++' | zstd -q >run/t.6.zst
    conversation >run/.hidden/other.jsonl
    mkfifo run/pipe
    expect_status 0 mcpsift steps run//
    expect_query '[["run",6]]' 'map(select(.op == "delete") | [.run, .pid])' out
}

test_directories_that_nest_without_end_are_refused() {
    mkdir runs
    ln -s . runs/again
    expect_status 2 mcpsift steps runs runs
    expect_text 'directories nest more than 8 deep' err
}

test_a_run_or_a_stream_from_a_later_version_is_refused() {
    mkdir run
    echo '{"mcpsift_run":2}' >run/manifest.json
    expect_status 2 mcpsift steps run
    expect_text 'needs a newer mcpsift' err
    expect_status 2 mcpsift steps --from steps <<<'{"type":"run","run":"r","version":2}'
    expect_text 'need a newer mcpsift' err
}

test_follow_takes_one_run_and_notices_a_log_that_shrinks() {
    local line
    conversation >growing
    expect_status 2 mcpsift steps --follow growing growing
    expect_text 'reads one run' err

    mkfifo live
    timeout 60 mcpsift steps --follow growing >live &
    {
        while read -rt 20 line && [[ $line != *tool_error* ]]; do :; done
        : >growing
        cat >out
    } <live
    expect_text 'the log shrank' out
}

test_a_log_with_relative_times_needs_an_offset() {
    timed 179000000{1.01,2.01,3.01,3.02,4.01} >said
    printf '5 %s\n' '1.500000 execve("/opt/s", ["s"], 0x1) = 0' '0.000100 unlink("/a") = 0' >log
    expect_status 2 mcpsift steps --merge said log
    expect_text 'log: its times count from an unknown start' err
    expect_status 0 mcpsift steps --merge --clock-offset -1790000000 said log
    expect_query '[1]' 'map(select(.op == "delete").call)' out
}

test_a_stream_that_is_cut_claims_only_what_it_shows() {
    conversation | mcpsift steps | sed -n 1p >stream
    mcpsift steps "$DATA/runs/leaky/run1.strace" | sed '$d' >>stream
    expect_status 0 mcpsift steps stream
    expect_query '["none none","partial partial"]' \
        'map(.coverage // empty | "\(.protocol) \(.file)")' out

    { conversation | mcpsift steps && echo '{"type":"call"}'; } >stream
    expect_status 2 mcpsift steps stream
    expect_text 'this line is not a step' err
}

test_a_file_that_people_write_gets_the_line_and_the_cause_of_its_fault() {
    local text cause
    while IFS='|' read -r text cause; do
        printf %b "$text" >policy.json
        expect_status 2 mcpsift effects --policy policy.json /dev/null
        expect_text "policy.json:$cause" err
    done <<'EOF'
{\n// why\n}|2: JSON has no comments
{\n# why\n}|2: JSON has no comments
{"a": [1,\n]}|2: not valid JSON; is there a comma
{"a": yes}|1: not valid JSON
\xff\xfe{\0}\0|1: this is UTF-16
\xfe\xff\0{\0}|1: this is UTF-16
\n[]|2: an object is expected here
EOF
    printf '[%.0s' {1..300} >policy.json
    expect_status 2 mcpsift effects --policy policy.json /dev/null
    expect_text 'nested too deeply' err
    expect_status 2 mcpsift effects --policy /dev/zero /dev/null
    expect_text 'larger than the limit' err
    expect_status 2 mcpsift effects --policy . /dev/null
    expect_text 'Is a directory' err
}

run_tests
