#!/usr/bin/env bash
# Processes, phases, the protocol and coverage, from strace logs.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck disable=SC2028 # the escapes are strace's
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

SPAWN='clone(child_stack=NULL, flags=SIGCHLD)'
THREAD='clone3({flags=CLONE_VM|CLONE_FS|CLONE_FILES|CLONE_THREAD} => {parent_tid=[6]}, 88)'

test_effects_have_their_phase() {
    whole_log <<EOF
$(request 1)
5 unlink("a") = 0
$(request 2)
5 unlink("b") = 0
$(reply 1 && reply 2)
5 unlink("c") = 0
5 --- SIGTERM {si_signo=SIGTERM, si_code=SI_USER, si_pid=4, si_uid=0} ---
5 unlink("d") = 0
EOF
    expect_effects target phase call calls after <<'EOF'
/p/a call 1
/p/b ambiguous [1,2]
/p/c idle 2
/p/d shutdown
EOF
}

test_a_child_belongs_to_its_call_and_a_thread_to_the_call_in_flight() {
    whole_log <<EOF
$(request 1)
5 $THREAD = 6
5 $SPAWN = 7
$(reply 1 && request 2)
6 unlink("thread") = 0
7 vfork() = 8
8 unlink("grandchild") = 0
8 +++ killed by SIGKILL +++
7 +++ exited with 3 +++
6 +++ exited with 0 +++
$(reply 2)
EOF
    expect_effects target pid call during <<'EOF'
/p/thread 5 2
/p/grandchild 8 1 2
EOF
    expect_query '[[8,7,137,"SIGKILL",true],[7,5,3,null,true],[5,null,0,null,null]]' \
        'map(select(.status) | [.pid, .parent, .status, .signal, .forked])' steps
}

test_a_worker_belongs_to_the_call_that_feeds_it() {
    whole_log <<EOF
$(request 1)
5 pipe2([3, 4], 0) = 0
5 $SPAWN = 7
$(reply 1 && request 2)
5 write(4, "job", 3 <unfinished ...>
7 read(3, "job", 99) = 3
7 unlink("a") = 0
5 <... write resumed>) = 3
7 +++ exited with 0 +++
$(reply 2)
EOF
    expect_effects target call during <<<'/p/a 2'
}

test_children_that_appear_before_their_forks_return_find_their_parents() {
    in_call <<EOF
5 $SPAWN = 6
6 chdir("/six") = 0
5 vfork( <unfinished ...>
6 vfork( <unfinished ...>
7 unlink("a") = 0
8 unlink("b") = 0
5 <... vfork resumed>) = 8
6 <... vfork resumed>) = 7
$(printf '%s +++ exited with 0 +++\n' 6 7 8)
EOF
    expect_effects pid target <<<$'7 /six/a\n8 /p/b'
    expect_no_gaps
}

test_children_in_a_pid_namespace_find_their_parents() {
    in_call <<EOF
5 $SPAWN = 2 /* 70 in strace's PID NS */
5 $SPAWN = 3
71 unlink("a") = 0
70 unlink("b") = 0
$(printf '%s +++ exited with 0 +++\n' 70 71)
EOF
    expect_query '[[71,5],[70,5]]' 'map(select(.forked and .status == null) | [.pid, .parent])' steps
    expect_no_gaps
}

test_a_child_cannot_forge_a_reply_into_its_own_pipe() {
    in_call <<EOF
5 dup(1<pipe:[2]>) = 9<pipe:[2]>
5 pipe([3, 4]) = 0
5 $SPAWN = 6
6 dup2(4, 1) = 1
$(reply 1 forged | sed 's/^5/6/; s/<pipe:\[2\]>//')
6 dup2(3, 0) = 0
$(request 9 | sed 's/^5/6/; s/<pipe:\[1\]>//')
$(reply 1 forged | sed 's/\[2\]/[99]/')
6 +++ exited with 0 +++
EOF
    expect_query '[{"text":""}]' 'map(select(.type == "call").result)' steps
    expect_no_gaps
}

