#include "input/strace/call.h"

#include "input/strace/argument.h"

static void take_result(struct strace_call *call, struct system_event *event)
{
    if (call->result.ending != ENDING_VALUE || call->result.value > INT32_MAX)
        return;

    event->result = (struct descriptor){
        .known = true,
        .number = (int32_t)call->result.value,
        .shown = argument_shown(call->result.shown, &call->reader->arena),
    };
}

/* The content of a link, or a directory's name. Half of one is worse than none. */
static struct bytes take_whole_string(struct bytes *rest, struct arena *arena)
{
    struct bytes argument = argument_take(rest);

    return bytes_ends(argument, "...") ? BYTES_ABSENT : argument_take_string(&argument, arena);
}

static void take_mode(struct bytes argument, struct system_event *event)
{
    if (argument.size) {
        event->mode = argument_mode(argument);
        event->flags |= SYSTEM_HAS_MODE;
    }
}

/* openat2 has them in a structure, with the mode. */
static void take_open_flags(struct bytes argument, struct system_event *event)
{
    event->flags |= argument_flags(argument);
    take_mode(argument_member(argument, "mode="), event);

    if (event->flags & SYSTEM_PATH_ONLY) {
        event->flags &= ~(uint32_t)(SYSTEM_READS | SYSTEM_WRITES | SYSTEM_CREATES);
    } else if (!(event->flags & (SYSTEM_READS | SYSTEM_WRITES))) {
        /* A mode that was printed as a number still gives access to the file. */
        event->flags |= SYSTEM_READS | (argument.size ? SYSTEM_OBSCURE : 0);
    }

    /* Without O_CREAT, O_EXCL promises nothing. */
    if (!(event->flags & SYSTEM_CREATES))
        event->flags &= ~(uint32_t)SYSTEM_CREATED;
}

static void take_file_type(const struct strace_call *call, struct system_event *event)
{
    struct bytes rest = call->result.ending == ENDING_VALUE ? call->arguments : BYTES_ABSENT;

    /* The type is S_IFDIR or the like, and few words before it have an F. */
    while (rest.size && !bytes_ends(bytes_cut(&rest, 'F'), "S_I"))
        continue;

    if (bytes_starts(rest, "DIR"))
        event->flags |= SYSTEM_DIRECTORY;
    if (bytes_starts(rest, "LNK"))
        event->flags |= SYSTEM_NO_FOLLOW;
}

/* A few calls have their argument in brackets, or as a member of a structure. */
static struct bytes unwrapped(struct bytes argument, const char *member)
{
    if (bytes_starts(argument, "["))
        return argument_inside(argument);

    return bytes_starts(argument, "{") ? argument_member(argument, member) : argument;
}

static void take_target(struct bytes argument, char letter, struct system_event *event)
{
    struct bytes text = unwrapped(argument, "pid=");
    int64_t id = 0;

    bytes_take_integer(&text, &id);
    syscall_take_target(event, letter, (struct process_id){strace_translated_pid(text, id), id});
}

static struct descriptor take_descriptor(struct bytes *rest, struct arena *arena)
{
    if (!bytes_starts(*rest, "{") && !bytes_starts(*rest, "argp={"))
        return argument_take_descriptor(rest, arena);

    struct bytes source = unwrapped(argument_take_value(rest), "src_fd=");

    return argument_take_descriptor(&source, arena);
}

/* strace prints a bare pointer if it may not read the process's memory, or was told not to. */
static void note_if_pointer(struct bytes rest, struct system_event *event)
{
    struct bytes argument = argument_take(&rest);

    if (bytes_contains(bytes_head(argument, 16), "0x") && !bytes_contains(argument, "{") &&
        !bytes_is(event->error, "EFAULT") && event->action != SYSTEM_ACCEPT)
        event->flags |= SYSTEM_OBSCURE;
}

