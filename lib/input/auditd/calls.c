#include "input/auditd/calls.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "input/syscalls/syscalls.h"

/* The value of the first argument with one of these letters. False if the record lacks it. */
static bool find_argument(const struct audit_fields *fields, const struct syscall *call,
                          const char *letters, uint64_t *value)
{
    size_t place = syscall_place(call, letters);

    if (!place || place > AUDIT_ARGUMENT_COUNT)
        return false;

    *value = fields->arguments[place - 1];
    return true;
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
        NETLINK = 16,
        ALG = 38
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
    if (family <= INET || family == INET6 || family == NETLINK || family == ALG)
        return (struct address){0};
    return (struct address){.family = ADDRESS_RAW};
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
        event->action = SYSTEM_NOTHING;
        event->facility = "a packet or vsock socket, or another without an internet address";
    }
    return event->address.family ? AUDIT_READ : AUDIT_OF_NO_INTEREST;
}

/* `letter` is that of the descriptor that the path starts from, or that stands for it. */
static struct system_path locate(const struct audit_fields *fields, const struct syscall *call,
                                 const struct audit_path *path, const char *letter)
{
    struct system_path located = {.name = path->name};
    uint64_t directory;

    if (find_argument(fields, call, letter, &directory) && (int32_t)directory != DESCRIPTOR_CWD &&
        !bytes_starts(path->name, "/"))
        located.directory = (struct descriptor){.known = true, .number = (int32_t)directory};
    return located;
}

static void decode_open(const struct audit_fields *fields, const struct syscall *call,
                        const struct audit_path *path, struct system_event *event)
{
    uint64_t flags;

    /* openat2's argument is only the address of its flags. */
    if (fields->has_open_flags)
        event->flags |= syscall_open_flags(fields->open_flags);
    else if (strcmp(event->syscall, "openat2") != 0 && find_argument(fields, call, "o", &flags))
        event->flags |= syscall_open_flags(flags);
    else if (!call->flags)
        event->flags |= path->is_created ? SYSTEM_WRITES : SYSTEM_READS;

    if (path->is_created)
        event->flags |= SYSTEM_CREATES | SYSTEM_CREATED;
}

/*
 * A call's paths come with their parent directories, and an exec's with its interpreters. One that
 * fails may have only a PARENT, which then holds the name that was given.
 */
static enum audit_reading decode_paths(const struct audit_fields *fields,
                                       const struct syscall *call, struct arena *arena,
                                       struct system_event *event)
{
    const struct audit_path *first = NULL;
    const struct audit_path *last = NULL;

    if (!fields->path_count && event->action == SYSTEM_PROBE)
        return AUDIT_OF_NO_INTEREST;

    /* A call on a descriptor need not have a path. */
    if (!fields->path_count) {
        event->path = locate(fields, call, &(struct audit_path){0}, "d");
        return syscall_place(call, "pq") ? AUDIT_INCOMPLETE : AUDIT_READ;
    }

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

    if (syscall_place(call, "q"))
        syscall_take_queue(event, target->name, arena);
    else
        event->path = locate(fields, call, target, "d");
    if (has_source && first != last)
        event->source = locate(fields, call, first, "D");
    if (event->action == SYSTEM_OPEN)
        decode_open(fields, call, target, event);
    if (target->is_directory && !target->is_parent)
        event->flags |= SYSTEM_DIRECTORY;

    return event->path.name.data || event->path.directory.known ? AUDIT_READ : AUDIT_INCOMPLETE;
}

static enum audit_reading decode_exec(const struct audit_fields *fields, const struct syscall *call,
                                      struct arena *arena, struct system_event *event)
{
    event->argv = fields->argv;
    if (decode_paths(fields, call, arena, event) == AUDIT_READ)
        return AUDIT_READ;

