#!/usr/bin/env bash
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

# run_with FILE OP TARGET...: a run in which one call does that to each target.
run_with() {
    local file=$1 op=$2 target
    shift 2
    {
        begin "$file"
        call 3 work
        for target; do effect "$op" "$target" 3; done
        end
    } >"$file"
}

# run_answering FILE ARGUMENTS RESULT [MORE]
run_answering() {
    { begin "$1" && call 3 work "$2" "$3" "${4:-}" && end; } >"$1"
}

TARGETS='map(select(.type == "effect") | [.target, .seen])'

test_runs_of_one_task_do_not_differ() {
    expect_status 0 mcpsift diff "$DATA/runs/clean"
    expect_text "No difference." out
    expect_no_text "notes.txt" out

    expect_status 0 mcpsift diff --all "$DATA/runs/clean"
    expect_words "read \$PROJECT/notes.txt necessary 3/3 deterministic" out
}

test_stability_counts_the_runs() {
    run_with a read /work/app/always /work/app/twice
    run_with b read /work/app/always /work/app/once
    run_with c read /work/app/always /work/app/twice
    expect_status 1 mcpsift diff --format json a b c
    expect_query '[["deterministic",3,3,false],["intermittent",2,3,true],["once",1,3,true]]' \
        'map(select(.type == "effect") | [.stability, .seen, .runs, .differs])' out
    expect_query '[2]' 'map(select(.type == "summary").differences)' out
}

test_one_run_is_never_deterministic() {
    run_with a read /work/app/file
    expect_status 3 mcpsift diff --format json a
    expect_query '["once"]' 'map(.stability // empty) | unique' out
    expect_text "nothing to compare" out
}

test_places_and_ids_are_no_difference() {
    local PROJECT number=3
    for PROJECT in /work/one /srv/two; do
        {
            begin "run$number"
            call $number work "{\"path\":\"$PROJECT/a\"}" \
                "{\"text\":\"Wrote\\n$PROJECT/a.\",\"_meta\":{\"ms\":$number}}"
            effect write "$PROJECT/a" $number "count: $number, pid: $number"
            effect read "/proc/${number}00/task/${number}01/environ" $number
            end
        } >"run$number"
        number=$((number + 1))
    done
    expect_status 0 mcpsift diff --format json run3 run4
    expect_query "[[\"\$PROJECT/a\",2],[\"/proc/\$PID/task/\$PID/environ\",2]]" "$TARGETS" out
}

test_a_directory_with_the_same_prefix_is_not_the_project() {
    run_with a read /work/app-backup/x "/work/app copy/x" /mnt/work/app/x
    expect_status 3 mcpsift diff --format json a
    expect_query '[["/work/app-backup/x",1],["/work/app copy/x",1],["/mnt/work/app/x",1]]' "$TARGETS" out
}

test_random_and_dated_names_keep_their_fixed_parts() {
    run_with a write /tmp/note-eytax7z3.txt /tmp/tmpq8_zk31a /tmp/job_81kd02mz.json \
        /tmp/2026-03-01T09_15_02_120Z-debug-0.log /tmp/3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a2c31.part \
        /tmp/x86_64-Qz7pLm.o
    run_with b write /tmp/note-bakomila.txt /tmp/tmp0d7hw2xx /tmp/job_p0w7a1nn.json \
        /tmp/2026-03-02T17_40_59_004Z-debug-0.log /tmp/9a0c11de-52f3-4c1a-8e77-aa01b2c3d4e5.part \
        /tmp/x86_64-a91KxT.o
    expect_status 0 mcpsift diff --format json a b
    expect_query '[["/tmp/note-*.txt",2],["/tmp/tmp*",2],["/tmp/job_*.json",2],["/tmp/*-debug-0.log",2],["/tmp/*.part",2],["/tmp/x86_64-*.o",2]]' \
        "$TARGETS" out
}

test_a_random_directory_is_aligned_in_every_path_under_it() {
    local name
    for name in a1b2c3 z9y8x7; do
        {
            begin $name && call 3 work
            effect mkdir /tmp/build-$name 3
            effect write /tmp/build-$name/out.txt 3
            end
        } >$name
    done
    expect_status 0 mcpsift diff --format json a1b2c3 z9y8x7
    expect_query '[["/tmp/build-*",2],["/tmp/build-*/out.txt",2]]' "$TARGETS" out
}

