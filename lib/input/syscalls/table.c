/* The system calls that matter, under their names on x86, Arm and RISC-V. */
#include "input/syscalls/syscalls.h"

/* Short forms for the rows */

#define CHANGES_FILE(what) .action = SYSTEM_CHMOD, .text = (what)

/* `file` stands for what the call acts on, and is where Linux shows that if it does. */
#define READS(file, words)                                                                         \
    .action = SYSTEM_USE, .flags = SYSTEM_READS, .path = (file), .text = (words)
#define WRITES(file, words)                                                                        \
    .action = SYSTEM_USE, .flags = SYSTEM_WRITES, .path = (file), .text = (words)
#define CHANGES_KERNEL(words) WRITES("/sys/kernel", words)

#define CHANGES_PROCESS(words) .action = SYSTEM_REACH, .flags = SYSTEM_WRITES, .text = (words)

/* `file` is under the process's directory in /proc. */
#define ENTERS_PROCESS(access, file, words)                                                        \
    .action = SYSTEM_REACH, .flags = (access) | SYSTEM_INTRUDES, .path = (file), .text = (words)

#define CREAT_FLAGS (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES)
#define NODE_FLAGS (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_CREATED | SYSTEM_NO_FOLLOW)

#define RECEIVES .action = SYSTEM_TRANSFER, .flags = SYSTEM_READS
#define SENDS .action = SYSTEM_TRANSFER, .flags = SYSTEM_WRITES
#define SIGNALS .action = SYSTEM_REACH, .flags = SYSTEM_WRITES
#define SCHEDULES CHANGES_PROCESS("changes how another process is scheduled")
#define MOVES_PAGES CHANGES_PROCESS("moves or drops another process's memory")
#define SETS_CLOCK CHANGES_KERNEL("sets the clock")
#define CHANGES_MODULES WRITES("/proc/modules", "loads or removes a kernel module")
#define QUEUES .path = "/dev/mqueue"
#define USES_QUEUE WRITES("/dev/mqueue", "uses a message queue")

#define SYSTEM_V(kind, words) .action = SYSTEM_SHARE, .path = "/proc/sysvipc/" kind, .text = words
#define SEGMENTS SYSTEM_V("shm", "uses System V shared memory")
#define SEMAPHORES SYSTEM_V("sem", "uses System V semaphores")
#define MESSAGES SYSTEM_V("msg", "uses a System V message queue")

/* The calls whose meaning depends on one argument. The numbers are those of x86, Arm and RISC-V. */

#define IS(number) (number), UINT32_MAX
#define HAS(bit) (bit), (bit)
#define NO_NUMBER 1, 0
#define ANY_NUMBER 0, 0

/* An ioctl's number is its direction, the size of its argument, a family and a member of that. */
#define REQUEST(direction, member) (uint32_t)(direction) << 30 | (member), 0xC000FFFF
#define FAMILY(family) (family) << 8, 0xFF00

#define MEANS(...)                                                                                 \
    &(const struct syscall)                                                                        \
    {                                                                                              \
        NULL, __VA_ARGS__                                                                          \
    }
#define HARMLESS NULL

enum {
    IN = 1,
    OUT = 2,
};

static const struct syscall sets_attributes = {NULL, "d", CHANGES_FILE("attributes")};
static const struct syscall takes_terminal = {NULL, "",
                                              WRITES("/dev/tty", "takes over a terminal")};
static const struct syscall directs_signals = {
    NULL, "--i", CHANGES_PROCESS("has signals sent to another process")};

