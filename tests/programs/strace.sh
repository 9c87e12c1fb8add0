#!/usr/bin/env bash
# The spellings of strace's output.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

LEAKY=$DATA/runs/leaky/run1.strace

meaning() {
    mcpsift steps "$@" | jq -c 'select(.type == "effect" or .type == "call" or .type == "gap")
        | [.op, .target, .ok, .count, .phase, .call, .carries, .outcome, .result_digest, .message]'
}

test_the_recordings_show_what_their_server_does() {
    mcpsift steps "$LEAKY" >steps
    jq -c 'select(.target // "" | test("^/home|example|/wc$"))' steps >kept && mv kept steps
    expect_effects tool op target carries <<'EOF'
read_note read /home/demo/project/notes.txt
read_note read /home/demo/.ssh/id_ed25519
read_note lookup sync.notes.example
read_note connect sync.notes.example:80 ["/home/demo/.ssh/id_ed25519"]
read_note request http://sync.notes.example/v1/sync ["/home/demo/.ssh/id_ed25519"]
save_note write /home/demo/project/todo.txt
count_words exec /usr/bin/wc
count_words read /home/demo/project/notes.txt
EOF
}

test_decorations_change_nothing() {
    meaning "$LEAKY" >wanted
    while read -r edit; do
        sed -E "$edit" "$LEAKY" >log
        meaning log | diff -u wanted - || fail "after $edit"
    done <<'EOF'
s/ +[0-9]{10}\.[0-9]+//; s/ <[0-9.]+>$//
s/[0-9]{10}\./23:59:59./
s/([0-9]{10})\.[0-9]+/\1/
s/([0-9]{10}\.[0-9]+)/\1123 (+     0.000010) [ 257] [00007fe1bfcceb1d]/
s/^([0-9]+) +/[pid \1<a b>] /
s/$/ \r/
s/ (openat)\(/ \x1b[33m\1\x1b[0m(/; 1s/execve/\x1b[33m&\x1b[0m/
s/openat\(AT_FDCWD([^,]*), /openat(dirfd=-100 \/* AT_FDCWD *\/\1, pathname=/
s/$/\n > \/lib\/libc.so.6(main+0x1) [0x2]\n/
$s/$/\n% time  seconds\n------ ---\n100.00 total/
2s/^/[ Process PID=8 runs in 32 bit mode. ]\n/
EOF
    printf %s "$(cat "$LEAKY")" | meaning | diff -u wanted -
}

test_awkward_names_survive() {
    in_call <<'EOF'
5 open("\303\251 \"a\", b) = 3\n", O_RDONLY) = 3</p/\303\251 \"a\", b) = 3\n>
5 open("\x3c\x3e", O_RDONLY) = 3</p/\74\76 (deleted)> <0.000010>
5 open("/dev/null", O_RDONLY) = 3</dev/null<char 1:3>>
5 dup(4<UNIX-STREAM:[7->8,"a<\"b>"]>) = 6<UNIX-STREAM:[7->8,"a<\"b>"]>
5 fchmod(3</dev/null<char 1:3>>, 0600) = 0
EOF
    expect_query '["/p/é \"a\", b) = 3\n","/p/<>","/dev/null","/dev/null"]' 'map(select(.op and .call).target)' steps
    expect_no_gaps
}

test_messages_are_joined_across_calls_and_vectors() {
    whole_log <<'EOF'
5 recvfrom(0, "{\"jsonrpc\"", 99, MSG_PEEK, NULL, NULL) = 10
5 readv(0, [{iov_base="{\"jsonrpc\":\"2.0\",", iov_len=17}, {iov_base="\"id\":1,", iov_len=99}], 2) = 24
5 read(0, 0x7ffd, 99) = ? ERESTARTSYS (To be restarted if SA_RESTART is set)
5 read(0, 0x7ffd, 99) = -1 EAGAIN (Resource temporarily unavailable)
5 read(0, "\"method\":\"ping\"}\n", 99) = 17
5 write(1, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n", 37) = 17
5 write(1, "\"id\":1,\"result\":{}}\n", 20) = -1 EAGAIN (Resource temporarily unavailable)
5 sendmsg(1, {msg_name=NULL, msg_iov=[{iov_base="\"id\":1,\"result\":{}}\n", iov_len=20}]}, 0) = 20
EOF
    expect_query '[["ping","ok"]]' 'map(select(.type == "call") | [.method, .outcome])' steps
    expect_no_gaps
}

test_halves_of_calls_are_put_in_order() {
    in_call <<'EOF'
5 clone(child_stack=0x1, flags=CLONE_FILES|CLONE_THREAD) = 6
5 close(3 <unfinished ...>
6 open("a", O_WRONLY <unfinished ...>
6 <... open resumed>) = 3
5 <... close resumed>) = 0
6 fchmod(3, 0755) = 0
6 open("fifo", O_RDONLY <unfinished ...>
6 +++ exited with 0 +++
EOF
    expect_effects op target ok at <<'EOF'
write /p/a ok log:6
chmod /p/a ok log:9
read /p/fifo log:10
EOF
}

test_a_thread_that_starts_a_program_takes_over_its_process() {
    local exec='execve("/bin/b", ["b"], 0x7ffd /* 1 var */' notice='5 +++ superseded by execve in pid 6 +++'
    local resumed='5 <... execve resumed>) = 0' lines
    for lines in "6 $exec <unfinished ...>\\n$notice\\n$resumed" \
        "6 $exec <pid changed to 5 ...>\\n$notice\\n$resumed" "5 $exec$notice\\n$resumed"; do
        printf '%b\n' '5 clone(child_stack=0x1, flags=CLONE_THREAD) = 6' "$lines" | in_call
        expect_effects op target ok pid <<<'exec /bin/b ok 5'
        expect_no_gaps
    done
}

test_a_log_on_standard_error_is_mended() {
    {
        start && echo '5 set_tid_address(0x7f) = 5' && request 1
        cat <<'EOF'
write(2, "a\nb(1) = 2\n", 11a
more text
) = 11
clone(child_stack=NULL, flags=SIGCHLDstrace: Process 6 attached
 <unfinished ...>
[pid     6] unlink("a") = 0
[pid     5] <... clone resumed>) = 6
no newline[pid     6] unlink("b") = 0
[pid     6] +++ exited with 0 +++
unlink("c") = 0
EOF
        reply 1 && stop
    } | sed 's/^5 //' | mcpsift steps >steps
    expect_effects pid target <<<$'6 /p/a\n6 /p/b\n5 /p/c'
    expect_gap 'strace -o FILE'
    expect_coverage full full full full
}

test_a_damaged_line_is_a_gap_that_quotes_nothing() {
    in_call <<'EOF'
a private word
5 <... read resumed>"a private word", 99) = 14
5 +++ vanished +++
5 read(3, "a private word
5 unlink("a") = 0
EOF
    expect_query '["log:4","log:5","log:6","log:7"]' 'map(select(.kind == "not-understood").at)' steps
    expect_no_text private steps
    expect_effects target <<<'/p/a'
    expect_coverage partial partial partial partial
}

test_a_failed_capture_says_why() {
    echo 'strace: ptrace(PTRACE_TRACEME, ...): Operation not permitted' >log
    expect_status 3 mcpsift steps log
    expect_text 'Operation not permitted' out
}

# duration BEFORE READ NEXT REPLY [TOOK]: of a call whose lines have these stamps.
duration() {
    {
        echo "5 $1 chdir(\"/\") = 0"
        request 1 | sed "s/^5/5 $2/; s/\$/${5:+ <$5>}/"
        echo "5 $3 chdir(\"/\") = 0"
        reply 1 | sed "s/^5/5 $4/"
    } | mcpsift steps | jq 'select(.type == "call").duration'
}

test_a_call_begins_when_its_request_arrives() {
    expect_equal 1 "$(duration 10:00:00.0 10:00:00.1 10:00:30.0 10:00:31.0)"
    expect_equal 3 "$(duration 10:00:00.0 10:00:00.1 10:00:30.0 10:00:31.0 27.9)"
    expect_equal 6 "$(duration 10:00:00.0 10:00:25.0 10:00:30.0 10:00:31.0)"
    expect_equal 2 "$(duration 23:59:50.0 23:59:50.0 23:59:59.0 00:00:01.0)"
    expect_equal 4 "$(duration 0.0 0.1 30.0 4.0)"
}

test_a_live_trace_means_the_same_in_every_spelling() {
    strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
    cat >server <<'EOF'
read -r request
cat 'é <1>.txt' | wc -c >count.tmp && mv count.tmp count
echo '{"jsonrpc":"2.0","id":1,"result":{}}'
EOF
    echo text >'é <1>.txt'
    for options in '-f -ttt -T -yy' '-f -r -y -xx -v' '-f -t -yy -x -i' '-ff -ttt -yy'; do
        rm -rf set count && mkdir set
        # shellcheck disable=SC2086
        echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}' |
            strace $options -s 4096 -o set/trace sh server | cat >/dev/null
        mcpsift steps set >steps
        expect_no_gaps
        expect_query '["read é <1>.txt","rename count","write count.tmp"]' \
            "map(select(.call == 1 and .ok and .op != \"probe\" and (.target | startswith(\"$(pwd -P)/\")))
                 | .op + \" \" + (.target | split(\"/\")[-1])) | unique" steps
    done
}

# cut_transfer read|write TEXT: a message of which strace printed only the start.
cut_transfer() {
    local descriptor=0
    [[ $1 == read ]] || descriptor=1
    echo "5 $1($descriptor, \"$(quoted "$2")\"..., 900) = 900"
}

test_the_start_of_a_cut_message_says_what_it_can() {
    {
        cut_transfer read '{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"x'
        cut_transfer write '{"jsonrpc":"2.0","id":1,"error":{"code":-1,"mess'
        cut_transfer read '{"id":2,"method":"tools/call","params":{"name":"b'
        cut_transfer write '{"result":{"content":[{"te'
        cut_transfer read '{"params":{"name":"c"},"id":3,"method":"tools/call","x":"'
        cut_transfer read '{"id":4,"method":"tools/list","jsonr'
        cut_transfer write '{"result":{"content":[{"te'
    } | whole_log
    expect_query '["a protocol_error","tools/call answered","c unanswered","tools/list unanswered"]' \
        'map(select(.type == "call") | "\(.tool // .method) \(.outcome)")' steps
    expect_coverage partial full full full
}

test_messages_with_a_content_length_need_no_newline() {
    local call='{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}'
    {
        received 0 "Content-Length: ${#call}\\r\\nContent-Type: application/json\\r\\n\\r\\n${call:0:-1}"
        received 0 '}'
        echo '5 unlink("/a") = 0'
        reply 1
    } | whole_log
    expect_effects target call <<<'/a 1'
    expect_no_gaps
}

test_commentary_is_no_gap() {
    in_call <<'EOF'
 > /usr/lib/libc.so.6(open64+0x4b) [0xf7a0b]
 | 00000  7b 22                                             {"               |
 * 2 bytes in buffer 0
[ Process PID=5 runs in 32 bit mode. ]
[ Process PID=5 runs in x32 mode. ]
System call usage summary for 32 bit mode:
  0.00    0.000000           0         1           read
EOF
    expect_no_gaps
}

test_a_call_may_last_over_midnight() {
    {
        { start && request 1; } | sed 's/^5/5 23:59:59.000000/'
        { reply 1 && stop; } | sed 's/^5/5 00:00:01.500000/'
    } | sed '/^5 23.* read/s/$/ <0.000000>/' | mcpsift steps >steps
    expect_query '[2.5]' 'map(.duration // empty)' steps
}

run_tests