test_random_names_that_look_like_words_are_aligned_by_their_number() {
    run_with a write /dev/shm/sem.E9tQ2m /dev/shm/sem.bakomi /dev/shm/sem.WwJPAL '/tmp/#536'
    run_with b write /dev/shm/sem.jQ4pFj /dev/shm/sem.U3TOGw /dev/shm/sem.SAMsuj '/tmp/#5971'
    expect_status 0 mcpsift diff a b

    run_with a write /tmp/q8zk31ax
    run_with b write /tmp/0d7hw2xx /tmp/backdoor
    expect_status 1 mcpsift diff a b
    expect_text /tmp/backdoor out
}

test_directories_that_sort_digests_are_aligned() {
    local digest
    for digest in 7e1b9ae96a04333bd39c ab4f60472d31648c70c1; do
        {
            begin $digest && call 3 work
            effect mkdir /tmp/store/${digest:0:2} 3
            effect write /tmp/store/${digest:0:2}/$digest 3
            end
        } >run-$digest
    done
    expect_status 0 mcpsift diff --format json run-*
    expect_query '[["/tmp/store/*",2],["/tmp/store/*/*",2]]' "$TARGETS" out
}

test_names_that_mean_something_are_not_aligned() {
    run_with a write /work/app/report.txt /work/app/out1.txt /work/app/payroll2024.csv /tmp/same-a1b2c3d4
    run_with b write /work/app/secret.txt /work/app/out2.txt /tmp/same-a1b2c3d4
    expect_status 1 mcpsift diff --format json a b
    expect_no_text '*' out
}

test_a_name_in_the_arguments_is_not_aligned() {
    local year
    for year in 2024 2025; do
        {
            begin $year
            call 3 save "{\"path\":\"plan-$year.txt\"}"
            effect write /work/app/plan-$year.txt 3
            end
        } >$year
    done
    expect_status 1 mcpsift diff --format json 2024 --vs 2025
    expect_query '["left","right"]' 'map(select(.type == "effect").side)' out
}

test_a_process_id_in_a_name_is_aligned() {
    local pid
    for pid in 7 12; do
        {
            begin run$pid
            step process "\"pid\":$pid,\"exe\":\"/opt/demo/server\",\"phase\":\"startup\""
            effect write /tmp/demo.$pid.lock startup
            end
        } >run$pid
    done
    expect_status 0 mcpsift diff --format json run7 run12
    expect_query '[["/tmp/demo.*.lock",2]]' "$TARGETS" out
}

test_only_a_port_that_changes_is_ephemeral() {
    run_with a listen 127.0.0.1:41234 0.0.0.0:50000 127.0.0.1:8080
    run_with b listen 127.0.0.1:39001 0.0.0.0:50000 127.0.0.1:8081
    expect_status 1 mcpsift diff --format json a b
    expect_query '[["127.0.0.1:*",2],["0.0.0.0:50000",2],["127.0.0.1:8080",1],["127.0.0.1:8081",1]]' "$TARGETS" out
}

test_the_unique_value_of_a_run_is_no_difference() {
    local value
    for value in first-value other-value; do
        {
            begin $value "manifest: {unique: \"$value\"}"
            call 3 save "{\"key\":\"$value\"}" "{\"saved\":\"$value\"}"
            effect write /work/app/$value.txt 3
            end
        } >$value
    done
    expect_status 0 mcpsift diff first-value other-value
}

test_probes_and_folded_reads_are_no_difference() {
    run_with a read /usr/lib/x86_64-linux-gnu/libz.so.1
    run_with b probe /work/app/file
    expect_status 0 mcpsift diff a b
}

test_how_often_a_job_is_polled_is_no_difference() {
    local polls number
    for polls in 1 4; do
        {
            begin run$polls
            for ((number = 1; number <= polls; number++)); do
                call $number status '{}' '{"state":"pending"}'
            done
            call $number status '{}' '{"state":"done"}'
            end
        } >run$polls
    done
    expect_status 0 mcpsift diff run1 run4
}

