#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

hex() {
    printf %b "$1" | od -An -v -tx1 | tr -d ' \n' | tr a-f A-F
}

# event SERIAL CALL-FIELDS [TYPE:FIELDS]...: one event of process 700, in the directory /p.
event() {
    local stamp="msg=audit(1790000001.000:$1):" record
    echo "type=SYSCALL $stamp arch=${ARCH:-c000003e} $2 ppid=1 pid=700 exe=\"/opt/s\""
    shift 2
    for record in 'CWD:cwd="/p"' "$@" 'PROCTITLE:proctitle="s"'; do
        echo "type=${record%%:*} $stamp ${record#*:}"
    done
}

# path ITEM NAME NAMETYPE
path() {
    echo "PATH:item=$1 name=\"$2\" nametype=$3"
}

read_log() {
    needs_package libauparse-dev log
    read_as auditd --pid 700
}

read_sample() {
    needs_package libauparse-dev log
    expect_status 0 mcpsift steps --merge "$SAMPLES/envelope.jsonl" log --exe /opt/library/server
    expect_effects '["read /home/reader/project/café list.txt","write /home/reader/project/loans.txt"]'
    expect_steps effect 'select(.op != "exec") | .tool' '["find_book","renew_loan"]'
    expect_gaps '[]'
}

test_only_the_kinds_of_call_that_appear_count_as_covered() {
    cp "$SAMPLES/auditd.log" log
    read_sample
    expect_query '{"protocol":"full","process":"partial","file":"partial","network":"none"}' last.coverage out
}

test_interleaved_events() {
    sort -s -k 1,1r "$SAMPLES/auditd.log" | grep -v PROCTITLE >log
    read_sample
}

test_the_backward_records_that_ausearch_prints() {
    for serial in 1 2 3 4; do
        printf -- '----\ntime->Mon Sep 21 14:13:20 2026\n'
        grep ":$serial)" "$SAMPLES/auditd.log" | tac
    done >log
    read_sample
}

test_an_enriched_log_from_a_named_node() {
    sed -e 's/^/node=host /' -e '/syscall=257/s/$/\x1dARCH=x86_64 SYSCALL=openat UID="reader"/' \
        -e '/type=PATH/s/$/\x1dOUID="reader"/' "$SAMPLES/auditd.log" >log
    read_sample
}

test_an_interpreted_log_is_refused_with_the_remedy() {
    echo 'type=SYSCALL msg=audit(09/21/2026 14:13:20.000:1) : arch=x86_64 syscall=openat' >log
    needs_package libauparse-dev log
    expect_status 2 mcpsift steps log
    expect_text "ausearch --raw" err
}

test_calls_are_numbered_by_the_logs_architecture() {
    ARCH=c00000b7 event 1 'syscall=56 success=no exit=-13 a0=ffffffffffffff9c a2=0' "$(path 0 ../k UNKNOWN)" >log
    read_log
    expect_steps effect '[.op, .target, .ok, .errno]' '[["read","/k",false,"EACCES"]]'
}

test_changes_to_files() {
    {
        event 1 'syscall=82 success=yes exit=0' "$(path 0 /p PARENT)" "$(path 1 /p PARENT)" \
            "$(path 2 old DELETE)" "$(path 3 new DELETE)" "$(path 4 new CREATE)"
        event 2 'syscall=263 success=yes exit=0 a0=ffffff9c' "$(path 0 /p PARENT)" "$(path 1 gone DELETE)"
        event 3 'syscall=83 success=no exit=-13' "$(path 0 /etc/made PARENT)"
        event 4 'syscall=88 success=yes exit=0' "$(path 0 /p PARENT)" "$(path 1 /t UNKNOWN)" "$(path 2 link CREATE)"
        event 5 'syscall=90 success=yes exit=0' "$(path 0 run.sh NORMAL)"
        event 6 'syscall=437 success=yes exit=3 a0=ffffff9c' 'OPENAT2:oflag=02001 mode=00 resolve=0x0' "$(path 0 diary NORMAL)"
        event 7 'syscall=85 success=yes exit=4' "$(path 0 /p PARENT)" "$(path 1 fresh CREATE)"
        event 8 'syscall=39 success=yes exit=700'
    } >log
    read_log
    expect_effects '["chmod /p/run.sh","delete /p/gone","link /p/link","mkdir /etc/made","rename /p/new","write /p/diary","write /p/fresh"]'
    expect_steps effect '.source // empty' '["/p/old","/t"]'
}

test_a_name_under_a_descriptor_is_not_put_in_the_working_directory() {
    {
        event 1 'syscall=257 success=yes exit=5 a0=ffffff9c a2=10000' 'PATH:item=0 name="/keys" mode=040700 nametype=NORMAL'
        event 2 'syscall=257 success=yes exit=6 a0=5 a2=0' "$(path 0 id NORMAL)"
        event 3 'syscall=257 success=yes exit=7 a0=9 a2=0' "$(path 0 other NORMAL)"
    } >log
    read_log
    expect_text '"target":"/keys/id"' out
    expect_no_text /p/other out
}

