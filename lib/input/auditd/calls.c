#include "input/auditd/calls.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include "input/common/open_flags.h"

/* The places of arguments count from 1, so that 0 is none. */
struct call {
    const char *name;
    enum system_action action;
    uint8_t directory; /* the descriptor that the path starts from, or that stands for it */
    uint8_t source_directory;
    uint8_t open_flags;
    uint32_t flags;
    const char *text;
};

static const struct call calls[] = {
    {"openat", SYSTEM_OPEN, .directory = 1, .open_flags = 3},
    {"open", SYSTEM_OPEN, .open_flags = 2},
    {"openat2", SYSTEM_OPEN, .directory = 1},
    {"creat", SYSTEM_OPEN, .flags = SYSTEM_WRITES | SYSTEM_CREATES | SYSTEM_TRUNCATES},
    {"mknod", SYSTEM_OPEN, .flags = SYSTEM_WRITES | SYSTEM_CREATES},
    {"mknodat", SYSTEM_OPEN, .directory = 1, .flags = SYSTEM_WRITES | SYSTEM_CREATES},
    {"execve", SYSTEM_EXEC, .directory = 0},
    {"execveat", SYSTEM_EXEC, .directory = 1},
    {"exit_group", SYSTEM_EXIT, .directory = 0},
    {"stat", SYSTEM_PROBE, .directory = 0},
    {"lstat", SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"access", SYSTEM_PROBE, .directory = 0},
    {"readlink", SYSTEM_PROBE, .flags = SYSTEM_NO_FOLLOW},
    {"newfstatat", SYSTEM_PROBE, .directory = 1},
    {"statx", SYSTEM_PROBE, .directory = 1},
    {"faccessat", SYSTEM_PROBE, .directory = 1},
    {"faccessat2", SYSTEM_PROBE, .directory = 1},
    {"readlinkat", SYSTEM_PROBE, .directory = 1, .flags = SYSTEM_NO_FOLLOW},
    {"truncate", SYSTEM_TRUNCATE, .directory = 0},
    {"ftruncate", SYSTEM_TRUNCATE, .directory = 1},
    {"unlink", SYSTEM_DELETE, .directory = 0},
    {"unlinkat", SYSTEM_DELETE, .directory = 1},
    {"rmdir", SYSTEM_DELETE, .flags = SYSTEM_DIRECTORY},
    {"rename", SYSTEM_RENAME, .directory = 0},
    {"renameat", SYSTEM_RENAME, .directory = 3, .source_directory = 1},
    {"renameat2", SYSTEM_RENAME, .directory = 3, .source_directory = 1},
    {"mkdir", SYSTEM_MKDIR, .directory = 0},
    {"mkdirat", SYSTEM_MKDIR, .directory = 1},
    {"link", SYSTEM_LINK, .directory = 0},
    {"linkat", SYSTEM_LINK, .directory = 3, .source_directory = 1},
    {"symlink", SYSTEM_LINK, .flags = SYSTEM_SYMBOLIC},
    {"symlinkat", SYSTEM_LINK, .directory = 2, .flags = SYSTEM_SYMBOLIC},
    {"chmod", SYSTEM_CHMOD, .text = "mode"},
    {"fchmod", SYSTEM_CHMOD, .directory = 1, .text = "mode"},
    {"fchmodat", SYSTEM_CHMOD, .directory = 1, .text = "mode"},
    {"fchmodat2", SYSTEM_CHMOD, .directory = 1, .text = "mode"},
    {"chown", SYSTEM_CHMOD, .text = "owner"},
    {"lchown", SYSTEM_CHMOD, .text = "owner"},
    {"fchown", SYSTEM_CHMOD, .directory = 1, .text = "owner"},
    {"fchownat", SYSTEM_CHMOD, .directory = 1, .text = "owner"},
    {"utime", SYSTEM_CHMOD, .text = "times"},
    {"utimes", SYSTEM_CHMOD, .text = "times"},
    {"futimesat", SYSTEM_CHMOD, .directory = 1, .text = "times"},
    {"utimensat", SYSTEM_CHMOD, .directory = 1, .text = "times"},
    {"setxattr", SYSTEM_CHMOD, .text = "attributes"},
    {"lsetxattr", SYSTEM_CHMOD, .text = "attributes"},
    {"fsetxattr", SYSTEM_CHMOD, .directory = 1, .text = "attributes"},
    {"removexattr", SYSTEM_CHMOD, .text = "attributes"},
    {"lremovexattr", SYSTEM_CHMOD, .text = "attributes"},
    {"fremovexattr", SYSTEM_CHMOD, .directory = 1, .text = "attributes"},
    {"connect", SYSTEM_CONNECT, .directory = 0},
    {"sendto", SYSTEM_CONNECT, .flags = SYSTEM_DATAGRAM},
    {"sendmsg", SYSTEM_CONNECT, .flags = SYSTEM_DATAGRAM},
    {"sendmmsg", SYSTEM_CONNECT, .flags = SYSTEM_DATAGRAM},
    {"bind", SYSTEM_BIND, .directory = 0},
    {"listen", SYSTEM_LISTEN, .directory = 0},
    {"io_uring_setup", SYSTEM_BLIND, .text = "io_uring"},
    {"ptrace", SYSTEM_BLIND, .text = "ptrace"},
    {"process_vm_readv", SYSTEM_BLIND, .text = "process_vm_readv"},
    {"process_vm_writev", SYSTEM_BLIND, .text = "process_vm_writev"},
    {"setns", SYSTEM_BLIND, .text = "setns"},
    {"init_module", SYSTEM_BLIND, .text = "a kernel module"},
    {"finit_module", SYSTEM_BLIND, .text = "a kernel module"},
};