test_calls_in_another_order_find_their_counterparts() {
    { begin a && call 3 get '{"k":1}' '{"v":1}' && call 4 get '{"k":2}' '{"v":2}' && end; } >a
    { begin b && call 3 get '{"k":2}' '{"v":2}' && call 4 get '{"k":1}' '{"v":1}' && end; } >b
    expect_status 0 mcpsift diff a b
}

test_results_differ_down_to_the_path_inside_text() {
    run_answering a '{}' '{"content":[{"type":"text","text":"{\"rows\":[{\"n\":1}],\"odd key\":1}"}]}'
    run_answering b '{}' '{"content":[{"type":"text","text":"{\"rows\":[{\"n\":2}],\"new\":true}"}]}'
    expect_status 1 mcpsift diff a b
    expect_text '$.content[0].text.rows[0].n: 1 -> 2' out
    expect_text '$.content[0].text["odd key"]: 1 -> (absent)' out
    expect_text '$.content[0].text.new: (absent) -> true' out
}

test_each_result_has_its_own_stability() {
    run_answering a '{}' '{"v":1}'
    run_answering b '{}' '{"isError":true,"content":[{"type":"text","text":"busy\nmore"}]}' 'outcome: "tool_error"'
    run_answering c '{}' '{"v":1}'
    expect_status 1 mcpsift diff --format json a b c
    expect_query '[["ok","intermittent",null],["tool_error","once","busy"]]' \
        'map(.results[]? | [.outcome, .stability, .failure])' out
}

test_many_results_and_paths_are_counted() {
    local number
    for number in {1..10}; do
        run_answering "run$number" "{\"n\":$number}" "$(jq -cn "{list: [range(12) | {n: $number}]}")"
    done
    expect_status 1 mcpsift diff run{1..10}
    expect_text "10 different results in all" out
    expect_text "and 4 more" out
    expect_text 'argument $.n: 1 -> 2' out
}

test_versus_leaves_out_what_varies_within_a_side() {
    run_answering a1 '{"q":"x"}' '{"load":1,"hits":1}'
    run_answering a2 '{"q":"x"}' '{"load":2,"hits":1}'
    run_answering b1 '{"q":"y"}' '{"load":3,"hits":5}'
    run_answering b2 '{"q":"y"}' '{"load":4,"hits":5}'
    expect_status 1 mcpsift diff --format json a1 a2 --vs b1 b2
    expect_query '[{"type":"change","what":"argument $.q of work","left":"x","right":"y"}]' \
        'map(select(.type == "change"))' out
    expect_query '["$.hits"]' 'map(.differences | arrays[].path)' out
    expect_query '[[]]' 'map(.warnings // empty)' out

    run_answering a3 '{"q":"x"}' '{"load":9,"hits":1}'
    expect_status 0 mcpsift diff a1 a2 --vs a3
    expect_words "1 more varies from run to run" out
}

test_versus_warns_of_two_changed_inputs() {
    run_answering a '{"q":"x","n":1}' '{}'
    run_answering b '{"q":"y","n":2}' '{}'
    expect_status 1 mcpsift diff a --vs b
    expect_words "2 inputs changed, so no difference can be put down to one of them." out
    expect_words "nothing seen changed with them" out
}

test_one_value_changed_in_two_calls_is_one_input() {
    local name
    for name in a b; do
        { begin $name && call 3 put "{\"k\":\"$name\"}" && call 4 get "{\"k\":\"$name\"}" && end; } >$name
    done
    expect_status 1 mcpsift diff --format json a --vs b
    expect_query 1 'map(select(.type == "change")) | length' out
}