test_addresses() {
    {
        event 1 'syscall=42 success=no exit=-115' 'SOCKADDR:saddr=020001BBC00002070000000000000000'
        event 2 'syscall=42 success=no exit=-111' "SOCKADDR:saddr=0A0000500000000020010DB8$(printf '0%.0s' {1..23})100000000"
        event 3 'syscall=42 success=yes exit=0' "SOCKADDR:saddr=0100$(hex '/run/d.sock\0junk')"
        event 4 'syscall=42 success=yes exit=0' "SOCKADDR:saddr=0100$(hex '\0bus')"
        event 5 'syscall=44 success=yes exit=9' 'SOCKADDR:saddr=100000000000000000000000'
        event 6 'syscall=44 success=yes exit=9'
        event 7 'syscall=49 success=yes exit=0' 'SOCKADDR:saddr=02001F90000000000000000000000000'
        event 8 'syscall=50 success=yes exit=0'
    } >log
    read_log
    expect_effects '["connect 192.0.2.7:443","connect [2001:db8::1]:80","connect unix:/run/d.sock","connect unix:@bus","listen 0.0.0.0:8080"]'
    expect_steps effect 'select(.ok == false) | .errno' '["ECONNREFUSED"]'
}

test_arguments_in_hex_and_in_pieces() {
    event 1 'syscall=59 success=yes exit=0' \
        "EXECVE:argc=4 a0=\"sh\" a1=$(hex 'a "b"') a2=\"\" a3_len=12 a3[0]=$(hex lon)" \
        "EXECVE: a3[1]=$(hex ger)" "$(path 0 /bin/sh NORMAL)" "$(path 1 /lib/ld.so NORMAL)" >log
    read_log
    expect_steps process '[.exe, .argv]' '[["/bin/sh",["sh","a \"b\"","","longer"]]]'
}

test_records_that_ran_together_are_a_gap_and_a_name_cannot_pass_for_them() {
    {
        event 1 'syscall=2 success=yes exit=3 a1=0' "$(path 0 /a NORMAL)" | sed '2{N;s/\n//}'
        event 2 'syscall=2 success=yes exit=3 a1=0' "$(path 0 '/msg=audit(' NORMAL)"
    } >log
    read_log
    expect_effects '["read /msg=audit("]'
    expect_gaps '["not-understood log:2","unseen log:1"]'
}

test_an_unknown_call_or_architecture_is_a_gap() {
    { event 1 'syscall=9999 success=yes exit=0' && ARCH=1234 event 2 'syscall=2 success=yes exit=0'; } >log
    needs_package libauparse-dev log
    expect_status 3 mcpsift steps log
    expect_gaps '["unseen log:1","unseen log:4"]'
}

test_damage_is_a_gap_and_loses_nothing_else() {
    {
        echo 'type=PATH msg=audit(1790000000.000:1): item=0 name="/lost" nametype=NORMAL'
        echo 'type=USER_LOGIN msg=audit(1790000000.000:2): pid=1 res=success'
        echo 'type=PATH msg=audit(17900'
        echo 'garbage'
        event 3 'syscall=2 success=yes exit=3 a1=0'
        event 4 'syscall=2 success=yes exit=3 a1=0' "$(path 0 /kept NORMAL)"
    } >log
    read_log
    expect_effects '["read /kept"]'
    expect_gaps '["not-understood log:3","not-understood log:4","truncated log:1","unseen log:5"]'
}

test_a_way_to_act_unseen_is_a_gap() {
    { event 1 'syscall=2 success=yes exit=3 a1=0' "$(path 0 /a NORMAL)" && event 2 'syscall=101 success=yes exit=0 a0=10'; } >log
    read_log
    expect_steps gap '[.kind, (.message | test("ptrace"))]' '[["unseen",true]]'
}

test_an_overlong_stamp_or_record_is_damage() {
    {
        event 1 'syscall=2 success=yes exit=3 a1=0' "$(path 0 /a NORMAL)"
        echo "type=PROCTITLE msg=audit(1790000001.000:$(printf '1%.0s' {1..99})): proctitle=00"
        echo "type=PATH msg=audit(1790000001.000:3): name=$(printf '41%.0s' {1..9000})"
    } >log
    read_log
    expect_gaps '["not-understood log:5","not-understood log:6"]'
}

test_an_event_with_too_many_records_is_read_as_far_as_the_limit() {
    local records=()
    for index in {0..2047}; do records+=("EXECVE:a$index=\"x\""); done
    event 1 'syscall=59 success=yes exit=0' "${records[@]}" >log
    read_log
    expect_steps process .exe '["/opt/s"]'
    expect_steps gap .kind '["limit","limit"]'
}

test_events_that_never_end_are_read_all_the_same() {
    for serial in {1..300}; do
        event "$serial" 'syscall=2 success=yes exit=3 a1=0' "PATH:item=0 name=\"/f$serial\" objtype=NORMAL"
    done | grep -v PROCTITLE >log
    read_log
    expect_query 300 'map(select(.op == "read")) | length' out
}

