/* The calls whose meaning depends on one argument. The numbers are those of x86, Arm and RISC-V. */
#include "input/syscalls/rows.h"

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
const struct syscall_command ioctl_commands[] = {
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

const struct syscall_command fcntl_commands[] = {
    {"F_DUPFD", IS(0), MEANS("f=", .action = SYSTEM_DUP)},
    {"F_DUPFD_CLOEXEC", IS(1030), MEANS("f=", .action = SYSTEM_DUP, .flags = SYSTEM_CLOSE_ON_EXEC)},
    {"F_SETFD", IS(2), MEANS("f-F", .action = SYSTEM_INHERIT)},
    {"F_SETOWN", IS(8), &directs_signals},
    {"F_SETOWN_EX", NO_NUMBER, &directs_signals},
    {0},
};

const struct syscall_command linkat_commands[] = {
    {"AT_SYMLINK_FOLLOW", HAS(0x400), MEANS("DPdp", .action = SYSTEM_LINK)},
    {0},
};

/* The source of any other mount is a device or a label. */
const struct syscall_command mount_commands[] = {
    {"MS_REMOUNT", HAS(0x20), MEANS("-p", .action = SYSTEM_REMOUNT, .text = "mount options")},
    {"MS_BIND", HAS(0x1000), MEANS("Pp", .action = SYSTEM_MOUNT)},
    {"MS_MOVE", HAS(0x2000), MEANS("Pp", .action = SYSTEM_MOUNT)},
    {0},
};

const struct syscall_command open_tree_commands[] = {
    {"OPEN_TREE_CLONE", HAS(1),
     MEANS("dp=", .action = SYSTEM_OPEN, .facility = "a detached mount")},
    {0},
};

static const struct syscall changes_firewall = {
    NULL, "", WRITES("/proc/net", "changes the firewall or the routes")};

/* An option's number means nothing without its level. */
const struct syscall_command setsockopt_commands[] = {
    {"*_SO_SET_*", NO_NUMBER, &changes_firewall},
    {"MRT_*", NO_NUMBER, &changes_firewall},
    {"MRT6_*", NO_NUMBER, &changes_firewall},
    {0},
};

static const struct syscall attaches = {
    NULL, "-i", ENTERS_PROCESS(SYSTEM_READS, "mem", "attaches to another process"),
    .facility = "ptrace"};

const struct syscall_command ptrace_commands[] = {
    {"PTRACE_ATTACH", IS(16), &attaches},
    {"PTRACE_SEIZE", IS(0x4206), &attaches},
    {0},
};

const struct syscall_command prctl_commands[] = {
    {"PR_SCHED_CORE", IS(62),
     MEANS("--i", CHANGES_PROCESS("changes how another process is scheduled"))},
    {0},
};

/* A listener overrules the filter of strace --seccomp-bpf, and can plant descriptors. */
const struct syscall_command seccomp_commands[] = {
    {"SECCOMP_FILTER_FLAG_NEW_LISTENER", HAS(8), MEANS("", .facility = "a seccomp listener")},
    {0},
};

const struct syscall_command ipc_commands[] = {
    {"IPC_STAT", IS(2), HARMLESS},    {"IPC_INFO", IS(3), HARMLESS},
    {"*_STAT*", NO_NUMBER, HARMLESS}, {"*_INFO", NO_NUMBER, HARMLESS},
    {"GET*", NO_NUMBER, HARMLESS},    {0},
};

static const struct syscall reads_keys = {NULL, "", READS("/proc/keys", "reads a keyring")};

const struct syscall_command keyctl_commands[] = {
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
const struct syscall_command adjtimex_commands[] = {
    {"ADJ_OFFSET_SS_READ", NO_NUMBER, HARMLESS},
    {"ADJ_*", NO_NUMBER, MEANS("", CHANGES_KERNEL("sets the clock"))},
    {"", ANY_NUMBER, MEANS("", .facility = "adjtimex")},
    {0},
};

/* The low byte says whose quota it is. */
const struct syscall_command quotactl_commands[] = {
    {"Q_SYNC", 0x80000100, ~0xFFu, HARMLESS},
    {"Q_GETFMT", 0x80000400, ~0x1FFu, HARMLESS},
    {"Q_GET*", 0x80000700, ~0xFFu, HARMLESS},
    {"Q_XGET*", NO_NUMBER, HARMLESS},
    {0},
};

static const struct syscall reads_log = {NULL, "", READS("/dev/kmsg", "reads the kernel's log")};

const struct syscall_command syslog_commands[] = {
    {"SYSLOG_ACTION_CLOSE", IS(0), HARMLESS},
    {"SYSLOG_ACTION_OPEN", IS(1), HARMLESS},
    {"SYSLOG_ACTION_READ", IS(2), &reads_log},
    {"SYSLOG_ACTION_READ_ALL", IS(3), &reads_log},
    {"SYSLOG_ACTION_SIZE_UNREAD", IS(9), HARMLESS},
    {"SYSLOG_ACTION_SIZE_BUFFER", IS(10), HARMLESS},
    {0},
};
