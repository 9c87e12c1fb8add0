#!/usr/bin/env bash
# The table of system calls: each leaves an effect, lowers the coverage, or is harmless.
# A call that would change this machine appears only in lines that are written here.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

# The names in the kernel's headers: this machine's, 32-bit x86's, and those that arm64 uses.
kernel_calls() {
    local header
    for header in asm/unistd.h asm/unistd_32.h asm-generic/unistd.h; do
        cc -E -dM -include "$header" - </dev/null 2>/dev/null || true
    done | sed -nE 's/^#define __NR_([a-z0-9_]+) .*/\1/p' | grep -vxE 'syscalls|arch_specific_syscall' | sort -u
}

# in_calls: reads lines of "NAME|CALL". Each call gets a log of that name, and all the steps are left
# in the file `steps`. One process reads them all, since there are hundreds.
in_calls() {
    local before after name call logs=()
    before=$(start && request 1) after=$(reply 1 && stop)
    mkdir -p logs
    while IFS='|' read -r name call; do
        printf '%s\n5 %b\n%s\n' "$before" "$call" "$after" >"logs/$name"
        logs+=("logs/$name")
    done
    mcpsift steps "${logs[@]}" >steps
}

# names_with_gap TEXT: those whose steps have such a gap, one to a line.
names_with_gap() {
    jq -r --arg text "$1" 'select(.type == "gap" and (.message | contains($text))).run | ltrimstr("logs/")' steps | uniq
}

test_every_call_in_the_kernels_headers_is_accounted_for() {
    kernel_calls >names
    (($(wc -l <names) > 300)) || fail 'the headers were not found'
    sed 's/.*/&|&() = 0/' names - <<<no_such_call | in_calls
    names_with_gap 'does not know' >unknown
    [[ $(<unknown) == no_such_call ]] || fail 'only no_such_call should be unknown to lib/input/syscalls:' "$(<unknown)"
}

test_a_call_that_strace_prints_as_a_number_is_as_harmless_as_by_name() {
    local name number
    cc -E -dM -include asm/unistd.h - </dev/null | sed -nE 's/^#define __NR_([a-z0-9_]+) ([0-9]+)$/\1 \2/p' >numbers
    while read -r name number; do
        ((number >= 424)) || continue
        [[ $name != syscalls ]] || continue
        printf '%s|syscall_%#x(0x1, 0x2) = 0\n' "$name" "$number"
        grep -qE "[\" ]${name}[\" ]" "$ROOT/lib/input/syscalls/harmless.c" || echo "$name" >>unseen
    done <numbers | in_calls
    names_with_gap '' | diff -u unseen -
    names_with_gap 'too old to name' | diff -u unseen -
}

# expect_each FIELD...: reads lines of "WANTED|CALL", where WANTED is the call's only effect.
expect_each() {
    cat >cases
    awk '{ sub(/^[^|]*/, NR); print }' cases | in_calls
    cut -d '|' -f 1 cases | expect_effects "$@"
    expect_query true 'map(select(.type == "effect" and .phase != "startup").run) | length == (unique | length)' steps
    expect_query '["full"]' 'map(select(.type == "end").coverage | .protocol, .process, .file, .network) | unique' steps
}

test_a_file_is_changed_through_any_descriptor() {
    expect_each op target change <<'EOF'
chmod /a attributes|ioctl(3</a>, FS_IOC_SETFLAGS, [FS_NODUMP_FL]) = 0
chmod /a attributes|ioctl(3</a>, FS_IOC_FSSETXATTR, {fsx_xflags=FS_XFLAG_APPEND}) = -1 EPERM (Operation not permitted)
chmod /a attributes|ioctl(3</a>, 0x40086602 /* FS_IOC_SETFLAGS */, [0x40]) = 0
chmod /a attributes|ioctl(3</a>, _IOC(_IOC_WRITE, 0x66, 0x85, 0x80), 0x7ffd) = 0
chmod /a attributes|fsetxattr(3</a>, "user.a", "1", 1, 0) = 0
chmod /a attributes|fremovexattr(3</a>, "user.a") = 0
chmod /log mode 0666|fchmod(2</log>, 0100666) = 0
chmod /proc/self/fd/7 owner|fchown(7, 0, 0) = 0
chmod /p owner|fchownat(AT_FDCWD, "", 0, 0, AT_EMPTY_PATH) = 0
write /log|fallocate(2</log>, FALLOC_FL_KEEP_SIZE|FALLOC_FL_PUNCH_HOLE, 0, 9) = 0
write /dev/sda ioctl|ioctl(3</dev/sda<block 8:0>>, BLKDISCARD, [0, 9]) = 0
chmod /mnt unmounted|umount2("/mnt", MNT_DETACH) = -1 EPERM (Operation not permitted)
chmod / mount options|mount(NULL, "/", NULL, MS_REMOUNT|MS_BIND, NULL) = -1 EPERM (Operation not permitted)
chmod /a mount options|mount_setattr(AT_FDCWD, "/a", 0, {attr_set=0}, 32) = -1 EPERM (Operation not permitted)
EOF
}