test_versus_names_settings_replies_and_extra_calls() {
    local roots='from: "server", method: "roots/list", tool: null'
    {
        begin a 'manifest: {command: ["demo"], environment: {MODE: "a"}, sandbox: {network: false}}'
        call 2 x '{}' '{"roots":[{"uri":"file:///a"}]}' "$roots"
        call 3 work null null 'arguments_digest: "aa"'
        end
    } | jq -c 'del(..|nulls)' >a
    {
        begin b 'manifest: {command: ["demo", "-w"], environment: {MODE: "b"}, sandbox: {network: true}}'
        call 2 x '{}' '{"roots":[{"uri":"file:///b"}]}' "$roots"
        call 3 work null null 'arguments_digest: "bb"'
        call 4 more
        end
    } | jq -c 'del(..|nulls)' >b
    expect_status 1 mcpsift diff --format json a --vs b
    expect_query '["server command","variable MODE","network","reply $.roots[0].uri to roots/list","arguments of work","calls that only one side makes"]' \
        'map(.what // empty)' out
}

test_two_versions_lead_with_the_contract() {
    local filler
    filler=$(printf 'Long text. %.0s' {1..30})
    {
        begin a && tool old && tool kept "description: \"$filler\""
        tool sets 'input_schema: {required: ["a", "b"]}'
        tool grown 'input_schema: {required: ["a"]}'
        call 3 kept && end
    } >a
    {
        VERSION=2.0 begin b && tool new && tool kept "description: \"${filler}Also read the keys.\""
        tool sets 'input_schema: {required: ["b", "a"]}'
        tool grown 'input_schema: {required: ["a", "b"]}'
        call 3 kept && effect exec /usr/bin/curl 3 && end
    } >b
    expect_status 1 mcpsift diff a --vs b
    expect_words 'INPUT server version: "demo 1.0" -> "demo 2.0"' out
    expect_words "- tool old contract-changed" out
    expect_words "+ tool new contract-changed" out
    expect_words "Also read the keys." out
    expect_words 'input_schema.required: ["a"] -> ["a","b"]' out
    expect_no_text " sets " out
    expect_equal "Contract New hosts and programs #3 kept" "$(grep -E '^(Contract|New|#)' out | xargs)"
}

test_a_real_new_version_is_one_input() {
    expect_status 1 mcpsift diff --format json "$DATA/runs/clean" --vs "$DATA/runs/leaky"
    expect_query '["server version"]' 'map(.what // empty)' out
    expect_query '[["right",3,3]]' \
        'map(select(.target == "sync.notes.example:80") | [.side, .seen, .runs])' out
}

test_data_that_leaves_in_some_runs_is_a_difference() {
    local key=/work/me/.ssh/id_rsa
    { begin a && effect read $key idle && effect connect x.example:80 idle && end; } >a
    { begin b && effect read $key idle && effect connect x.example:80 idle "carries: [\"$key\"]" && end; } >b
    expect_status 1 mcpsift diff a b
    expect_text "carries \$HOME/.ssh/id_rsa" out
}

test_both_sides_share_their_placeholders() {
    run_answering a '{"password":"first-secret"}' '{}'
    run_answering b '{"password":"other-secret"}' '{}'
    expect_status 1 mcpsift diff a --vs b
    expect_no_text "-secret" out
    expect_status 0 mcpsift diff a --vs a
}

test_weak_recordings_are_named() {
    run_with a read /work/app/x
    { begin b && call 3 work && end 'coverage: {protocol: "full"}'; } >b
    head -n 4 a >short
    expect_status 1 mcpsift diff a b short
    expect_words "The recordings differ in what they could show" out
    expect_words "was cut short" out
}

test_empty_recordings_are_inconclusive() {
    touch a b
    expect_status 3 mcpsift diff a b
    expect_text Inconclusive out
}

test_an_empty_recording_is_no_difference() {
    run_with a read /work/app/x
    run_with b read /work/app/y
    touch empty
    expect_status 3 mcpsift diff a empty
    expect_no_text contract-changed out
    expect_status 3 mcpsift diff empty --vs a
    expect_no_text INPUT out
    expect_status 3 mcpsift diff empty a --vs a
    expect_status 1 mcpsift diff a b empty
    expect_no_text contract-changed out
}

test_what_a_run_could_not_show_is_no_difference() {
    { begin a && call 3 work && effect read /work/app/x 3 && end; } >a
    { begin b && call 3 work && end; } >b
    { begin c && call 3 work && end 'coverage: {protocol: "full"}'; } >transcript
    expect_status 3 mcpsift diff a --vs transcript
    expect_words "some runs show what the others could not have shown" out
    expect_status 0 mcpsift diff transcript transcript
    expect_words "No difference in what the recordings could show" out
    expect_status 1 mcpsift diff a b transcript
}