/* The letters of calls that open no file, and "-". False if the call only asks. */
static bool take_outside_argument(struct strace_call *call, char letter, struct system_event *event)
{
    struct arena *arena = &call->reader->arena;
    struct bytes argument = argument_take_value(&call->arguments);

    switch (letter) {
    case 'i':
    case 'j':
        take_target(argument, letter, event);
        break;
    case 's':
        event->signal = bytes_head(argument, 32);
        return !bytes_is(argument, "0");
    case 'w':
    case 'W':
        event->flags |= bytes_contains(argument, "_USER") ? SYSTEM_EVERYONE : 0;
        break;
    case 'q':
        syscall_take_queue(event, argument_take_string(&argument, arena), arena);
        break;
    case 'Q':
        syscall_take_queue(event, argument_take_descriptor(&argument, arena).shown, arena);
        break;
    case 'k':
        event->flags |= SYSTEM_BY_KEY;
        argument_number(argument, &event->number);
        break;
    case 'K':
        event->flags |= bytes_contains(argument, "IPC_CREAT|IPC_EXCL") ? SYSTEM_CREATED : 0;
        break;
    case 'c':
        event->text = event->text.size ? event->text : bytes_head(argument, 80);
        break;
    case '!':
        return !bytes_is(argument, "NULL");
    default:
        break;
    }

    return true;
}

/* False if the call turns out to be of no interest. */
static bool take_argument(struct strace_call *call, char letter, struct system_event *event)
{
    struct bytes *rest = &call->arguments;
    struct arena *arena = &call->reader->arena;
    struct bytes argument = *rest;
    bool cut = false;

    switch (letter) {
    case 'd':
        event->path.directory = argument_take_descriptor(rest, arena);
        break;
    case 'p':
        event->path.name = argument_take_string(rest, arena);
        if (!event->path.name.data)
            note_if_pointer(argument, event);
        break;
    case 'D':
        event->source.directory = argument_take_descriptor(rest, arena);
        break;
    case 'P':
        event->source.name = argument_take_string(rest, arena);
        break;
    case 'f':
        event->descriptor = take_descriptor(rest, arena);
        break;
    case 'r':
        event->result = argument_take_descriptor(rest, arena);
        break;
    case 'a':
        note_if_pointer(argument, event);
        event->address = argument_address(argument_take(rest), arena);
        break;
    case 't':
        event->text = take_whole_string(rest, arena);
        break;
    case 'm':
        take_mode(argument_take(rest), event);
        break;
    case 'o':
        take_open_flags(argument_take(rest), event);
        break;
    case 'S':
        take_file_type(call, event);
        break;
    case 'v':
        event->argv = argument_words(argument_take(rest), arena, &cut);
        event->flags |= cut ? SYSTEM_CUT : 0;
        break;
    case 'e':
        event->environment = argument_words(argument_take(rest), arena, NULL);
        break;
    case 'F':
        event->flags |= argument_flags(argument_take(rest));
        break;
    case 'n':
        argument = argument_take_value(rest);
        bytes_take_integer(&argument, &event->number);
        break;
    case '=':
        take_result(call, event);
        break;
    case '#':
        event->number = call->result.value;
        return event->number > 0;
    default:
        return take_outside_argument(call, letter, event);
    }

    return true;
}

static bool refine_socket_error(struct strace_call *call, struct system_event *event)
{
    if (!bytes_contains(argument_take(&call->arguments), "SO_ERROR"))
        return false;

    struct bytes value = argument_inside(argument_take(&call->arguments));

    if (!value.size)
        return false;

    event->failed = !bytes_is(value, "0");

    /* -X verbose prints the number, and then the name in a comment. */
    while (value.size && !bytes_starts(event->error, "E"))
        event->error = bytes_cut(&value, ' ');
    if (!bytes_starts(event->error, "E"))
        event->error = BYTES_ABSENT;

    return true;
}

/* close_range has more arguments, and close has none. */
static bool refine_close(struct strace_call *call, struct system_event *event)
{
    if (!call->arguments.size)
        return true;

    struct descriptor last = argument_take_descriptor(&call->arguments, &call->reader->arena);

    event->number = last.known ? last.number : INT32_MAX;
    event->flags |= argument_flags(call->arguments);
    if (event->flags & SYSTEM_CLOSE_ON_EXEC)
        event->action = SYSTEM_INHERIT;

    return !event->failed;
}

static bool refine_map(struct strace_call *call, struct system_event *event)
{
    struct bytes protection = argument_take(&call->arguments);

    if (!bytes_contains(argument_take(&call->arguments), "MAP_SHARED"))
        return false;

    event->descriptor = argument_take_descriptor(&call->arguments, &call->reader->arena);
    if (bytes_contains(protection, "PROT_WRITE"))
        event->flags |= SYSTEM_WRITES;

    return event->descriptor.known;
}