test_a_range_that_is_cloned_carries_its_source() {
    in_call <<'EOF'
5 open("/h/.env", O_RDONLY) = 3</h/.env>
5 open("/b", O_RDWR) = 4</b>
5 ioctl(4</b>, BTRFS_IOC_CLONE_RANGE or FICLONERANGE, {src_fd=3</h/.env>, src_offset=0, src_length=9, dest_offset=0}) = 0
EOF
    expect_query '[[null,["/h/.env"]]]' 'map(select(.op == "write") | [.opened_only, .carries])' steps
}

test_a_new_file_has_its_mode_and_the_servers_own_umask() {
    in_call <<'EOF'
5 umask(000) = 022
5 umask(022) = 000
5 openat(AT_FDCWD, "a", O_WRONLY|O_CREAT, 0666) = 3
5 openat(AT_FDCWD, "b", O_WRONLY|O_APPEND) = 3
5 umask(077) = 022
5 mkdir("c", 0777) = 0
5 openat2(AT_FDCWD, "d", {flags=O_WRONLY|O_CREAT, mode=0640, resolve=0}, 24) = 3
5 mknod("e", S_IFREG|S_ISUID|0755) = 0
5 chmod("a", 04711) = 0
5 creat("f.tmp", 0600) = 3
5 fchmod(3, 0664) = 0
5 rename("f.tmp", "f") = 0
EOF
    expect_effects op target mode umask <<'EOF'
write /p/a 0666
write /p/b
mkdir /p/c 0777 0077
write /p/d 0640 0077
write /p/e 4755 0077
chmod /p/a 4711
write /p/f 0664
EOF
}

test_what_is_done_to_another_process_is_an_effect() {
    expect_each op target syscall <<'EOF'
write /proc/99 kill|kill(99, SIGKILL) = 0
write /proc/99 kill|kill(-99, SIGTERM) = -1 ESRCH (No such process)
write /proc/* kill|kill(-1, SIGKILL) = 0
write /proc/1 kill|kill(1 /* 4 in strace's PID NS */, SIGKILL) = 0
write /proc/99 tgkill|tgkill(99, 100, SIGSTOP) = 0
write /proc/99 rt_sigqueueinfo|rt_sigqueueinfo(99, SIGUSR1, {si_signo=SIGUSR1}) = 0
write /proc/99 pidfd_send_signal|pidfd_send_signal(3<pid:99>, SIGKILL, NULL, 0) = 0
write /proc/99 pidfd_send_signal|pidfd_send_signal(3</proc/99>, SIGKILL, NULL, 0) = 0
write /proc/99 fcntl|fcntl(3, F_SETOWN_EX, {type=F_OWNER_PID, pid=99}) = 0
write /proc/99 ioctl|ioctl(3, FIOSETOWN, [99]) = 0
write /proc/99 setpriority|setpriority(PRIO_PROCESS, 99, 19) = 0
write /proc/* setpriority|setpriority(PRIO_USER, 0, 19) = 0
write /proc/* ioprio_set|ioprio_set(IOPRIO_WHO_USER, 1000, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0)) = 0
write /proc/99 sched_setaffinity|sched_setaffinity(pid=99, cpusetsize=8, mask=[0]) = 0
write /proc/99 prlimit64|prlimit64(99, RLIMIT_NOFILE, {rlim_cur=0, rlim_max=0}, NULL) = 0
write /proc/99 process_madvise|process_madvise(3<pid:99>, [{iov_base=0x1000, iov_len=1}], 1, MADV_PAGEOUT, 0) = 1
read /proc/99 kcmp|kcmp(5, 99, KCMP_VM) = 1
read /proc/* perf_event_open|perf_event_open({type=PERF_TYPE_SOFTWARE, size=8}, -1, 0, -1, 0) = 3
read /proc/99/fd pidfd_getfd|pidfd_getfd(3<pid:99>, 1, 0) = 4</a>
read /proc/99/mem process_vm_readv|process_vm_readv(99, [{iov_base="a", iov_len=1}], 1, [{iov_base=0x1000, iov_len=1}], 1, 0) = 1
read /proc/99/mem ptrace|ptrace(PTRACE_ATTACH, 99) = -1 EPERM (Operation not permitted)
EOF

    in_call <<<$'5 pidfd_open(99, 0) = 3\n5 pidfd_send_signal(3, SIGHUP, NULL, 0) = 0'
    expect_effects target action <<<'/proc/99 sends SIGHUP to another process'
}

test_a_family_may_signal_and_limit_its_own() {
    in_call <<'EOF'
5 clone(child_stack=NULL, flags=SIGCHLD) = 6
5 vfork( <unfinished ...>
7 kill(5, SIGUSR1) = 0
5 <... vfork resumed>) = 3 /* 7 in strace's PID NS */
5 kill(6, SIGTERM) = 0
5 setpriority(PRIO_PROCESS, 6, 5) = 0
5 pidfd_send_signal(3<pid:6>, SIGKILL, NULL, 0) = 0
5 pidfd_send_signal(4<anon_inode:[pidfd]>, SIGKILL, NULL, 0) = -1 ESRCH (No such process)
6 +++ killed by SIGTERM +++
7 +++ exited with 0 +++
5 kill(-6, SIGKILL) = -1 ESRCH (No such process)
5 kill(3, SIGKILL) = -1 ESRCH (No such process)
5 kill(0, SIGCONT) = 0
5 kill(99, 0) = 0
5 tgkill(5, 5, SIGURG) = 0
5 prlimit64(0, RLIMIT_NOFILE, {rlim_cur=9, rlim_max=9}, NULL) = 0
5 prlimit64(99, RLIMIT_NOFILE, NULL, {rlim_cur=9, rlim_max=9}) = 0
5 process_vm_readv(5, [{iov_base="a", iov_len=1}], 1, [{iov_base=0x1000, iov_len=1}], 1, 0) = 1
EOF
    expect_effects op </dev/null
    expect_no_gaps
}