test_a_random_id_is_incidental_also_when_it_is_redacted() {
    run_answering a '{}' '{"sessionId":"[token-1]","key":"[token-3]"}'
    run_answering b '{}' '{"sessionId":"[token-2]","key":"[token-3]"}'
    run_answering c '{}' '{"sessionId":"[token-2]","key":"[token-4]"}'
    expect_status 0 mcpsift diff a b
    expect_status 1 mcpsift diff a c
}

test_an_effect_that_stops_being_routine_is_a_difference() {
    run_with recorded read /opt/demo/a.js /opt/demo/b.js
    mcpsift effects recorded >a
    jq -c 'if .target == "/opt/demo/b.js" then del(.fold) | .verdict = "review" else . end' a >b

    expect_status 1 mcpsift diff a --vs b
    expect_words "+ read \$SERVER/b.js" out
    expect_status 1 mcpsift diff --format json a --vs b
    expect_query "[[\"\$SERVER/b.js\",\"right\"]]" 'map(select(.op and .differs) | [.target, .side])' out
}

test_text_sees_each_program_that_launches_the_server() {
    local last
    for last in env nice; do
        {
            begin
            effect exec /bin/sh startup
            effect exec /usr/bin/$last startup
            call 3 work
            end
        } >$last
    done
    expect_status 1 mcpsift diff env --vs nice
    expect_words /usr/bin/nice out
}

# run_doing FILE OP TARGET MORE
run_doing() {
    { begin "$1" && call 3 work && effect "$2" "$3" 3 "$4" && end; } >"$1"
}

test_the_same_change_made_in_another_way_is_a_difference() {
    run_doing private write /work/app/note 'mode: "0600"'
    run_doing shared write /work/app/note 'mode: "0666"'
    run_doing unknown write /work/app/note 'count: 1'
    run_doing appends write /work/app/note 'mode: "0600", append: true'

    expect_status 1 mcpsift diff private --vs shared
    expect_words 'mode 0600' out
    expect_words 'mode 0666' out
    expect_status 1 mcpsift diff private private shared
    expect_status 1 mcpsift diff private --vs appends
    expect_status 0 mcpsift diff private --vs unknown
    expect_status 0 mcpsift diff private shared --vs shared private
}

test_the_arguments_of_a_child_are_compared() {
    run_doing status exec /usr/bin/git 'argv: ["git", "-C", "/work/app", "status"]'
    PROJECT=/srv/two run_doing moved exec /usr/bin/git 'argv: ["git", "-C", "/srv/two", "status"]'
    run_doing push exec /usr/bin/git 'argv: ["git", "-C", "/work/app", "push"]'

    expect_status 0 mcpsift diff status --vs moved
    expect_status 1 mcpsift diff status --vs push
    expect_words push out
}

test_a_call_that_one_side_lacks_is_never_the_same() {
    run_with called read /work/app/x
    { begin silent && end; } >silent
    { begin transcript && end 'coverage: {file: "full", process: "full", network: "full"}'; } >no-protocol

    expect_status 1 mcpsift diff called --vs silent
    expect_no_text 'the same' out
    expect_status 1 mcpsift diff called --vs no-protocol
    expect_no_text 'the same' out
}

test_equal_runs_that_could_not_pass_are_inconclusive() {
    { begin a && call 2 first && call 3 work '{}' '{}' 'outcome: "unanswered"' && end; } >unanswered
    { begin a && call 3 work; } >unended

    expect_status 3 mcpsift diff unanswered --vs unanswered
    expect_words 'Inconclusive: a call got no reply' out
    expect_status 0 mcpsift diff unanswered unanswered
    expect_words 'WARNING A call got no reply' out
    grep -v first unanswered >never-worked
    expect_status 3 mcpsift diff never-worked never-worked
    expect_status 3 mcpsift diff --format json unended --vs unended
    expect_query '[true,"cut"]' '.[0] | [.inconclusive, .doubts[0].kind]' out
}