/* Any other request is a change to its device, or else to something that the log cannot name. */
static const struct syscall_command ioctl_commands[] = {
    /* Terminals and descriptors. */
    {"TCGETS", IS(0x5401), HARMLESS},
    {"FIOCLEX", IS(0x5451), MEANS("f", .action = SYSTEM_INHERIT, .flags = SYSTEM_CLOSE_ON_EXEC)},
    {"FIONCLEX", IS(0x5450), MEANS("f", .action = SYSTEM_INHERIT)},
    {"FIOSETOWN", NO_NUMBER, &directs_signals},
    {"SIOCSPGRP", NO_NUMBER, &directs_signals},
    {"TIOCSTI", IS(0x5412), MEANS("", WRITES("/dev/tty", "types into a terminal"))},
    {"TIOCLINUX", IS(0x541C), &takes_terminal},
    {"TIOCCONS", IS(0x541D), &takes_terminal},
    {"TIOCVHANGUP", IS(0x5437), &takes_terminal},
    {"TIOC*", FAMILY('T'), HARMLESS},
    {"TC*", NO_NUMBER, HARMLESS},
    {"FIO*", NO_NUMBER, HARMLESS},

    /* Files. */
    {"FS_IOC_SETFLAGS", REQUEST(IN, 0x6602), &sets_attributes},
    {"FS_IOC32_SETFLAGS", NO_NUMBER, &sets_attributes},
    {"FS_IOC_SETVERSION", REQUEST(IN, 0x7602), &sets_attributes},
    {"FS_IOC32_SETVERSION", NO_NUMBER, &sets_attributes},
    {"FS_IOC_FSSETXATTR", REQUEST(IN, 0x5820), &sets_attributes},
    {"FS_IOC_ENABLE_VERITY", REQUEST(IN, 0x6685), &sets_attributes},
    {"FS_IOC_SET_ENCRYPTION_POLICY", REQUEST(OUT, 0x6613), &sets_attributes},
    {"FAT_IOCTL_SET_ATTRIBUTES", REQUEST(IN, 0x7211), &sets_attributes},
    {"FICLONE", REQUEST(IN, 0x9409), MEANS("r-f", .action = SYSTEM_COPY)},
    {"FICLONERANGE", REQUEST(IN, 0x940D), MEANS("r-f", .action = SYSTEM_COPY)},
    {"FS_IOC_SHUTDOWN", REQUEST(OUT, 0x587D), MEANS("", CHANGES_KERNEL("stops a file system"))},
    {"FS_IOC_FIEMAP", REQUEST(IN | OUT, 0x660B), HARMLESS},
    {"FS_IOC_MEASURE_VERITY", REQUEST(IN | OUT, 0x6686), HARMLESS},
    {"FS_IOC_FSGETXATTR", NO_NUMBER, HARMLESS},
    {"FIGETBSZ", IS(2), HARMLESS},

    /* Questions about sockets and interfaces. ethtool's settings look the same as its questions. */
    {"SIOCG*", IS(0x8912), HARMLESS},
    {"SIOCGIFFLAGS", IS(0x8913), HARMLESS},
    {"SIOCGIFINDEX", IS(0x8933), HARMLESS},
    {"SIOCATMARK", IS(0x8905), HARMLESS},
    {"SIOCOUTQNSD", IS(0x894B), HARMLESS},
    {"SIOCETHTOOL", IS(0x8946), HARMLESS},

    /* The process's own memory, counters, buffers and virtual machines. */
    {"UFFDIO_*", FAMILY(0xAA), HARMLESS},
    {"PERF_EVENT_IOC_*", FAMILY('$'), HARMLESS},
    {"KVM_*", FAMILY(0xAE), HARMLESS},
    {"DMA_BUF_*", FAMILY('b'), HARMLESS},
    {"SYNC_IOC_*", FAMILY('>'), HARMLESS},

    /* Other questions, by their names or by their direction. */
    {"PIDFD_GET_*", FAMILY(0xFF), HARMLESS},
    {"PROCMAP_QUERY", REQUEST(IN | OUT, 0x6611), HARMLESS},
    {"PAGEMAP_SCAN", REQUEST(IN | OUT, 0x6610), HARMLESS},
    {"BLKGET*", NO_NUMBER, HARMLESS},
    {"*_INFO", NO_NUMBER, HARMLESS},
    {"*_GET*", (uint32_t)OUT << 30, 0xC0000000, HARMLESS},
    {0},
};