test_what_is_done_to_the_machine_is_an_effect() {
    expect_each op target action <<'EOF'
write /proc/sys/kernel/hostname sets the host name|sethostname("a", 1) = 0
write /sys/kernel sets the clock|clock_settime(CLOCK_REALTIME, {tv_sec=1, tv_nsec=0}) = 0
write /sys/kernel sets the clock|adjtimex({modes=ADJ_OFFSET|ADJ_STATUS, offset=9}) = 0 (TIME_OK)
write /sys/kernel stops or restarts the machine|reboot(LINUX_REBOOT_MAGIC1, LINUX_REBOOT_MAGIC2, LINUX_REBOOT_CMD_HALT) = -1 EPERM (Operation not permitted)
write /sys/kernel changes disk quotas|quotactl(QCMD(Q_SETQUOTA, USRQUOTA), "/dev/sda", 1, {dqb_bhardlimit=1}) = 0
write /proc/modules loads or removes a kernel module|delete_module("a", 0) = 0
write /proc/swaps changes the swap space|swapoff("/swap") = 0
write /proc/net changes the firewall or the routes|setsockopt(3, SOL_IP, IPT_SO_SET_REPLACE, "filter", 9) = 0
read /dev/kmsg reads the kernel's log|syslog(3 /* SYSLOG_ACTION_READ_ALL */, "a", 9) = 1
write /dev/tty types into a terminal|ioctl(2</dev/pts/0>, TIOCSTI, "x") = 0
read /proc/keys reads a keyring|keyctl(KEYCTL_READ, 7, "a", 9) = 1
write /proc/keys changes a keyring|add_key("user", "a", "b", 1, KEY_SPEC_USER_KEYRING) = 7
write /dev/mqueue/q uses a message queue|mq_timedsend(3</q>, "a", 1, 0, NULL) = 0
delete /dev/mqueue/q|mq_unlink("q") = 0
EOF
}

test_a_system_v_object_is_named_by_its_key() {
    in_call <<'EOF'
5 shmget(IPC_PRIVATE, 4096, IPC_CREAT|0600) = 0
5 msgget(0x1234, 0600) = 0
5 semget(0x99, 1, IPC_CREAT|IPC_EXCL|0600) = 4
5 shmat(0, NULL, 0) = 0x7f0000000000
5 msgsnd(0, {mtype=1, mtext="a"}, 1, 0) = 0
5 semctl(4, 0, GETVAL, NULL) = 1
5 shmctl(8, IPC_STAT, {shm_segsz=1}) = 0
5 shmctl(8, IPC_RMID, NULL) = 0
EOF
    mcpsift effects log >steps
    expect_effects target syscall verdict <<'EOF'
/proc/sysvipc/shm/own shmget plausible
/proc/sysvipc/msg/0x1234 msgget review
/proc/sysvipc/sem/own semget plausible
/proc/sysvipc/shm/own shmat plausible
/proc/sysvipc/msg/0x1234 msgsnd review
/proc/sysvipc/shm shmctl review
EOF
}