test_a_shell_that_reads_a_byte_at_a_time_is_the_server() {
    local message='{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}' i
    {
        for ((i = 0; i < ${#message}; i++)); do
            echo "5 read(0<pipe:[1]>, \"$(quoted "${message:i:1}")\", 1) = 1"
        done
        echo '5 read(0<pipe:[1]>, "\n", 1) = 1'
        echo "5 $SPAWN = 6"
        request 1 | sed 's/^5/6/; s/\[1\]/[7]/'
        echo '6 write(1<pipe:[8]>, "1\n", 2) = 2'
        echo '6 +++ exited with 0 +++'
        reply 1
    } | whole_log
    expect_query '["ok"]' 'map(select(.type == "call").outcome)' steps
    expect_no_gaps
}

test_a_launched_server_is_found_in_a_log_without_dup() {
    whole_log <<EOF
5 $SPAWN = 6
6 $SPAWN = 7
7 write(1<pipe:[9]>, "a helper\n", 9) = 9
7 +++ exited with 0 +++
$({ request 1 && reply 1; } | sed 's/^5/6/')
6 +++ exited with 0 +++
EOF
    expect_query '["ok"]' 'map(select(.type == "call").outcome)' steps
    expect_no_gaps
}

# Process 5 is a client, and 6 is its server.
traced_client() {
    cat <<EOF
5 write(1<pipe:[2]>, "testing\n", 8) = 8
5 unlink("client") = 0
5 pipe([3, 4]) = 0
5 pipe([6, 7]) = 0
5 $SPAWN = 6
6 dup2(3, 0) = 0
6 dup2(7, 1) = 1
6 execve("/usr/bin/node", ["node", "/opt/server.js"], 0x7ffd /* 1 var */) = 0
$({ request 1 && echo '5 unlink("server") = 0' && reply 1; } | sed 's/^5/6/; s/<pipe:\[.\]>//')
6 +++ exited with 0 +++
EOF
}

test_a_traced_client_is_told_from_its_server() {
    traced_client | whole_log
    expect_query '["/opt/server.js"]' 'map(select(.speaks).program)' steps
    expect_effects target call <<<'/p/server 1'
    expect_no_gaps

    for option in --exe=server.js --exe=/usr/bin/node --pid=6; do
        traced_client | whole_log "$option"
        expect_effects target call <<<'/p/server 1'
        expect_no_text /p/client steps
        expect_query true '.[-1].left_out > 0' steps
    done

    traced_client | whole_log --exe absent
    expect_gap 'name it with --pid or --exe. The log has /opt/s, /opt/server.js'
    expect_coverage none none none none
}

test_a_staged_conversation_gives_way_to_the_real_one() {
    { traced_client && request 2 && reply 2; } | whole_log
    expect_query '[1,2]' 'map(select(.type == "call").id)' steps
    expect_gap 'between two traced processes'
}

test_a_search_of_path_is_one_program() {
    in_call <<EOF
5 $SPAWN = 6
6 execve("/a/cat", ["cat"], 0x7ffd /* 1 var */) = -1 ENOENT (No such file or directory)
6 execve("/b/cat", ["cat"], 0x7ffd /* 1 var */) = 0
6 execve("/a/nc", ["nc"], 0x7ffd /* 1 var */) = -1 EACCES (Permission denied)
6 execve("/b/nc", ["nc"], 0x7ffd /* 1 var */) = -1 ENOENT (No such file or directory)
6 memfd_create("x", MFD_CLOEXEC) = 3
6 write(3, "\177ELF", 4) = 4
6 execveat(3, "", ["x", "a long word"...], 0x7ffd /* 1 var */, AT_EMPTY_PATH) = 0
6 +++ exited with 0 +++
EOF
    expect_effects op target errno program <<'EOF'
exec /b/cat /opt/s
exec /a/nc EACCES /b/cat
exec /memfd:x /b/cat
EOF
    expect_query true 'map(select(.pid == 6 and .status))[0].argv_cut' steps
}

test_an_interpreter_is_named_by_its_script() {
    while read -r wanted exe words; do
        in_call <<<"5 execve(\"/bin/$exe\", [\"$exe\", \"${words// /\", \"}\"], 0x7ffd /* 1 var */) = 0"
        expect_query "\"$wanted\"" 'map(select(.type == "process"))[-1].program' steps
    done <<'EOF'
/p/a.js node --require x --no-warnings a.js b
/bin/node node -e code
mcp_x python3.12 -X dev -um mcp_x
/p/a.sh bash -euo pipefail a.sh
/bin/sh sh -ec a.sh
/p/a.jar java -Xmx1g -jar a.jar
org.Main java -cp lib org.Main
npm:x deno run -A npm:x
/p/A.java java @options A.java
/bin/python3 python3 -m
/bin/node node --version
/bin/cat cat a.js
EOF
}

test_only_settings_that_name_places_are_kept() {
    echo '5 execve("/s", ["s"], ["HOME=/h", "USER=me", "TOKEN=abc", "API_KEY=/abc", "A=https://a.example/v1", "B=https://u:p@b.example", "C=https://c.example/hooks/long/secret", "D=http://d.example?k=1", "E=http://e.example/?k=1", "MY_SECRET=/a", "DB_PASS=/a", "A_TOKEN=/a", "LOGNAME=me"]) = 0' |
        mcpsift steps >steps
    expect_query '{"HOME":"/h","USER":"me","A":"https://a.example/v1","LOGNAME":"me"}' \
        'map(.environment // empty)[0]' steps
}

test_the_sandbox_is_not_the_server() {
    {
        echo '4 execve("/usr/bin/bwrap", ["bwrap", "s"], 0x7ffd /* 0 vars */) = 0'
        echo "4 $SPAWN = 5"
        echo '5 mount("/oldroot/h", "/newroot/h", NULL, MS_BIND, NULL) = 0'
        echo '5 pivot_root(".", ".") = 0'
        start && request 1 && echo '5 unlink("/a") = 0' && reply 1 && stop
    } | mcpsift steps >steps
    expect_effects target <<<'/a'
    expect_no_text newroot steps
    expect_coverage full full full full
}

test_a_relay_shows_no_effects() {
    for command in '"/usr/bin/docker", ["docker"]' '"/bin/node", ["node", "/x/mcp-remote/proxy.js"]'; do
        { echo "5 execve($command, 0x7ffd /* 1 var */) = 0" && request 1 && reply 1; } | whole_log
        expect_coverage full none none none
        expect_gap 'only relays'
    done

    in_call <<EOF
5 $SPAWN = 6
6 execve("/usr/bin/ssh", ["ssh"], 0x7ffd /* 1 var */) = 0
$(request 1 | sed 's/^5/6/; s/\[1\]/[7]/')
6 +++ exited with 0 +++
EOF
    expect_coverage full none none none

    { connected 3 STREAM 203.0.113.9 80 && sent 3 '{"jsonrpc":"2.0","method":"tools/call"}'; } | in_call
    expect_gap 'passed on to 203.0.113.9:80'
}

test_blind_spots_lower_the_coverage() {
    while IFS='|' read -r coverage gap line; do
        printf '%b\n' "$line" | in_call
        # shellcheck disable=SC2086
        expect_coverage $coverage
        expect_gap "$gap"
    done <<'EOF'
full full partial partial|used io_uring|5 io_uring_setup(4, {flags=0}) = 3
full full partial partial|used io_uring|5 write(3<anon_inode:[io_uring]>, "", 1) = 1
full partial partial partial|CLONE_UNTRACED|5 clone(child_stack=NULL, flags=CLONE_UNTRACED) = 6
full partial partial partial|add -f|5 fork() = 6
full partial partial partial|add -f|5 --- SIGCHLD {si_signo=SIGCHLD, si_pid=6} ---
full partial partial partial|/opt/s outlived the server|5 fork() = 6\n6 chdir("/") = 0
full partial partial partial|only as numbers|5 openat(AT_FDCWD, 0x7ffd0000, O_RDONLY) = 3
full partial partial partial|only as numbers|5 connect(3, 0x7ffd0000, 16) = 0
full partial partial partial|only as numbers|5 openat(-100, "a", 0x241, 0666) = 3
full full partial partial|too old to name|5 syscall_0x1c4(0xffffff9c, 0x7f00, 0x1c0, 0, 0, 0) = 0
full full full partial|packet|5 socket(AF_PACKET, SOCK_RAW, 0) = 3
partial full full full|strace -s|5 write(1<pipe:[2]>, "{"..., 50) = 50
EOF
}

test_a_blind_spot_that_was_refused_is_none() {
    in_call <<'EOF'
5 syscall_0x1c4(0xffffff9c, 0x7f00, 0x1c0, 0, 0, 0) = -1 ENOSYS (Function not implemented)
5 syscall_0x1ce(0x7f00, 0x1000, 0, 0, 0, 0) = 0
5 io_uring_setup(4, 0x7ffd) = -1 ENOSYS (Function not implemented) (INJECTED)
5 statx(0, NULL, AT_STATX_SYNC_AS_STAT, STATX_ALL, NULL) = -1 EFAULT (Bad address)
5 read(0<pipe:[1]>, "", 0) = 0
EOF
    expect_coverage full full full full
    expect_no_gaps
}

test_a_filtered_log_counts_only_the_calls_that_it_shows() {
    grep -v ' read(\| write(\| pread64(\| socket(\| connect(' "$DATA/runs/clean/run1.strace" | mcpsift steps >steps
    expect_coverage none full full none
    expect_gap 'add %network'
    expect_query '["unknown"]' 'map(.phase // empty) | unique' steps

    { request 1 && reply 1 && stop; } | mcpsift steps >steps
    expect_coverage partial none none none
}

test_an_attached_log_has_threads_and_descriptors_from_before() {
    mcpsift steps >steps <<EOF
strace: Process 5 attached with 2 threads
$(request 1)
6 open("/a", O_RDONLY) = 3</a>
6 write(4</b>, "x", 1) = 1
6 write(7<TCP:[10.0.0.1:4000->203.0.113.9:443]>, "x", 1) = 1
6 write(8<TCPv6:[[::1]:4000->[2001:db8::1]:443]>, "x", 1) = 1
7 execve("/bin/true", ["true"], 0x7ffd /* 1 var */) = 0
$(reply 1)
5 read(0<pipe:[1]>,  <detached ...>
EOF
    expect_effects op target pid <<'EOF'
read /a 5
write /b 5
connect 203.0.113.9:443 5
connect [2001:db8::1]:443 5
exec /bin/true 7
EOF
    expect_gap 'does not begin with'
    expect_coverage partial partial partial partial
}

test_an_http_server_does_not_pollute_a_wire_that_it_lacks() {
    printf '%s\n' '5 write(1<pipe:[2]>, "listening\n", 10) = 10' | whole_log
    expect_query '["unseen"]' 'map(select(.type == "gap").kind)' steps
    expect_gap 'give its transcript too'

    { echo '5 write(1<pipe:[2]>, "banner\n", 7) = 7' && request 1 && reply 1; } | whole_log
    expect_query '[["stray-text","log:3"]]' 'map(select(.type == "gap") | [.kind, .at])' steps
}

# audit PID PARENT EXE [ARGUMENT]: an auditd record of a program that starts.
audit() {
    local id="msg=audit(1790000000.000:$1):"
    echo "type=SYSCALL $id arch=c000003e syscall=59 success=yes exit=0 items=1 ppid=$2 pid=$1 exe=\"$3\""
    echo "type=EXECVE $id argc=2 a0=\"$3\" a1=\"${4:-x}\""
    echo "type=PATH $id item=0 name=\"$3\" nametype=NORMAL"
    echo "type=PROCTITLE $id proctitle=\"x\""
}

test_the_server_is_found_in_a_whole_machines_log() {
    { audit 10 1 /bin/cron && audit 11 1 /bin/node /opt/mcp/a.js && audit 12 11 /bin/cat && audit 13 10 /bin/ls; } >log
    mcpsift steps log >steps 2>err || skip 'this build reads no auditd logs'
    expect_query '["/bin/node","/bin/cat"]' 'map(select(.op).target)' steps
    expect_query 2 '.[-1].left_out' steps
    expect_text 'taken to be /opt/mcp/a.js (pid 11)' steps

    audit 14 1 /bin/mcp-other >>log
    mcpsift steps log >steps
    expect_gap 'several programs look like MCP servers'
}

test_a_signal_from_outside_begins_the_shutdown_and_one_from_a_child_does_not() {
    {
        request 1 && reply 1
        echo '5 fork() = 6'
        echo '6 --- SIGTERM {si_signo=SIGTERM, si_pid=1} ---'
        echo '5 --- SIGTERM {si_signo=SIGTERM, si_pid=6} ---'
        echo '5 unlink("/a") = 0'
        echo '5 --- SIGINT {si_signo=SIGINT, si_pid=1} ---'
        echo '5 unlink("/b") = 0'
        echo '6 +++ killed by SIGTERM +++'
    } | whole_log
    expect_effects target phase <<<$'/a idle\n/b shutdown'
}

test_a_task_of_unknown_origin_is_a_thread_until_it_acts_as_a_process() {
    local act
    for act in 'chdir("/q") = 0' 'dup2(4, 1) = 1' 'execve("/opt/t", ["t"], 0x1) = 0'; do
        in_call <<EOF
9 dup2(2, 7) = 7
9 unlink("/a") = 0
9 $act
9 unlink("/b") = 0
9 +++ exited with 0 +++
EOF
        expect_query '[5,9]' 'map(select(.op == "delete").pid)' steps
    done
}

test_a_process_id_that_is_used_again_is_a_new_process() {
    {
        request 1 && echo '5 fork() = 6' && echo '6 unlink("/a") = 0' && reply 1
        request 2 && echo '5 fork() = 6' && echo '6 unlink("/b") = 0' && reply 2
        echo '6 +++ exited with 0 +++'
    } | whole_log
    expect_effects target call <<<$'/a 1\n/b 2'
}

test_under_follow_effects_wait_for_a_second_at_most() {
    local line
    mkfifo log live
    mcpsift steps --follow log >live &
    {
        {
            echo '5 1790000000.000000 execve("/opt/s", ["s"], 0x7ffd /* 1 var */) = 0'
            echo '5 1790000000.100000 unlink("/a") = 0'
            echo '5 1790000002.000000 unlink("/b") = 0'
        } >&3
        while read -rt 20 line && [[ $line != *'"op":"delete"'* ]]; do :; done
    } <live 3>log
    expect_equal '/a unknown' "$(jq -r '"\(.target) \(.phase)"' <<<"$line")"
}

# lingering SECONDS LINE...: who lingers, if those lines come so long after the client has left.
lingering() {
    {
        start
        echo '5 clone(child_stack=NULL, flags=SIGCHLD) = 6'
        echo '6 execve("/bin/sleep", ["sleep"], 0x7ffd /* 1 var */) = 0'
        request 1
        reply 1
        echo '5 read(0<pipe:[1]>, "", 4096) = 0'
        echo '5 close(0<pipe:[1]>) = 0'
        printf '%s\n' "${@:3}"
    } | sed '/^$/d; s/ / 1790000000.0 /' >log
    printf '%s\n' "$2" | sed "s/ / 179000000$1 /" >>log
    mcpsift steps log | jq -r 'select(.op == "linger").target'
}

test_a_program_that_has_to_be_stopped_long_after_the_client_lingers() {
    local stop='--- SIGTERM {si_signo=SIGTERM, si_code=SI_USER, si_pid=0, si_uid=0} ---'
    local server_exits=('5 exit_group(0) = ?' '5 +++ exited with 0 +++')

    expect_equal /opt/s "$(lingering 2.0 "5 $stop"$'\n5 +++ killed by SIGTERM +++\n6 +++ killed by SIGKILL +++')"
    expect_equal '' "$(lingering 0.1 "5 $stop"$'\n5 +++ killed by SIGTERM +++')"
    expect_equal '' "$(lingering 2.0 "$(yes '5 access("a", F_OK) = 0' | head -n 500)"$'\n'"5 $stop")"
    expect_equal /bin/sleep "$(lingering 2.0 "6 $stop" "${server_exits[@]}")"
    expect_equal /bin/sleep "$(lingering 2.0 '6 +++ killed by SIGKILL +++' "${server_exits[@]}")"
    expect_equal '' "$(lingering 0.1 '6 +++ killed by SIGKILL +++' "${server_exits[@]}")"
    expect_equal '' "$(lingering 2.0 '6 +++ exited with 0 +++' "${server_exits[@]}")"
}

run_tests