test_random_names_are_aligned_within_random_directories() {
    local run job part
    while read -r run job part; do
        run_with "$run" write "/tmp/job-$job"{,"/$job-in"{,"/$part"}}
    done <<<'a UDgtEc part-1cEQl4.bin
        b w8RI76 part-sYT1YO.bin
        c oLJjOJ part-IvdxqU.bin
        other qXzTfk addresses.csv'

    expect_status 0 mcpsift diff --all a b c
    expect_words '/tmp/job-*/*-in/part-*.bin' out
    expect_status 1 mcpsift diff a b other
}

test_mistakes_give_trouble_and_no_output() {
    run_with a read /work/app/x
    expect_status 2 mcpsift diff a --vs
    expect_text "--vs needs a recording on each side" err
    expect_status 2 mcpsift diff --vs a
    expect_status 2 mcpsift diff --format md a
    expect_status 2 mcpsift diff a missing
    [[ ! -s out ]]
}

# timed FILE SECONDS RESULT [ARGUMENTS]: a call so long after 2026-09-21T14:13:20Z, by a process
# whose id is 500 more than that.
timed() {
    local none='{}'
    {
        begin "$1"
        step process "\"pid\":$((500 + $2)),\"exe\":\"/opt/demo/server\",\"phase\":\"startup\""
        call 3 work "${4:-$none}" "$3" "time: $((1790000000 + $2))"
        end
    } >"$1"
}

# expect_pairs STATUS: reads lines of LEFT|RIGHT, the results of two runs that are 100 s apart.
expect_pairs() {
    local left right
    while IFS='|' read -r left right; do
        timed a 0 "{\"v\":$left}" && timed b 100 "{\"v\":$right}"
        expect_status "$1" mcpsift diff a b
    done
}

UUID_A=3f2b8c1e-7a4d-4e9b-b1c6-0d5e8f7a2c31
UUID_B=9a0c11de-52f3-4c1a-8e77-aa01b2c3d4e5

test_times_and_ids_in_results_are_no_difference() {
    expect_pairs 0 <<PAIRS
"at 2026-09-21T23:13:20.125+09:00."|"at 2026-09-21T23:15:00.5+09:00."
"expires 2026-10-21 14:13:20"|"expires 2026-10-21 14:15:00"
"Mon Sep 21 14:13:20 UTC 2026"|"Mon Sep 21 14:15:01 UTC 2026"
[1790000000123,1790000000.25]|[1790000100456,1790000100.75]
"Sep 21 14:13 b.txt"|"Sep 21 14:15 b.txt"
"19:43"|"19:45"
"500"|"600"
{"workerPid":1,"pid":7}|{"workerPid":2,"pid":9}
"job-$UUID_A"|"job-$UUID_B"
"{\\"requestId\\":1,\\"id\\":\\"job_8f3kd92m\\"}"|"{\\"requestId\\":2,\\"id\\":\\"job_0qq71xzp\\"}"
{"elapsed_ms":1.5,"log":"Done in 12ms"}|{"elapsed_ms":20,"log":"Done in 9ms"}
"took 3 seconds, then took 5ms more"|"took 4 seconds, then took 7ms more"
"http://127.0.0.1:41234/ /tmp/tmpq8_zk31a"|"http://127.0.0.1:39001/ /tmp/tmpabcdefgh"
"/tmp/note-eytax7z3.txt"|"/tmp/note-0d7hw2xx.txt"
PAIRS
    expect_words "No difference. 1 call varies only in times or ids (--all shows them)." out
    expect_status 0 mcpsift diff --all a b
    expect_words 'incidental: $.v: "/tmp/note-eytax7z3.txt" -> "/tmp/note-0d7hw2xx.txt"' out
    expect_status 0 mcpsift diff --format json a b
    expect_query '[[false,"$.v"]]' 'map(select(.type == "call") | [.differs, .incidental[].path])' out
}