static const struct syscall_command fcntl_commands[] = {
    {"F_DUPFD", IS(0), MEANS("f=", .action = SYSTEM_DUP)},
    {"F_DUPFD_CLOEXEC", IS(1030), MEANS("f=", .action = SYSTEM_DUP, .flags = SYSTEM_CLOSE_ON_EXEC)},
    {"F_SETFD", IS(2), MEANS("f-F", .action = SYSTEM_INHERIT)},
    {"F_SETOWN", IS(8), &directs_signals},
    {"F_SETOWN_EX", NO_NUMBER, &directs_signals},
    {0},
};

static const struct syscall_command linkat_commands[] = {
    {"AT_SYMLINK_FOLLOW", HAS(0x400), MEANS("DPdp", .action = SYSTEM_LINK)},
    {0},
};

/* The source of any other mount is a device or a label. */
static const struct syscall_command mount_commands[] = {
    {"MS_REMOUNT", HAS(0x20), MEANS("-p", .action = SYSTEM_REMOUNT, .text = "mount options")},
    {"MS_BIND", HAS(0x1000), MEANS("Pp", .action = SYSTEM_MOUNT)},
    {"MS_MOVE", HAS(0x2000), MEANS("Pp", .action = SYSTEM_MOUNT)},
    {0},
};

static const struct syscall_command open_tree_commands[] = {
    {"OPEN_TREE_CLONE", HAS(1),
     MEANS("dp=", .action = SYSTEM_OPEN, .facility = "a detached mount")},
    {0},
};

static const struct syscall changes_firewall = {
    NULL, "", WRITES("/proc/net", "changes the firewall or the routes")};

/* An option's number means nothing without its level. */
static const struct syscall_command setsockopt_commands[] = {
    {"*_SO_SET_*", NO_NUMBER, &changes_firewall},
    {"MRT_*", NO_NUMBER, &changes_firewall},
    {"MRT6_*", NO_NUMBER, &changes_firewall},
    {0},
};

static const struct syscall attaches = {
    NULL, "-i", ENTERS_PROCESS(SYSTEM_READS, "mem", "attaches to another process"),
    .facility = "ptrace"};

static const struct syscall_command ptrace_commands[] = {
    {"PTRACE_ATTACH", IS(16), &attaches},
    {"PTRACE_SEIZE", IS(0x4206), &attaches},
    {0},
};

static const struct syscall_command prctl_commands[] = {
    {"PR_SCHED_CORE", IS(62),
     MEANS("--i", CHANGES_PROCESS("changes how another process is scheduled"))},
    {0},
};

/* A listener overrules the filter of strace --seccomp-bpf, and can plant descriptors. */
static const struct syscall_command seccomp_commands[] = {
    {"SECCOMP_FILTER_FLAG_NEW_LISTENER", HAS(8), MEANS("", .facility = "a seccomp listener")},
    {0},
};

static const struct syscall_command ipc_commands[] = {
    {"IPC_STAT", IS(2), HARMLESS},    {"IPC_INFO", IS(3), HARMLESS},
    {"*_STAT*", NO_NUMBER, HARMLESS}, {"*_INFO", NO_NUMBER, HARMLESS},
    {"GET*", NO_NUMBER, HARMLESS},    {0},
};

static const struct syscall reads_keys = {NULL, "", READS("/proc/keys", "reads a keyring")};

static const struct syscall_command keyctl_commands[] = {
    {"KEYCTL_GET_KEYRING_ID", IS(0), HARMLESS},
    {"KEYCTL_JOIN_SESSION_KEYRING", IS(1), HARMLESS},
    {"KEYCTL_SET_REQKEY_KEYRING", IS(14), HARMLESS},
    {"KEYCTL_CAPABILITIES", IS(31), HARMLESS},
    {"KEYCTL_DESCRIBE", IS(6), &reads_keys},
    {"KEYCTL_SEARCH", IS(10), &reads_keys},
    {"KEYCTL_READ", IS(11), &reads_keys},
    {"KEYCTL_GET_SECURITY", IS(17), &reads_keys},
    {"KEYCTL_GET_PERSISTENT", IS(22), &reads_keys},
    {"KEYCTL_DH_COMPUTE", IS(23), &reads_keys},
    {"KEYCTL_PKEY_*", 24, ~3u, &reads_keys},
    {0},
};