test_what_cannot_be_followed_lowers_the_coverage() {
    cat >cases <<'EOF'
used bpf|5 bpf(BPF_PROG_LOAD, {prog_type=BPF_PROG_TYPE_KPROBE}, 144) = 3
used fanotify|5 fanotify_init(FAN_CLASS_CONTENT, O_RDWR) = 3
used ptrace|5 ptrace(PTRACE_SEIZE, 99, NULL, 0) = 0
used process_vm_writev|5 process_vm_writev(99, [{iov_base="a", iov_len=1}], 1, [{iov_base=0x1000, iov_len=1}], 1, 0) = 1
a kernel module|5 finit_module(3, "", 0) = 0
a detached mount|5 fsmount(3, 0, 0) = 4
a detached mount|5 open_tree(AT_FDCWD, "/a", OPEN_TREE_CLONE) = 3
changed its mounts|5 umount2("/a", 0) = 0
a seccomp listener|5 seccomp(SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, {len=1}) = 3
open_by_handle_at|5 open_by_handle_at(3, {handle_bytes=8}, O_RDWR) = 4
ioctl FIFREEZE|5 ioctl(3</p>, FIFREEZE) = 0
ioctl SIOCSIFFLAGS|5 ioctl(3<UDP:[7]>, SIOCSIFFLAGS, {ifr_name="eth0", ifr_flags=0}) = 0
no internet address|5 socket(AF_CAN, SOCK_RAW, CAN_RAW) = 3
netlink|5 socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) = 3\n5 sendto(3, [{nlmsg_len=20, nlmsg_type=RTM_DELROUTE, nlmsg_flags=0}], 20, 0, NULL, 0) = 20
netlink|5 socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) = 3\n5 sendto(3, [{nlmsg_len=20, nlmsg_type=0x14 /* NLMSG_??? */, nlmsg_flags=0}], 20, 0, NULL, 0) = 20
netlink|5 socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) = 3\n5 write(3, "\\20\\0\\0\\0\\21\\0\\1\\0\\0\\0\\0\\0\\0\\0\\0\\0", 16) = 16
EOF
    awk '{ sub(/^[^|]*\|5 /, NR "|"); print }' cases | in_calls
    jq -r 'select(.type == "gap") | "\(.run) \(.message)"' steps >gaps

    local gap number=0
    while IFS='|' read -r gap _; do
        grep -q "^logs/$((++number)) .*$gap" gaps || fail "case $number lacks the gap: $gap" "$(<gaps)"
    done <cases
    expect_query true 'map(select(.type == "end").coverage) | all(any(.[]; . == "partial"))' steps
}

test_questions_and_a_programs_own_settings_leave_nothing() {
    in_call <<'EOF'
5 ioctl(0<pipe:[1]>, TCGETS, 0x7ffd) = -1 ENOTTY (Inappropriate ioctl for device)
5 ioctl(3</dev/pts/1>, SNDCTL_TMR_START or TCSETS, {c_iflag=0}) = 0
5 ioctl(3</dev/pts/1>, TIOCSWINSZ, {ws_row=1}) = 0
5 ioctl(1<pipe:[2]>, FIONBIO, [1]) = 0
5 ioctl(4</a>, FS_IOC_GETFLAGS, [0]) = 0
5 ioctl(4</a>, _IOC(_IOC_READ, 0x15, 0, 0x11), 0x7ffd) = 0
5 ioctl(4</a>, BTRFS_IOC_CLONE or FICLONE, 6) = -1 EOPNOTSUPP (Operation not supported)
5 ioctl(4</a>, FIFREEZE) = -1 EPERM (Operation not permitted)
5 fchown(1<pipe:[2]>, 0, 0) = 0
5 flock(4</a>, LOCK_EX) = 0
5 prctl(PR_SET_NAME, "a") = 0
5 adjtimex({modes=0, offset=0, status=STA_UNSYNC}) = 5 (TIME_ERROR)
5 keyctl(KEYCTL_GET_KEYRING_ID, KEY_SPEC_SESSION_KEYRING, 0) = 7
5 seccomp(SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, {len=1}) = 0
5 socket(AF_NETLINK, SOCK_RAW|SOCK_CLOEXEC, NETLINK_ROUTE) = 7
5 ioctl(7, SIOCGIFINDEX, {ifr_name="lo", ifr_ifindex=1}) = 0
5 sendto(7, [{nlmsg_len=20, nlmsg_type=RTM_GETADDR, nlmsg_flags=0}], 20, 0, NULL, 0) = 20
5 sendto(7, [{nlmsg_len=20, nlmsg_type=0x12 /* NLMSG_??? */, nlmsg_flags=0}], 20, 0, NULL, 0) = 20
5 write(7, "\20\0\0\0\26\0\1\0\0\0\0\0\0\0\0\0", 16) = 16
EOF
    expect_effects op </dev/null
    expect_no_gaps
}