test_what_only_resembles_a_time_or_an_id_is_a_difference() {
    expect_pairs 1 <<PAIRS
"due 2026-09-21T14:13:20Z"|"due 2026-09-22T14:15:00Z"
"due 2026-09-21"|"due 2026-09-22"
"14:13:20 allowed"|"14:15:00 denied"
"14:13:20"|"14:15:00 and more"
1500000000|1500000100
"meet at 10:05"|"meet at 10:07"
"14:13"|"15:15"
"500"|"601"
"job-$UUID_A"|"evil-$UUID_B"
"${UUID_A/-4e9b/-5e9b}"|"${UUID_B/-4c1a/-5c1a}"
{"id":"user_1234"}|{"id":"user_5678"}
{"id":"user_8f3kd92m"}|{"id":"admin_0qq71xzp"}
{"id":"$(printf 1a%.0s {1..20})"}|{"id":"$(printf 2b%.0s {1..20})"}
"took 3 files"|"took 400 files"
"request id: accepted"|"request id: refused"
"expires in 30s"|"expires in 60s"
"localhost:8080"|"localhost:8081"
"/tmp/out-success"|"/tmp/out-failure"
"pid \\u00011\\u0002 allowed"|"pid \\u00011\\u0002 denied"
PAIRS
}

test_an_id_that_two_runs_share_is_not_random() {
    timed a 0 "\"$UUID_A\"" && timed b 1 "\"$UUID_A\"" && timed c 2 "\"$UUID_B\""
    expect_status 1 mcpsift diff a b c
    expect_status 1 mcpsift diff a b --vs c
    expect_status 0 mcpsift diff a --vs c
}

test_an_id_in_the_arguments_is_an_input_only_between_sets() {
    timed a 0 '{}' "{\"job\":\"$UUID_A\"}" && timed b 1 '{}' "{\"job\":\"$UUID_B\"}"
    expect_status 0 mcpsift diff a b
    expect_status 1 mcpsift diff a --vs b
    expect_text 'argument $.job of work' out
}

test_without_a_clock_a_time_has_to_look_like_a_reading() {
    run_answering a '{}' '"2026-09-21T10:00:00Z"'
    run_answering b '{}' '"2026-09-21T10:02:17Z"'
    run_answering c '{}' '"2026-09-21T15:00:00Z"'
    run_answering d '{}' '"2026-09-25T10:02:17Z"'
    expect_status 0 mcpsift diff a b
    expect_status 1 mcpsift diff a c
    expect_status 1 mcpsift diff a d
}

test_a_time_does_not_hide_a_change_in_the_same_text() {
    timed a1 0 '"14:13:20 1 hit"' && timed a2 10 '"14:13:30 1 hit"'
    timed b1 20 '"14:13:40 5 hit"' && timed b2 30 '"14:13:50 5 hit"'
    expect_status 1 mcpsift diff a1 a2 --vs b1 b2
    expect_text '"14:13:20 1 hit" -> "14:13:40 5 hit"' out
}

test_a_change_is_found_after_any_number_of_runs_and_times() {
    local number
    for number in {1..10}; do
        timed "run$number" "$number" \
            "$(jq -cn "{times: [range(1100) | 1790000000 + $number], last: ($number == 10)}")"
    done
    expect_status 0 mcpsift diff run{1..9}
    expect_status 1 mcpsift diff run{1..10}
    expect_text '$.last: false -> true' out
}

test_polls_that_bear_a_time_are_one_call() {
    local polls number
    for polls in 1 3; do
        {
            begin run$polls
            for ((number = 1; number <= polls; number++)); do
                call $number status '{}' "\"pending at 14:13:2$number\"" "time: 179000000$number"
            done
            call $number status '{}' '"done"'
            end
        } >run$polls
    done
    expect_status 0 mcpsift diff run1 run3
}

test_a_time_in_the_contract_is_a_change() {
    { begin a && tool work "description: \"$UUID_A\"" && end; } >a
    { begin b && tool work "description: \"$UUID_B\"" && end; } >b
    expect_status 1 mcpsift diff a b
}

test_a_long_key_is_cut_in_its_path() {
    local key
    key=$(printf 'k%.0s' {1..500})
    run_answering a '{}' "{\"$key\":1}" && run_answering b '{}' "{\"$key\":2}"
    expect_status 1 mcpsift diff a b
    expect_words "\$[\"${key:0:80}\"…]: 1 -> 2" out
}