/* Reads what the shape of a call's row cannot say. False if the event is of no interest. */
static bool refine(struct strace_call *call, struct system_event *event)
{
    struct arena *arena = &call->reader->arena;
    bool worked = call->result.ending == ENDING_VALUE;
    int64_t value = call->result.value;
    struct bytes ends;

    switch (event->action) {
    case SYSTEM_NOTHING:
        return event->facility;
    case SYSTEM_SPAWN:
    case SYSTEM_SPAWNED:
        event->flags |= argument_flags(call->arguments);
        event->target = (struct process_id){value, call->result.inner_value};
        return worked && value > 0;
    case SYSTEM_EXIT:
        event->flags |= SYSTEM_NO_RESULT;
        event->number &= 0xFF;
        return true;
    case SYSTEM_UMASK:
        /* strace prints the old mask in octal, which was read as decimal. */
        event->number = value / 100 % 10 * 64 + value / 10 % 10 * 8 + value % 10;
        return worked;
    case SYSTEM_PROBE:
        /* Of a file that is open already, the only news is that it is a directory. */
        return event->path.name.size || event->flags & (SYSTEM_DIRECTORY | SYSTEM_OBSCURE);
    case SYSTEM_SOCKET:
        event->flags |= argument_flags(call->arguments);
        event->address.family = argument_family(argument_take(&call->arguments));
        return worked;
    case SYSTEM_PIPE:
        ends = argument_inside(argument_take(&call->arguments));
        event->descriptor = argument_take_descriptor(&ends, arena);
        event->result = argument_take_descriptor(&ends, arena);
        event->flags |= argument_flags(call->arguments);
        return worked;
    case SYSTEM_CONNECTED:
        return worked && refine_socket_error(call, event);
    case SYSTEM_CLOSE:
        return refine_close(call, event);
    case SYSTEM_MAP:
        return worked && refine_map(call, event);
    case SYSTEM_INHERIT:
    case SYSTEM_COPY:
        return worked;
    default:
        return true;
    }
}

/* An ioctl that is newer than strace is printed as _IOC(DIRECTION, FAMILY, MEMBER, SIZE). */
static bool command_number(struct bytes command, int64_t *number)
{
    int64_t family;
    int64_t member;

    if (!bytes_skip(&command, "_IOC("))
        return argument_number(command, number);

    struct bytes direction = argument_take(&command);

    argument_number(argument_take(&command), &family);
    argument_number(argument_take(&command), &member);
    *number = (int64_t)bytes_contains(direction, "READ") << 31 |
              (int64_t)bytes_contains(direction, "WRITE") << 30 | (family & 0xFF) << 8 |
              (member & 0xFF);
    return true;
}

/* The row for what the call was told to do, or NULL. */
static const struct syscall *choose_row(const struct strace_call *call)
{
    const struct syscall *syscall = call->syscall;
    struct bytes rest = call->arguments;
    struct bytes command = BYTES_ABSENT;
    int64_t number;

    for (size_t place = syscall_place(syscall, "c"); place; place--)
        command = argument_take_value(&rest);

    const struct syscall *chosen = syscall_choose(syscall, command);

    return chosen == syscall && command_number(command, &number)
               ? syscall_choose_number(syscall, (uint32_t)number)
               : chosen;
}

void strace_call_emit(struct strace_call *call)
{
    if (call->syscall->action == SYSTEM_TRANSFER) {
        strace_call_emit_transfer(call);
        return;
    }

    const struct syscall *row = call->syscall->commands ? choose_row(call) : call->syscall;

    if (!row)
        return;

    struct event event = {EVENT_SYSTEM, strace_call_place(call), call->when, .system = {0}};
    struct system_event *system = &event.system;
    enum ending ending = call->result.ending;

    syscall_begin_event(row, system);
    system->syscall = call->syscall->name;
    system->pid = call->pid;
    system->failed = ending == ENDING_ERROR;
    system->error = call->result.error;
    if (ending != ENDING_VALUE && ending != ENDING_ERROR)
        system->flags |= SYSTEM_NO_RESULT;

    for (const char *letter = row->shape; *letter; letter++) {
        if (!take_argument(call, *letter, system))
            return;
    }

    if (refine(call, system))
        reader_emit(call->reader, &event);
}

/* A call that is newer than strace is printed by its number, with no arguments decoded. */
const struct syscall *strace_syscall_find(struct bytes name)
{
    static const struct syscall unnamed = {
        "", "", .facility = "a system call that this strace is too old to name"};
    int64_t number;

    if (!bytes_skip(&name, "syscall_"))
        return syscall_find(name);

    return argument_number(name, &number) && !syscall_find_number((uint64_t)number) ? NULL
                                                                                    : &unnamed;
}