static const struct call *find_call(struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(calls); index++) {
        if (bytes_is(name, calls[index].name))
            return &calls[index];
    }
    return NULL;
}

static struct bytes print_address(int family, const char *bytes, struct arena *arena)
{
    char text[INET6_ADDRSTRLEN];

    return arena_copy(arena, bytes_of(inet_ntop(family, bytes, text, sizeof text)));
}

static struct bytes socket_path(struct bytes name, struct arena *arena)
{
    bool is_abstract = name.size && name.data[0] == '\0';

    name = bytes_from(name, is_abstract);
    name = bytes_cut(&name, '\0');
    return arena_printf(arena, "%s%.*s", is_abstract ? "@" : "", BYTES_PRINTF(name));
}

/* Linux's struct sockaddr. The family is in the machine's byte order, and is below 256. */
static struct address decode_address(struct bytes raw, struct arena *arena)
{
    enum {
        UNIX = 1,
        INET = 2,
        INET6 = 10,
        PACKET = 17,
        VSOCK = 40
    };
    const unsigned char *bytes = (const unsigned char *)raw.data;
    int family = raw.size >= 2 ? bytes[0] | bytes[1] : 0;
    uint16_t port = (uint16_t)(raw.size >= 4 ? bytes[2] << 8 | bytes[3] : 0);

    if (family == INET && raw.size >= 8)
        return (struct address){ADDRESS_INTERNET, port,
                                print_address(AF_INET, raw.data + 4, arena)};
    if (family == INET6 && raw.size >= 24)
        return (struct address){ADDRESS_INTERNET, port,
                                print_address(AF_INET6, raw.data + 8, arena)};
    if (family == UNIX)
        return (struct address){ADDRESS_UNIX, 0, socket_path(bytes_from(raw, 2), arena)};
    if (family == PACKET || family == VSOCK)
        return (struct address){.family = ADDRESS_RAW};
    return (struct address){.family = ADDRESS_OTHER};
}

static enum audit_reading decode_network(const struct audit_fields *fields, struct arena *arena,
                                         struct system_event *event)
{
    if (event->action == SYSTEM_LISTEN)
        return AUDIT_READ;

    /* A send on a connected socket names no address. */
    if (!fields->address.size)
        return event->flags & SYSTEM_DATAGRAM ? AUDIT_OF_NO_INTEREST : AUDIT_INCOMPLETE;

    event->address = decode_address(fields->address, arena);
    if (event->address.family == ADDRESS_RAW) {
        event->action = SYSTEM_BLIND;
        event->text = BYTES("a packet or vsock socket");
    }
    return event->address.family == ADDRESS_OTHER ? AUDIT_OF_NO_INTEREST : AUDIT_READ;
}