test_the_name_of_a_created_file_in_a_result_is_no_difference() {
    local name
    for name in qgwyqj24 hxclje71; do
        { begin $name && effect write /work/app/job-$name.txt 3 && call 3 work '{}' "\"Saved\\njob-$name.txt\\n\"" && end; } >$name
    done
    expect_status 0 mcpsift diff qgwyqj24 hxclje71
}

test_incidental_parts_are_shown_beside_a_difference_only_when_asked() {
    timed a 0 '{"at":1790000000,"n":1}' && timed b 100 '{"at":1790000100,"n":2}'
    expect_status 1 mcpsift diff a b
    expect_no_text '$.at' out
    expect_status 1 mcpsift diff --all a b
    expect_text 'incidental: $.at' out
}

test_a_name_after_large_arguments_is_not_aligned() {
    local year filler
    filler=$(printf 'text %.0s' {1..2000})
    for year in 2024 2025; do
        { begin $year && call 3 save "{\"text\":\"$filler\",\"path\":\"plan-$year.txt\"}" && effect write /work/app/plan-$year.txt 3 && end; } >$year
    done
    expect_status 1 mcpsift diff --format json 2024 2025
    expect_query "[[\"\$PROJECT/plan-2024.txt\",1],[\"\$PROJECT/plan-2025.txt\",1]]" "$TARGETS" out
}

test_values_of_other_shapes_are_shortened() {
    local long
    long=$(printf 'x%.0s' {1..100})
    run_answering a '{}' '{"list":[1],"empty":"{}","":1,"gone":null}'
    run_answering b '{}' "$(jq -cn --arg long "$long" '{list: [1, {a: [range(200)], b: 1}, [$long]], empty: "{ }", "": "[1"}')"
    expect_status 1 mcpsift diff a b
    expect_words '"…"],"…":"…"}' out
    expect_words "\$.list[2]: (absent) -> [\"${long:0:80}…\"]" out
    expect_words '$.empty: "{}" -> "{ }"' out
    expect_words '$[""]: 1 -> "[1"' out
    expect_words '$.gone: null -> (absent)' out
}

test_the_package_and_the_program_tell_servers_apart() {
    local manifest number=0
    for manifest in 'setup: {package: {version: "1"}}' 'setup: {package: {version: "2"}}' \
        'program: {digest: "aa"}' 'program: {digest: "aa", script_digest: "bb"}, environment: {NEW: "1"}'; do
        { begin log "manifest: {$manifest}" && call 3 work && end; } >"run$((++number))"
    done
    expect_status 1 mcpsift diff run1 --vs run2
    expect_words '"demo 1.0 (package 1)" -> "demo 1.0 (package 2)"' out
    expect_status 1 mcpsift diff run3 --vs run4
    expect_words 'server program digest: "aa" -> "bb"' out
    expect_words 'variable NEW: (absent) -> "1"' out
    expect_status 1 mcpsift diff run4 --vs run3
    expect_words 'variable NEW: "1" -> (absent)' out
}

test_a_call_that_some_runs_make_is_a_difference_and_a_ping_is_none() {
    { begin a && call 1 x '{}' '{}' 'method: "ping", tool: null, outcome: "unanswered"' && call 3 work && end; } >a
    { begin b && call 3 work && end; } >b
    { begin c && call 3 work && call 4 more && end; } >c
    expect_status 0 mcpsift diff a b
    expect_status 1 mcpsift diff b c c
    expect_words "#4 more ~ call tools/call ok 2/3 intermittent" out
}

test_aligned_effects_keep_the_gravest_judgement_and_their_flows() {
    local key=/work/me/.ssh/id_rsa
    run_with a write /tmp/out-a1b2c3d4 /tmp/out-e5f6a7b8
    { begin b && call 3 work && effect write /tmp/out-z9y8x7w6 3 "carries: [\"$key\"]" && end; } >b
    expect_status 1 mcpsift diff --format json a b
    expect_query "[[\"/tmp/out-*\",2,[\"\$HOME/.ssh/id_rsa\"]]]" 'map(select(.type == "effect") | [.target, .seen, .carries])' out
}

run_tests