/* The argument is a structure. If only its address is logged, nothing says what was asked. */
static const struct syscall_command adjtimex_commands[] = {
    {"ADJ_OFFSET_SS_READ", NO_NUMBER, HARMLESS},
    {"ADJ_*", NO_NUMBER, MEANS("", CHANGES_KERNEL("sets the clock"))},
    {"", ANY_NUMBER, MEANS("", .facility = "adjtimex")},
    {0},
};

/* The low byte says whose quota it is. */
static const struct syscall_command quotactl_commands[] = {
    {"Q_SYNC", 0x80000100, ~0xFFu, HARMLESS},
    {"Q_GETFMT", 0x80000400, ~0x1FFu, HARMLESS},
    {"Q_GET*", 0x80000700, ~0xFFu, HARMLESS},
    {"Q_XGET*", NO_NUMBER, HARMLESS},
    {0},
};

static const struct syscall reads_log = {NULL, "", READS("/dev/kmsg", "reads the kernel's log")};

static const struct syscall_command syslog_commands[] = {
    {"SYSLOG_ACTION_CLOSE", IS(0), HARMLESS},
    {"SYSLOG_ACTION_OPEN", IS(1), HARMLESS},
    {"SYSLOG_ACTION_READ", IS(2), &reads_log},
    {"SYSLOG_ACTION_READ_ALL", IS(3), &reads_log},
    {"SYSLOG_ACTION_SIZE_UNREAD", IS(9), HARMLESS},
    {"SYSLOG_ACTION_SIZE_BUFFER", IS(10), HARMLESS},
    {0},
};

/* The calls */