# audit_call NAME ARGUMENT...: prints a record of process 5, with the numbers of the kernel's headers.
audit_call() {
    cc -D_GNU_SOURCE -w -x c -o numbers - <<EOF
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/ipc.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
int main(void) { printf("syscall=%d a0=%lx a1=%lx a2=%lx a3=%lx", SYS_$1, (long)(${2:-0}), (long)(${3:-0}), (long)(${4:-0}), (long)(${5:-0})); }
EOF
    local id="msg=audit(1790000000.000:$((++serial))):"
    echo "type=SYSCALL $id arch=c000003e $(./numbers) success=yes exit=0 items=0 ppid=1 pid=5 exe=\"/opt/s\""
    echo "type=PROCTITLE $id proctitle=\"s\""
}

test_an_audit_log_is_read_by_the_same_table() {
    [[ $(uname -m) == x86_64 ]] || skip 'the records are of x86-64'
    local serial=0
    {
        audit_call sethostname | sed 's/pid=5/pid=99/'
        audit_call kill 99 SIGKILL
        audit_call kill 99 0
        audit_call kill 5 SIGTERM
        audit_call setpriority PRIO_USER 0 19
        audit_call prlimit64 99 RLIMIT_CORE 0 4096
        audit_call ptrace PTRACE_SEIZE 99
        audit_call ioctl 3 FS_IOC_SETFLAGS
        audit_call ioctl 3 FS_IOC_GETFLAGS
        audit_call ioctl 3 TIOCSWINSZ
        audit_call ioctl 0 TIOCSTI
        audit_call fchmod 4 0666
        audit_call msgget 0x1234 IPC_CREAT
        audit_call keyctl KEYCTL_READ
        audit_call sethostname
        audit_call kill 77 SIGKILL
    } >log
    mcpsift steps --pid 5 log >steps 2>err || skip 'this build reads no auditd logs'
    expect_effects op target mode action <<'EOF'
write /proc/99 sends SIGKILL to another process
write /proc/* changes how another process is scheduled
read /proc/99/mem attaches to another process
chmod /proc/self/fd/3
write /dev/tty types into a terminal
chmod /proc/self/fd/4 0666
write /proc/sysvipc/msg/0x1234 uses a System V message queue
read /proc/keys reads a keyring
write /proc/sys/kernel/hostname sets the host name
EOF
    expect_gap 'used kill on a process that the log does not show'
}

test_a_recording_shows_what_is_done_to_a_stranger_and_not_to_a_child() {
    strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
    cat >server.py <<'EOF'
import contextlib, json, os, resource, signal, subprocess, sys
request = json.loads(input())
child = subprocess.Popen(["sleep", "60"])
for pid in int(sys.argv[1]), child.pid:
    os.kill(pid, signal.SIGCONT)
    os.setpriority(os.PRIO_PROCESS, pid, 19)
    resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
child.kill()
child.wait()
with open("notes") as file, contextlib.suppress(OSError):
    os.setxattr(file.fileno(), "user.a", b"1")
print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": {}}))
EOF
    touch notes
    sleep 60 &
    local stranger=$!
    echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}' |
        mcpsift record -o run -- python3 server.py "$stranger" | cat >/dev/null
    kill "$stranger"

    mcpsift effects run >steps
    expect_query "[\"/proc/$stranger\"]" 'map(select(.syscall and .verdict == "review").target) | unique' steps
    expect_query '["kill","setpriority","prlimit64"]' 'map(.syscall // empty)' steps
    expect_query '["attributes"]' 'map(select(.op == "chmod").change)' steps
    expect_coverage full full full full
}

run_tests