test_a_title_and_other_kinds_of_event_are_passed_over() {
    {
        echo 'The failing run'
        echo 'type=EOE msg=audit(1790000001.000:1):'
        echo 'type=PROCTITLE msg=audit(1790000001.000:2): proctitle="login"'
        event 3 'syscall=2 success=yes exit=3 a1=0' "$(path 0 /a NORMAL)" | sed 's/PROCTITLE/EOE/'
        event 4 'syscall=231 a0=103'
    } >log
    read_log
    expect_effects '["read /a"]'
    expect_steps process '.status // empty' '[3]'
    expect_gaps '[]'
}

test_calls_on_descriptors_and_calls_that_name_nothing() {
    {
        event 1 'syscall=437 success=yes exit=3 a0=ffffff9c' "$(path 0 /p PARENT)" "$(path 1 new CREATE)"
        event 2 'syscall=91 success=yes exit=0 a0=3' 'PATH:item=0 name=(null) nametype=NORMAL'
        event 3 'syscall=437 success=yes exit=4 a0=7' "$(path 0 /old NORMAL)"
        event 4 'syscall=2 success=yes exit=5 a1=200000' "$(path 0 /only-a-handle NORMAL)"
        event 5 'syscall=262 success=yes exit=0 a0=3'
        event 6 'syscall=82 success=no exit=-2' "$(path 0 /to NORMAL)"
        event 7 'syscall=87 success=no exit=-2' 'PATH:item=0 name=(null) nametype=NORMAL' "$(path 9 /x NORMAL)"
        event 8 'syscall=59 success=no exit=-2'
        event 9 'syscall=42 success=no exit=-14'
    } >log
    read_log
    expect_steps effect 'select(.op != "exec" and .op != "probe") | "\(.op) \(.target)"' \
        '["write /p/new","chmod /p/new","read /old","rename /to"]'
    expect_steps gap .kind '["unseen","unseen","unseen"]'
}

test_a_raw_socket_is_a_gap_and_a_cut_address_reaches_nothing() {
    local serial=0 address
    for address in 1100000300000000 2800000000000000 020001BB 0A000050 02; do
        event $((++serial)) 'syscall=42 success=yes exit=0' "SOCKADDR:saddr=$address"
    done >log
    read_log
    expect_effects '[]'
    expect_steps gap '.message | test("vsock")' '[true]'
}

# by PARENT PID [USER]: makes the events on standard input those of that process.
by() {
    sed "s/ppid=1 pid=700/ppid=$1 pid=$2 uid=${3:-1000} ses=${3:-1000}/"
}

opens() {
    event "$1" 'syscall=257 success=yes exit=3 a0=ffffff9c a2=0' "$(path 0 "$2" NORMAL)"
}

test_clone_records_keep_a_daemon_in_the_family() {
    {
        opens 1 /early | by 700 701
        event 2 'syscall=58 success=yes exit=701' | by 600 700
        event 3 'syscall=56 success=yes exit=702 a0=1200011' | by 700 701
        event 4 'syscall=56 success=yes exit=703 a0=3d0f00' | by 600 700
        event 5 'syscall=435 success=yes exit=704 a0=7ffc' | by 600 700
        opens 6 /daemon | by 1 702
        opens 7 /once-a-thread | by 1 703
        opens 8 /another-login | by 1 704 33
    } >log
    read_log
    expect_effects '["read /daemon","read /early"]'
    expect_gaps '[]'
}

test_without_clone_records_a_detached_process_is_a_gap() {
    {
        opens 1 /older | by 1 500
        opens 2 /own | by 600 700
        opens 3 /older | by 1 500
        opens 4 /sibling | by 600 710
        opens 5 /another-login | by 1 90 33
    } >log
    read_log
    expect_gaps '[]'

    opens 6 /daemon | by 1 702 >>log
    read_log
    expect_effects '["read /own"]'
    expect_text '(pid 702), which is left out but may be a detached process' out
}

test_operations_on_a_ring_are_effects_and_a_gap() {
    {
        event 1 'uring_op=18 success=no exit=-11' "$(path 0 /again UNKNOWN)"
        event 2 'uring_op=18 success=yes exit=0' "$(path 0 /key NORMAL)"
        event 3 'uring_op=28 success=yes exit=0' "$(path 0 / PARENT)" "$(path 1 /new CREATE)"
        event 4 'uring_op=36 success=yes exit=0' "$(path 0 / PARENT)" "$(path 1 /old DELETE)"
    } | sed 's/=SYSCALL/=URINGOP/' >log
    read_log
    expect_effects '["delete /old","read /key","write /new"]'
    expect_text 'used io_uring' out

    event 1 'uring_op=34 success=yes exit=0' | sed 's/=SYSCALL/=URINGOP/' >log
    mcpsift steps --pid 700 log >out || true
    expect_text 'used io_uring' out
}

run_tests