static struct system_path locate(const struct audit_fields *fields, const struct audit_path *path,
                                 size_t directory)
{
    struct system_path located = {.name = path->name};
    int32_t number =
        directory ? (int32_t)(uint32_t)fields->arguments[directory - 1] : DESCRIPTOR_CWD;

    if (number != DESCRIPTOR_CWD && !(path->name.data && bytes_starts(path->name, "/")))
        located.directory = (struct descriptor){.known = true, .number = number};
    return located;
}

static void decode_open(const struct audit_fields *fields, const struct call *call,
                        const struct audit_path *path, struct system_event *event)
{
    if (call->open_flags)
        event->flags = open_flags_decode(fields->arguments[call->open_flags - 1]);
    else if (fields->has_open_flags)
        event->flags = open_flags_decode(fields->open_flags);
    else if (!call->flags)
        event->flags = path->is_created ? SYSTEM_WRITES : SYSTEM_READS;

    if (path->is_created)
        event->flags |= SYSTEM_CREATES | SYSTEM_CREATED;
    if (!fields->failed && fields->result > 0 && fields->result <= INT32_MAX)
        event->result = (struct descriptor){.known = true, .number = (int32_t)fields->result};
}

/*
 * A call's paths come with their parent directories, and an exec's with its interpreters. One that
 * fails may have only a PARENT, which then holds the name that was given.
 */
static enum audit_reading decode_paths(const struct audit_fields *fields, const struct call *call,
                                       struct system_event *event)
{
    const struct audit_path *first = NULL;
    const struct audit_path *last = NULL;

    if (!fields->path_count)
        return event->action == SYSTEM_PROBE ? AUDIT_OF_NO_INTEREST : AUDIT_INCOMPLETE;

    for (const struct audit_path *path = fields->paths; path < fields->paths + fields->path_count;
         path++) {
        if (!path->is_parent && (path->name.data || !first)) {
            first = first && first->name.data ? first : path;
            last = path;
        }
    }
    if (!last)
        first = last = &fields->paths[fields->path_count - 1];

    bool has_source = event->action == SYSTEM_RENAME || event->action == SYSTEM_LINK;
    const struct audit_path *target = has_source ? last : first;

    event->path = locate(fields, target, call->directory);
    if (has_source && first != last)
        event->source = locate(fields, first, call->source_directory);
    if (event->action == SYSTEM_OPEN)
        decode_open(fields, call, target, event);
    if (target->is_directory && !target->is_parent)
        event->flags |= SYSTEM_DIRECTORY;

    return event->path.name.data || event->path.directory.known ? AUDIT_READ : AUDIT_INCOMPLETE;
}

static enum audit_reading decode_exec(const struct audit_fields *fields, const struct call *call,
                                      struct system_event *event)
{
    event->argv = fields->argv;
    if (decode_paths(fields, call, event) == AUDIT_READ)
        return AUDIT_READ;

    /* After a failure, `exe` is still the caller. */
    event->path = (struct system_path){.name = fields->exe};
    return fields->failed || !fields->exe.size ? AUDIT_INCOMPLETE : AUDIT_READ;
}

enum audit_reading audit_call_decode(const struct audit_fields *fields, struct arena *arena,
                                     struct system_event *event, enum aspect *aspect)
{
    const struct call *call = find_call(fields->call);

    if (!call)
        return AUDIT_OF_NO_INTEREST;

    *event = (struct system_event){
        .action = call->action,
        .flags = call->flags,
        .text = bytes_of(call->text),
        .pid = fields->pid,
        .parent = fields->parent,
        .failed = fields->failed,
        .error = fields->error,
        .exe = fields->exe,
        .cwd = fields->cwd,
    };

    switch (call->action) {
    case SYSTEM_EXEC:
        *aspect = ASPECT_PROCESS;
        return decode_exec(fields, call, event);
    case SYSTEM_EXIT:
        *aspect = ASPECT_PROCESS;
        event->number = (int64_t)(fields->arguments[0] & 0xFF);
        return AUDIT_READ;
    case SYSTEM_BLIND:
        *aspect = ASPECT_PROCESS;
        return AUDIT_READ;
    case SYSTEM_CONNECT:
    case SYSTEM_BIND:
    case SYSTEM_LISTEN:
        *aspect = ASPECT_NETWORK;
        return decode_network(fields, arena, event);
    default:
        *aspect = ASPECT_FILE;
        return decode_paths(fields, call, event);
    }
}
