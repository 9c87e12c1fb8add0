/* The calls whose meaning depends on their arguments. */
#include "input/strace/argument.h"
#include "input/strace/call.h"

static bool worked(const struct strace_call *call)
{
    return call->result.ending == ENDING_VALUE;
}

bool refine_spawn(struct strace_call *call, struct system_event *event)
{
    event->flags |= argument_flags(call->arguments);
    event->number = call->result.value;

    return worked(call) && event->number > 0;
}

bool refine_exit(struct strace_call *call, struct system_event *event)
{
    (void)call;
    event->flags |= SYSTEM_NO_RESULT;
    event->number &= 0xFF;

    return true;
}

bool refine_open(struct strace_call *call, struct system_event *event)
{
    event->flags |= argument_flags(call->arguments);

    if (event->flags & SYSTEM_PATH_ONLY) {
        event->flags &= ~(uint32_t)(SYSTEM_READS | SYSTEM_WRITES | SYSTEM_CREATES);
    } else if (!(event->flags & (SYSTEM_READS | SYSTEM_WRITES))) {
        /* A mode that was printed as a number still gives access to the file. */
        event->flags |= SYSTEM_READS | (call->arguments.size ? SYSTEM_OBSCURE : 0);
    }

    /* Without O_CREAT, O_EXCL promises nothing. */
    if (!(event->flags & SYSTEM_CREATES))
        event->flags &= ~(uint32_t)SYSTEM_CREATED;

    return true;
}

bool refine_stat(struct strace_call *call, struct system_event *event)
{
    struct bytes rest = worked(call) ? call->arguments : BYTES_ABSENT;

    /* The type is S_IFDIR or the like, and few words before it have an F. */
    while (rest.size && !bytes_ends(bytes_cut(&rest, 'F'), "S_I"))
        continue;

    if (bytes_starts(rest, "DIR"))
        event->flags |= SYSTEM_DIRECTORY;
    if (bytes_starts(rest, "LNK"))
        event->flags |= SYSTEM_NO_FOLLOW;

    /* Of a file that is open already, the only news is that it is a directory. */
    return event->path.name.size || event->flags & SYSTEM_DIRECTORY;
}

bool refine_link(struct strace_call *call, struct system_event *event)
{
    if (!bytes_contains(call->arguments, "AT_SYMLINK_FOLLOW"))
        event->flags |= SYSTEM_NO_FOLLOW;

    return true;
}

bool refine_mount(struct strace_call *call, struct system_event *event)
{
    struct bytes flags = argument_take(&call->arguments);

    /* The source of any other mount is a device or a label. */
    if (!bytes_contains(flags, "MS_BIND") && !bytes_contains(flags, "MS_MOVE"))
        event->source.name = BYTES_ABSENT;

    return !bytes_contains(flags, "MS_REMOUNT");
}

bool refine_socket(struct strace_call *call, struct system_event *event)
{
    event->address.family = argument_family(argument_take(&call->arguments));
    event->flags |= argument_flags(call->arguments);

    return worked(call);
}

bool refine_socket_error(struct strace_call *call, struct system_event *event)
{
    if (!worked(call) || !bytes_contains(argument_take(&call->arguments), "SO_ERROR"))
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

bool refine_pipe(struct strace_call *call, struct system_event *event)
{
    struct bytes ends = argument_inside(argument_take(&call->arguments));

    event->descriptor = argument_take_descriptor(&ends, &call->reader->arena);
    event->result = argument_take_descriptor(&ends, &call->reader->arena);
    event->flags |= argument_flags(call->arguments);

    return worked(call);
}

bool refine_close_range(struct strace_call *call, struct system_event *event)
{
    struct descriptor last = argument_take_descriptor(&call->arguments, &call->reader->arena);

    event->number = last.known ? last.number : INT32_MAX;
    event->flags |= argument_flags(call->arguments);
    if (event->flags & SYSTEM_CLOSE_ON_EXEC)
        event->action = SYSTEM_INHERIT;

    return !event->failed;
}

bool refine_fcntl(struct strace_call *call, struct system_event *event)
{
    struct bytes command = argument_take(&call->arguments);

    if (!worked(call) || call->result.value > INT32_MAX)
        return false;

    if (bytes_contains(command, "F_SETFD")) {
        event->action = SYSTEM_INHERIT;
        event->flags |= argument_flags(call->arguments);
        return true;
    }

    event->result = (struct descriptor){true, (int32_t)call->result.value, event->descriptor.shown};
    if (bytes_contains(command, "_CLOEXEC"))
        event->flags |= SYSTEM_CLOSE_ON_EXEC;

    return bytes_contains(command, "F_DUPFD");
}

bool refine_ioctl(struct strace_call *call, struct system_event *event)
{
    struct bytes command = argument_take(&call->arguments);

    if (bytes_is(command, "FIOCLEX")) {
        event->flags |= SYSTEM_CLOSE_ON_EXEC;
    } else if (bytes_ends(command, "FICLONE")) {
        event->action = SYSTEM_COPY;
        event->result = event->descriptor;
        event->descriptor = argument_take_descriptor(&call->arguments, &call->reader->arena);
    } else if (!bytes_is(command, "FIONCLEX")) {
        return false;
    }

    return worked(call);
}

bool refine_copy(struct strace_call *call, struct system_event *event)
{
    event->number = call->result.value;

    return worked(call) && event->number > 0;
}

bool refine_map(struct strace_call *call, struct system_event *event)
{
    struct bytes protection = argument_take(&call->arguments);

    if (!worked(call) || !bytes_contains(argument_take(&call->arguments), "MAP_SHARED"))
        return false;

    event->descriptor = argument_take_descriptor(&call->arguments, &call->reader->arena);
    if (bytes_contains(protection, "PROT_WRITE"))
        event->flags |= SYSTEM_WRITES;

    return event->descriptor.known;
}