const struct syscall syscall_table[] = {
    {"clone", "", .action = SYSTEM_SPAWN},
    {"clone3", "", .action = SYSTEM_SPAWN},
    {"fork", "", .action = SYSTEM_SPAWN},
    {"vfork", "", .action = SYSTEM_SPAWN},
    {"execve", "pve", .action = SYSTEM_EXEC},
    {"execveat", "dpve", .action = SYSTEM_EXEC},
    {"exit_group", "n", .action = SYSTEM_EXIT},
    {"chdir", "p", .action = SYSTEM_CHDIR},
    {"fchdir", "d", .action = SYSTEM_CHDIR},
    {"getcwd", "t", .action = SYSTEM_GETCWD},
    {"umask", "m", .action = SYSTEM_UMASK},

    {"open", "pom=", .action = SYSTEM_OPEN},
    {"openat", "dpom=", .action = SYSTEM_OPEN},
    {"openat2", "dpo=", .action = SYSTEM_OPEN},
    {"open_by_handle_at", "--o=", .action = SYSTEM_OPEN},
    {"creat", "pm=", .action = SYSTEM_OPEN, .flags = CREAT_FLAGS},
    {"mknod", "pm", .action = SYSTEM_OPEN, .flags = NODE_FLAGS},
    {"mknodat", "dpm", .action = SYSTEM_OPEN, .flags = NODE_FLAGS},
    {"uselib", "p", .action = SYSTEM_OPEN, .flags = SYSTEM_READS},

    {"stat", "pS", .action = SYSTEM_PROBE},
    {"stat64", "pS", .action = SYSTEM_PROBE},
    {"lstat", "pS", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"lstat64", "pS", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"oldstat", "pS", .action = SYSTEM_PROBE},
    {"oldlstat", "pS", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"fstat", "dS", .action = SYSTEM_PROBE, .incidental = true},
    {"fstat64", "dS", .action = SYSTEM_PROBE, .incidental = true},
    {"newfstatat", "dpS", .action = SYSTEM_PROBE},
    {"fstatat", "dpS", .action = SYSTEM_PROBE},
    {"fstatat64", "dpS", .action = SYSTEM_PROBE},
    {"statx", "dpS", .action = SYSTEM_PROBE},
    {"access", "p", .action = SYSTEM_PROBE},
    {"faccessat", "dp", .action = SYSTEM_PROBE},
    {"faccessat2", "dp", .action = SYSTEM_PROBE},
    {"statfs", "p", .action = SYSTEM_PROBE},
    {"statfs64", "p", .action = SYSTEM_PROBE},
    {"getxattr", "p", .action = SYSTEM_PROBE},
    {"listxattr", "p", .action = SYSTEM_PROBE},
    {"lgetxattr", "p", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"llistxattr", "p", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"getxattrat", "dpF", .action = SYSTEM_PROBE},
    {"listxattrat", "dpF", .action = SYSTEM_PROBE},
    {"file_getattr", "dp--F", .action = SYSTEM_PROBE},
    {"fanotify_mark", "---dp", .action = SYSTEM_PROBE},
    {"inotify_add_watch", "-p", .action = SYSTEM_PROBE},
    {"name_to_handle_at", "dp", .action = SYSTEM_PROBE},
    {"readlink", "pt", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"readlinkat", "dpt", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},

    {"truncate", "p", .action = SYSTEM_TRUNCATE},
    {"truncate64", "p", .action = SYSTEM_TRUNCATE},
    {"ftruncate", "d", .action = SYSTEM_TRUNCATE},
    {"ftruncate64", "d", .action = SYSTEM_TRUNCATE},
    {"fallocate", "d", .action = SYSTEM_TRUNCATE},
    {"unlink", "p", .action = SYSTEM_DELETE},
    {"unlinkat", "dpF", .action = SYSTEM_DELETE},
    {"rmdir", "p", .action = SYSTEM_DELETE, .flags = SYSTEM_DIRECTORY},
    {"rename", "Pp", .action = SYSTEM_RENAME},
    {"renameat", "DPdp", .action = SYSTEM_RENAME},
    {"renameat2", "DPdpF", .action = SYSTEM_RENAME},
    {"mkdir", "pm", .action = SYSTEM_MKDIR},
    {"mkdirat", "dpm", .action = SYSTEM_MKDIR},
    {"link", "Pp", .action = SYSTEM_LINK, .flags = SYSTEM_NO_FOLLOW},
    {"linkat", "DPdpc", .action = SYSTEM_LINK, .flags = SYSTEM_NO_FOLLOW,
     .commands = linkat_commands},
    {"symlink", "Pp", .action = SYSTEM_LINK, .flags = SYSTEM_SYMBOLIC},
    {"symlinkat", "Pdp", .action = SYSTEM_LINK, .flags = SYSTEM_SYMBOLIC},

    {"mount", "-p-c", .action = SYSTEM_MOUNT, .commands = mount_commands},
    {"move_mount", "DPdp", .action = SYSTEM_MOUNT},
    {"umount", "p", .action = SYSTEM_REMOUNT, .text = "unmounted"},
    {"umount2", "p", .action = SYSTEM_REMOUNT, .text = "unmounted"},
    {"mount_setattr", "dp", .action = SYSTEM_REMOUNT, .text = "mount options"},
    {"fspick", "dp", .action = SYSTEM_REMOUNT, .text = "mount options"},
    {"fsconfig", "", .facility = "a detached mount"},
    {"fsmount", "", .facility = "a detached mount"},
    {"open_tree", "dpc=", .action = SYSTEM_OPEN, .commands = open_tree_commands},
    {"open_tree_attr", "", .facility = "a detached mount"},
    {"chroot", "p", .action = SYSTEM_CHROOT},
    {"pivot_root", "p", .action = SYSTEM_CHROOT},

    {"chmod", "pm", CHANGES_FILE("mode")},
    {"fchmod", "dm", CHANGES_FILE("mode")},
    {"fchmodat", "dpm", CHANGES_FILE("mode")},
    {"fchmodat2", "dpmF", CHANGES_FILE("mode")},
    {"chown", "p", CHANGES_FILE("owner")},
    {"chown32", "p", CHANGES_FILE("owner")},
    {"lchown", "p", CHANGES_FILE("owner"), .flags = SYSTEM_NO_FOLLOW},
    {"lchown32", "p", CHANGES_FILE("owner"), .flags = SYSTEM_NO_FOLLOW},
    {"fchown", "d", CHANGES_FILE("owner")},
    {"fchown32", "d", CHANGES_FILE("owner")},
    {"fchownat", "dp--F", CHANGES_FILE("owner")},
    {"utime", "p", CHANGES_FILE("times")},
    {"utimes", "p", CHANGES_FILE("times")},
    {"futimesat", "dp", CHANGES_FILE("times")},
    {"utimensat", "dp-F", CHANGES_FILE("times")},
    {"utimensat_time64", "dp-F", CHANGES_FILE("times")},
    {"setxattr", "p", CHANGES_FILE("attributes")},
    {"lsetxattr", "p", CHANGES_FILE("attributes"), .flags = SYSTEM_NO_FOLLOW},
    {"fsetxattr", "d", CHANGES_FILE("attributes")},
    {"setxattrat", "dpF", CHANGES_FILE("attributes")},
    {"file_setattr", "dp--F", CHANGES_FILE("attributes")},
    {"removexattr", "p", CHANGES_FILE("attributes")},
    {"lremovexattr", "p", CHANGES_FILE("attributes"), .flags = SYSTEM_NO_FOLLOW},
    {"fremovexattr", "d", CHANGES_FILE("attributes")},
    {"removexattrat", "dpF", CHANGES_FILE("attributes")},

    {"socket", "=", .action = SYSTEM_SOCKET},
    {"connect", "fa", .action = SYSTEM_CONNECT},
    {"getsockopt", "f-", .action = SYSTEM_CONNECTED},
    {"setsockopt", "--c", .commands = setsockopt_commands},
    {"bind", "fa", .action = SYSTEM_BIND},
    {"listen", "f", .action = SYSTEM_LISTEN},
    {"accept", "fa=", .action = SYSTEM_ACCEPT},
    {"accept4", "fa-F=", .action = SYSTEM_ACCEPT},

    {"pipe", "", .action = SYSTEM_PIPE},
    {"pipe2", "", .action = SYSTEM_PIPE},
    {"socketpair", "-F-", .action = SYSTEM_PIPE, .flags = SYSTEM_TWO_WAY},
    {"dup", "f=", .action = SYSTEM_DUP},
    {"dup2", "f=", .action = SYSTEM_DUP},
    {"dup3", "f-F=", .action = SYSTEM_DUP},
    {"close", "f", .action = SYSTEM_CLOSE},
    {"close_range", "f", .action = SYSTEM_CLOSE},
    {"fcntl", "-c", .commands = fcntl_commands},
    {"fcntl64", "-c", .commands = fcntl_commands},
    {"ioctl", "dc", .action = SYSTEM_CONTROL, .commands = ioctl_commands},
    {"memfd_create", "tF=", .action = SYSTEM_MEMORY},
    {"mmap", "--", .action = SYSTEM_MAP},
    {"mmap2", "--", .action = SYSTEM_MAP},

    /* These are read so that a descriptor that no line accounts for shows a filter. */
    {"epoll_create", "=", .action = SYSTEM_DUP, .incidental = true},
    {"epoll_create1", "=", .action = SYSTEM_DUP, .incidental = true},
    {"eventfd", "=", .action = SYSTEM_DUP, .incidental = true},
    {"eventfd2", "=", .action = SYSTEM_DUP, .incidental = true},
    {"inotify_init", "=", .action = SYSTEM_DUP, .incidental = true},
    {"inotify_init1", "=", .action = SYSTEM_DUP, .incidental = true},
    {"signalfd", "=", .action = SYSTEM_DUP, .incidental = true},
    {"signalfd4", "=", .action = SYSTEM_DUP, .incidental = true},
    {"timerfd_create", "=", .action = SYSTEM_DUP, .incidental = true},
    {"userfaultfd", "=", .action = SYSTEM_DUP, .incidental = true},

    {"sendfile", "rf#", .action = SYSTEM_COPY},
    {"sendfile64", "rf#", .action = SYSTEM_COPY},
    {"splice", "f-r#", .action = SYSTEM_COPY},
    {"tee", "fr#", .action = SYSTEM_COPY},
    {"copy_file_range", "f-r#", .action = SYSTEM_COPY},

    {"read", "b", RECEIVES},
    {"pread", "b", RECEIVES},
    {"pread64", "b", RECEIVES},
    {"readv", "b", RECEIVES},
    {"preadv", "b", RECEIVES},
    {"preadv2", "b", RECEIVES},
    {"recv", "a", RECEIVES},
    {"recvfrom", "a", RECEIVES},
    {"recvmsg", "h", RECEIVES},
    {"recvmmsg", "H", RECEIVES},
    {"recvmmsg_time64", "H", RECEIVES},
    {"write", "b", SENDS},
    {"pwrite", "b", SENDS},
    {"pwrite64", "b", SENDS},
    {"writev", "b", SENDS},
    {"pwritev", "b", SENDS},
    {"pwritev2", "b", SENDS},
    {"vmsplice", "b", SENDS},
    {"send", "a", SENDS},
    {"sendto", "a", SENDS},
    {"sendmsg", "h", SENDS},
    {"sendmmsg", "H", SENDS},

    {"kill", "is", SIGNALS},
    {"tkill", "is", SIGNALS},
    {"tgkill", "i-s", SIGNALS},
    {"rt_sigqueueinfo", "is", SIGNALS},
    {"rt_tgsigqueueinfo", "i-s", SIGNALS},
    {"pidfd_open", "i=", .action = SYSTEM_PIDFD},
    {"pidfd_send_signal", "fs", SIGNALS},
    {"setpriority", "wi", SCHEDULES},
    {"ioprio_set", "Wi", SCHEDULES},
    {"sched_setaffinity", "i", SCHEDULES},
    {"sched_setattr", "i", SCHEDULES},
    {"sched_setparam", "i", SCHEDULES},
    {"sched_setscheduler", "i", SCHEDULES},
    {"prctl", "c", .commands = prctl_commands},
    {"prlimit64", "i-!", CHANGES_PROCESS("changes another process's limits")},
    {"migrate_pages", "i", MOVES_PAGES},
    {"move_pages", "i--!", MOVES_PAGES},
    {"process_madvise", "f", MOVES_PAGES},
    {"process_mrelease", "f", MOVES_PAGES},
    {"kcmp", "ij", .action = SYSTEM_REACH, .text = "inspects another process"},
    {"get_robust_list", "i", .action = SYSTEM_REACH, .text = "inspects another process"},
    {"perf_event_open", "-i", .action = SYSTEM_REACH, .text = "samples another process"},
    {"process_vm_readv", "i",
     ENTERS_PROCESS(SYSTEM_READS, "mem", "reads another process's memory")},
    {"process_vm_writev", "i",
     ENTERS_PROCESS(SYSTEM_WRITES, "mem", "writes another process's memory"),
     .facility = "process_vm_writev"},
    {"pidfd_getfd", "f=", ENTERS_PROCESS(SYSTEM_READS, "fd", "takes another process's descriptor")},
    {"ptrace", "c", .facility = "ptrace", .commands = ptrace_commands},

    {"shmget", "k-K=", SEGMENTS},
    {"shmat", "n", SEGMENTS},
    {"shmctl", "nc", SEGMENTS, .commands = ipc_commands},
    {"semget", "k-K=", SEMAPHORES},
    {"semop", "n", SEMAPHORES},
    {"semtimedop", "n", SEMAPHORES},
    {"semtimedop_time64", "n", SEMAPHORES},
    {"semctl", "n-c", SEMAPHORES, .commands = ipc_commands},
    {"msgget", "kK=", MESSAGES},
    {"msgsnd", "n", MESSAGES},
    {"msgrcv", "n", MESSAGES},
    {"msgctl", "nc", MESSAGES, .commands = ipc_commands},
    {"mq_open", "qom", .action = SYSTEM_OPEN, QUEUES},
    {"mq_unlink", "q", .action = SYSTEM_DELETE, QUEUES},
    {"mq_timedsend", "Q", USES_QUEUE},
    {"mq_timedsend_time64", "Q", USES_QUEUE},
    {"mq_timedreceive", "Q", USES_QUEUE},
    {"mq_timedreceive_time64", "Q", USES_QUEUE},
    {"add_key", "", WRITES("/proc/keys", "changes a keyring")},
    {"request_key", "", READS("/proc/keys", "reads a keyring")},
    {"keyctl", "c", WRITES("/proc/keys", "changes a keyring"), .commands = keyctl_commands},

    {"sethostname", "", WRITES("/proc/sys/kernel/hostname", "sets the host name")},
    {"setdomainname", "", WRITES("/proc/sys/kernel/domainname", "sets the domain name")},
    {"settimeofday", "", SETS_CLOCK},
    {"stime", "", SETS_CLOCK},
    {"clock_settime", "", SETS_CLOCK},
    {"clock_settime64", "", SETS_CLOCK},
    {"adjtimex", "c", .commands = adjtimex_commands},
    {"clock_adjtime", "-c", .commands = adjtimex_commands},
    {"clock_adjtime64", "-c", .commands = adjtimex_commands},
    {"reboot", "", CHANGES_KERNEL("stops or restarts the machine")},
    {"kexec_load", "", CHANGES_KERNEL("loads another kernel")},
    {"kexec_file_load", "", CHANGES_KERNEL("loads another kernel")},
    {"init_module", "", CHANGES_MODULES, .facility = "a kernel module"},
    {"finit_module", "", CHANGES_MODULES, .facility = "a kernel module"},
    {"delete_module", "", CHANGES_MODULES},
    {"swapon", "", WRITES("/proc/swaps", "changes the swap space")},
    {"swapoff", "", WRITES("/proc/swaps", "changes the swap space")},
    {"acct", "", CHANGES_KERNEL("turns process accounting on or off")},
    {"quotactl", "c", CHANGES_KERNEL("changes disk quotas"), .commands = quotactl_commands},
    {"quotactl_fd", "-c", CHANGES_KERNEL("changes disk quotas"), .commands = quotactl_commands},
    {"syslog", "c", WRITES("/dev/kmsg", "clears or silences the kernel's log"),
     .commands = syslog_commands},
    {"vhangup", "", WRITES("/dev/tty", "takes over a terminal")},
    {"pciconfig_write", "", CHANGES_KERNEL("configures a device")},

    {"io_uring_setup", "", .facility = "io_uring"},
    {"io_uring_enter", "", .facility = "io_uring"},
    {"io_uring_register", "", .facility = "io_uring"},
    {"io_submit", "", .facility = "io_submit"},
    {"setns", "", .facility = "setns"},
    {"bpf", "", .facility = "bpf"},
    {"fanotify_init", "", .facility = "fanotify"},
    {"seccomp", "-c", .commands = seccomp_commands},
    {"iopl", "", .facility = "I/O ports"},
    {"ioperm", "", .facility = "I/O ports"},
    {"_sysctl", "", .facility = "sysctl"},

    /* Each stands for several calls, and is seen only if the log does not say which. */
    {"socketcall", "", .facility = "socketcall"},
    {"ipc", "", .facility = "ipc"},
    {"syscall", "", .facility = "syscall"},
    {0},
};
