/* The system calls that matter, under their names on every architecture. */
#include "input/strace/call.h"

#define CREAT_FLAGS (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES)
#define NODE_FLAGS (SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_CREATED | SYSTEM_NO_FOLLOW)

static const struct syscall syscalls[] = {
    {"clone", "", .action = SYSTEM_SPAWN, .refine = refine_spawn},
    {"clone3", "", .action = SYSTEM_SPAWN, .refine = refine_spawn},
    {"fork", "", .action = SYSTEM_SPAWN, .refine = refine_spawn},
    {"vfork", "", .action = SYSTEM_SPAWN, .refine = refine_spawn},
    {"execve", "pve", .action = SYSTEM_EXEC},
    {"execveat", "dpve", .action = SYSTEM_EXEC},
    {"exit_group", "n", .action = SYSTEM_EXIT, .refine = refine_exit},
    {"chdir", "p", .action = SYSTEM_CHDIR},
    {"fchdir", "d", .action = SYSTEM_CHDIR},
    {"getcwd", "t", .action = SYSTEM_GETCWD},

    {"open", "p=", .action = SYSTEM_OPEN, .refine = refine_open},
    {"openat", "dp=", .action = SYSTEM_OPEN, .refine = refine_open},
    {"openat2", "dp=", .action = SYSTEM_OPEN, .refine = refine_open},
    {"open_by_handle_at", "--=", .action = SYSTEM_OPEN, .refine = refine_open},
    {"creat", "p=", .action = SYSTEM_OPEN, .flags = CREAT_FLAGS},
    {"mknod", "p", .action = SYSTEM_OPEN, .flags = NODE_FLAGS},
    {"mknodat", "dp", .action = SYSTEM_OPEN, .flags = NODE_FLAGS},

    {"stat", "p", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"stat64", "p", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"lstat", "p", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"lstat64", "p", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"fstat", "d", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"fstat64", "d", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"newfstatat", "dp", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"fstatat", "dp", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"fstatat64", "dp", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"statx", "dp", .action = SYSTEM_PROBE, .refine = refine_stat},
    {"access", "p", .action = SYSTEM_PROBE},
    {"faccessat", "dp", .action = SYSTEM_PROBE},
    {"faccessat2", "dp", .action = SYSTEM_PROBE},
    {"statfs", "p", .action = SYSTEM_PROBE},
    {"statfs64", "p", .action = SYSTEM_PROBE},
    {"getxattr", "p", .action = SYSTEM_PROBE},
    {"listxattr", "p", .action = SYSTEM_PROBE},
    {"lgetxattr", "p", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"llistxattr", "p", .action = SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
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
    {"mkdir", "p", .action = SYSTEM_MKDIR},
    {"mkdirat", "dp", .action = SYSTEM_MKDIR},
    {"link", "Pp", .action = SYSTEM_LINK, .flags = SYSTEM_NO_FOLLOW},
    {"linkat", "DPdp", .action = SYSTEM_LINK, .refine = refine_link},
    {"symlink", "Pp", .action = SYSTEM_LINK, .flags = SYSTEM_SYMBOLIC},
    {"symlinkat", "Pdp", .action = SYSTEM_LINK, .flags = SYSTEM_SYMBOLIC},
    {"mount", "Pp-", .action = SYSTEM_MOUNT, .refine = refine_mount},
    {"move_mount", "DPdp", .action = SYSTEM_MOUNT},
    {"open_tree", "dp=", .action = SYSTEM_OPEN, .flags = SYSTEM_PATH_ONLY},
    {"open_tree_attr", "dp=", .action = SYSTEM_OPEN, .flags = SYSTEM_PATH_ONLY},
    {"chroot", "p", .action = SYSTEM_CHROOT},
    {"pivot_root", "p", .action = SYSTEM_CHROOT},

    {"chmod", "pm", .action = SYSTEM_CHMOD},
    {"fchmod", "dm", .action = SYSTEM_CHMOD},
    {"fchmodat", "dpm", .action = SYSTEM_CHMOD},
    {"fchmodat2", "dpmF", .action = SYSTEM_CHMOD},
    {"chown", "p", .action = SYSTEM_CHMOD, .text = "owner"},
    {"chown32", "p", .action = SYSTEM_CHMOD, .text = "owner"},
    {"lchown", "p", .action = SYSTEM_CHMOD, .flags = SYSTEM_NO_FOLLOW, .text = "owner"},
    {"lchown32", "p", .action = SYSTEM_CHMOD, .flags = SYSTEM_NO_FOLLOW, .text = "owner"},
    {"fchown", "d", .action = SYSTEM_CHMOD, .text = "owner"},
    {"fchown32", "d", .action = SYSTEM_CHMOD, .text = "owner"},
    {"fchownat", "dp--F", .action = SYSTEM_CHMOD, .text = "owner"},
    {"utime", "p", .action = SYSTEM_CHMOD, .text = "times"},
    {"utimes", "p", .action = SYSTEM_CHMOD, .text = "times"},
    {"futimesat", "dp", .action = SYSTEM_CHMOD, .text = "times"},
    {"utimensat", "dp-F", .action = SYSTEM_CHMOD, .text = "times"},
    {"utimensat_time64", "dp-F", .action = SYSTEM_CHMOD, .text = "times"},
    {"setxattr", "p", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"lsetxattr", "p", .action = SYSTEM_CHMOD, .flags = SYSTEM_NO_FOLLOW, .text = "attributes"},
    {"fsetxattr", "d", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"setxattrat", "dpF", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"file_setattr", "dp--F", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"removexattr", "p", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"lremovexattr", "p", .action = SYSTEM_CHMOD, .flags = SYSTEM_NO_FOLLOW, .text = "attributes"},
    {"fremovexattr", "d", .action = SYSTEM_CHMOD, .text = "attributes"},
    {"removexattrat", "dpF", .action = SYSTEM_CHMOD, .text = "attributes"},

    {"socket", "=", .action = SYSTEM_SOCKET, .refine = refine_socket},
    {"connect", "fa", .action = SYSTEM_CONNECT},
    {"getsockopt", "f-", .action = SYSTEM_CONNECTED, .refine = refine_socket_error},
    {"bind", "fa", .action = SYSTEM_BIND},
    {"listen", "f", .action = SYSTEM_LISTEN},
    {"accept", "fa=", .action = SYSTEM_ACCEPT},
    {"accept4", "fa-F=", .action = SYSTEM_ACCEPT},

    {"pipe", "", .action = SYSTEM_PIPE, .refine = refine_pipe},
    {"pipe2", "", .action = SYSTEM_PIPE, .refine = refine_pipe},
    {"socketpair", "-F-", .action = SYSTEM_PIPE, .flags = SYSTEM_TWO_WAY, .refine = refine_pipe},
    {"dup", "f=", .action = SYSTEM_DUP},
    {"dup2", "f=", .action = SYSTEM_DUP},
    {"dup3", "f-F=", .action = SYSTEM_DUP},
    {"pidfd_getfd", "=", .action = SYSTEM_DUP, .flags = SYSTEM_CLOSE_ON_EXEC},
    {"close", "f", .action = SYSTEM_CLOSE},
    {"close_range", "f", .action = SYSTEM_CLOSE, .refine = refine_close_range},
    {"fcntl", "f", .action = SYSTEM_DUP, .refine = refine_fcntl},
    {"fcntl64", "f", .action = SYSTEM_DUP, .refine = refine_fcntl},
    {"ioctl", "f", .action = SYSTEM_INHERIT, .refine = refine_ioctl},
    {"memfd_create", "tF=", .action = SYSTEM_MEMORY},
    {"mmap", "--", .action = SYSTEM_MAP, .refine = refine_map},
    {"mmap2", "--", .action = SYSTEM_MAP, .refine = refine_map},

    {"sendfile", "rf", .action = SYSTEM_COPY, .refine = refine_copy},
    {"sendfile64", "rf", .action = SYSTEM_COPY, .refine = refine_copy},
    {"splice", "f-r", .action = SYSTEM_COPY, .refine = refine_copy},
    {"tee", "fr", .action = SYSTEM_COPY, .refine = refine_copy},
    {"copy_file_range", "f-r", .action = SYSTEM_COPY, .refine = refine_copy},

    {"io_uring_setup", "", .action = SYSTEM_BLIND, .text = "io_uring"},
    {"io_uring_enter", "", .action = SYSTEM_BLIND, .text = "io_uring"},
    {"io_submit", "", .action = SYSTEM_BLIND, .text = "io_submit"},
    {"ptrace", "", .action = SYSTEM_BLIND, .text = "ptrace"},
    {"process_vm_readv", "", .action = SYSTEM_BLIND, .text = "process_vm_readv"},
    {"process_vm_writev", "", .action = SYSTEM_BLIND, .text = "process_vm_writev"},
    {"setns", "", .action = SYSTEM_BLIND, .text = "setns"},
    {"init_module", "", .action = SYSTEM_BLIND, .text = "a kernel module"},
    {"finit_module", "", .action = SYSTEM_BLIND, .text = "a kernel module"},

    {"read", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"pread", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"pread64", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"readv", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"preadv", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"preadv2", .flags = SYSTEM_READS, .transfer = transfer_plain},
    {"recv", .flags = SYSTEM_READS, .transfer = transfer_addressed},
    {"recvfrom", .flags = SYSTEM_READS, .transfer = transfer_addressed},
    {"recvmsg", .flags = SYSTEM_READS, .transfer = transfer_message},
    {"recvmmsg", .flags = SYSTEM_READS, .transfer = transfer_messages},
    {"recvmmsg_time64", .flags = SYSTEM_READS, .transfer = transfer_messages},
    {"write", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"pwrite", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"pwrite64", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"writev", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"pwritev", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"pwritev2", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"vmsplice", .flags = SYSTEM_WRITES, .transfer = transfer_plain},
    {"send", .flags = SYSTEM_WRITES, .transfer = transfer_addressed},
    {"sendto", .flags = SYSTEM_WRITES, .transfer = transfer_addressed},
    {"sendmsg", .flags = SYSTEM_WRITES, .transfer = transfer_message},
    {"sendmmsg", .flags = SYSTEM_WRITES, .transfer = transfer_messages},
};

/*
 * strace prints a call that is newer than itself by its number, with no arguments decoded. These
 * touch no file or socket: rseq, epoll_pwait2, cachestat, map_shadow_stack, mseal and the futexes.
 */
static const char *const harmless_numbers[] = {
    "0x14e", "0x1b9", "0x1c1", "0x1c3", "0x1c5", "0x1c6", "0x1c7", "0x1c8", "0x1ce", NULL,
};

static const struct syscall unnamed = {"", "", .action = SYSTEM_BLIND,
                                       .text = "a system call that this strace is too old to name"};

/* `name` is not empty. The table is fixed, so a recording cannot lengthen its chains. */
static size_t first_slot(struct bytes name)
{
    const unsigned char *letters = (const unsigned char *)name.data;

    return (name.size * 131 + letters[0] * 37u + letters[name.size / 2] * 11u +
            letters[name.size - 1] * 5u) %
           SYSCALL_SLOTS;
}

void syscall_index_build(struct syscall_index *index)
{
    for (size_t row = 0; row < COUNT_OF(syscalls); row++) {
        size_t slot = first_slot(bytes_of(syscalls[row].name));

        while (index->slots[slot])
            slot = (slot + 1) % SYSCALL_SLOTS;
        index->slots[slot] = &syscalls[row];
    }
}

const struct syscall *syscall_find(const struct syscall_index *index, struct bytes name)
{
    if (!name.size)
        return NULL;

    size_t slot = first_slot(name);

    while (index->slots[slot] && !bytes_is(name, index->slots[slot]->name))
        slot = (slot + 1) % SYSCALL_SLOTS;

    if (!index->slots[slot] && bytes_skip(&name, "syscall_"))
        return bytes_among(name, harmless_numbers) ? NULL : &unnamed;
    return index->slots[slot];
}