    /* After a failure, `exe` is still the caller. */
    event->path = (struct system_path){.name = fields->exe};
    return fields->failed || !fields->exe.size ? AUDIT_INCOMPLETE : AUDIT_READ;
}

/* False if the call only asks. */
static bool take_number(char letter, uint64_t value, struct arena *arena,
                        struct system_event *event)
{
    enum {
        PRIO_USER = 2,
        IOPRIO_WHO_USER = 3,
        CREAT_AND_EXCL = 03000,
    };
    int32_t number = (int32_t)value;

    switch (letter) {
    case 'm':
        event->mode = value & 07777;
        event->flags |= SYSTEM_HAS_MODE;
        break;
    case 'i':
    case 'j':
        syscall_take_target(event, letter, (struct process_id){number, number});
        break;
    case 's':
        event->signal = number >= 0 && number < SIGNAL_NAME_COUNT
                            ? bytes_of(signal_names[number])
                            : arena_printf(arena, "%d", number);
        return number != 0;
    case 'w':
    case 'W':
        event->flags |=
            number == (letter == 'w' ? PRIO_USER : IOPRIO_WHO_USER) ? SYSTEM_EVERYONE : 0;
        break;
    case 'k':
    case 'n':
        event->flags |= letter == 'k' ? SYSTEM_BY_KEY : 0;
        event->number = number;
        break;
    case 'K':
        event->flags |= (number & CREAT_AND_EXCL) == CREAT_AND_EXCL ? SYSTEM_CREATED : 0;
        break;
    case 'c':
        event->text = event->text.size ? event->text : arena_printf(arena, "%#x", (unsigned)number);
        break;
    case '!':
        return value != 0;
    default:
        break;
    }

    return true;
}

static bool take_numbers(const struct audit_fields *fields, const struct syscall *call,
                         struct arena *arena, struct system_event *event)
{
    if (syscall_place(call, "=") && !fields->failed && fields->result >= 0 &&
        fields->result <= INT32_MAX)
        event->result = (struct descriptor){.known = true, .number = (int32_t)fields->result};

    for (size_t index = 0; index < AUDIT_ARGUMENT_COUNT && call->shape[index]; index++) {
        if (!take_number(call->shape[index], fields->arguments[index], arena, event))
            return false;
    }

    return true;
}

/* The flags of clone3 are behind a pointer. A thread that is taken for a child never shows. */
static enum audit_reading decode_spawn(const struct audit_fields *fields,
                                       struct system_event *event)
{
    enum {
        CLONE_FLAG_THREAD = 0x10000
    };
    bool is_thread = bytes_is(fields->call, "clone") && fields->arguments[0] & CLONE_FLAG_THREAD;

    event->target = (struct process_id){fields->result, fields->result};
    return fields->failed || fields->result <= 0 || is_thread ? AUDIT_OF_NO_INTEREST : AUDIT_READ;
}

static enum audit_reading decode_action(const struct audit_fields *fields,
                                        const struct syscall *call, struct arena *arena,
                                        struct system_event *event, enum aspect *aspect)
{
    switch (call->action) {
    case SYSTEM_NOTHING:
        return call->facility ? AUDIT_READ : AUDIT_OF_NO_INTEREST;
    case SYSTEM_SPAWN:
        return decode_spawn(fields, event);
    case SYSTEM_EXEC:
        return decode_exec(fields, call, arena, event);
    case SYSTEM_EXIT:
        event->number &= 0xFF;
        return AUDIT_READ;
    case SYSTEM_REACH:
        event->descriptor = locate(fields, call, &(struct audit_path){0}, "f").directory;
        return AUDIT_READ;
    case SYSTEM_USE:
    case SYSTEM_SHARE:
    case SYSTEM_PIDFD:
        return AUDIT_READ;
    case SYSTEM_TRANSFER:
        if (!(call->flags & SYSTEM_WRITES) || !syscall_place(call, "ahH"))
            return AUDIT_OF_NO_INTEREST;
        event->action = SYSTEM_CONNECT;
        event->flags = SYSTEM_DATAGRAM;
        __attribute__((fallthrough));
    case SYSTEM_CONNECT:
    case SYSTEM_BIND:
    case SYSTEM_LISTEN:
        *aspect = ASPECT_NETWORK;
        return decode_network(fields, arena, event);
    default:
        *aspect = ASPECT_FILE;

        /* The others only keep track of processes and descriptors, which each record does itself.
         */
        return (call->action >= SYSTEM_OPEN && call->action <= SYSTEM_CHROOT) ||
                       call->action == SYSTEM_CONTROL
                   ? decode_paths(fields, call, arena, event)
                   : AUDIT_OF_NO_INTEREST;
    }
}

/* A service has no session, so its user has to stand for one. */
static int64_t find_login(const struct audit_fields *fields)
{
    return fields->session == UINT32_MAX ? -1 - (fields->user & UINT32_MAX) : fields->session;
}

static enum audit_reading decode_call(const struct audit_fields *fields, struct arena *arena,
                                      struct system_event *event, enum aspect *aspect)
{
    bool is_named = !bytes_starts(fields->call, "unknown") && !bytes_starts(fields->call, "?");
    const struct syscall *row =
        is_named ? syscall_find(fields->call) : syscall_find_number((uint64_t)fields->call_number);
    const struct syscall *call = row;
    uint64_t command;

    if (row && !is_named && !*row->name)
        return AUDIT_UNKNOWN;
    if (row && find_argument(fields, row, "c", &command))
        call = syscall_choose_number(row, (uint32_t)command);
    if (!call)
        return AUDIT_OF_NO_INTEREST;

    *event = (struct system_event){
        .syscall = row->name,
        .pid = fields->pid,
        .parent = fields->parent,
        .login = find_login(fields),
        .failed = fields->failed,
        .error = fields->error,
        .exe = fields->exe,
        .cwd = fields->cwd,
    };
    syscall_begin_event(call, event);
    *aspect = ASPECT_PROCESS;

    return take_numbers(fields, call, arena, event)
               ? decode_action(fields, call, arena, event, aspect)
               : AUDIT_OF_NO_INTEREST;
}

/* By enum io_uring_op, the calls that do the same with only a path or an address. */
static const char *const ring_calls[] = {
    [16] = "connect", [18] = "open",    [28] = "open", [35] = "rename", [36] = "unlink",
    [37] = "mkdir",   [38] = "symlink", [39] = "link", [56] = "bind",
};

/* Reads and writes through a ring are never audited, so it is a way to act unseen in any case. */
static enum audit_reading decode_ring(const struct audit_fields *fields, struct arena *arena,
                                      struct system_event *event, enum aspect *aspect)
{
    struct audit_fields like = *fields;
    uint64_t operation = (uint64_t)fields->ring_operation;

    /* The kernel tries such an operation again, and logs that too. */
    if (bytes_is(fields->error, "EAGAIN"))
        return AUDIT_OF_NO_INTEREST;

    like.call = bytes_of(operation < COUNT_OF(ring_calls) ? ring_calls[operation] : NULL);
    for (size_t index = 0; index < fields->path_count; index++)
        like.arguments[1] |= fields->paths[index].is_created ? O_WRONLY : 0;

    if (!like.call.data || decode_call(&like, arena, event, aspect) != AUDIT_READ) {
        like.call = BYTES("io_uring_enter");
        return decode_call(&like, arena, event, aspect);
    }

    event->flags &= ~(uint32_t)SYSTEM_HAS_MODE;
    event->facility = "io_uring";
    return AUDIT_READ;
}

enum audit_reading audit_call_decode(const struct audit_fields *fields, struct arena *arena,
                                     struct system_event *event, enum aspect *aspect)
{
    return (fields->call.data ? decode_call : decode_ring)(fields, arena, event, aspect);
}
