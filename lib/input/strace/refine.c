/* What the shape of a call's row cannot say. */
#include "input/strace/argument.h"
#include "input/strace/call.h"

static bool worked(const struct strace_call *call)
{
    return call->result.ending == ENDING_VALUE;
}

static bool refine_spawn(struct strace_call *call, struct system_event *event)
{
    event->flags |= argument_flags(call->arguments);
    event->target = (struct process_id){call->result.value, call->result.inner_value};

    return worked(call) && event->target.logged > 0;
}

static bool refine_exit(struct strace_call *call, struct system_event *event)
{
    (void)call;
    event->flags |= SYSTEM_NO_RESULT;
    event->number &= 0xFF;

    return true;
}

/* strace prints the old mask in octal, which was read as decimal. */
static bool refine_umask(struct strace_call *call, struct system_event *event)
{
    int64_t digits = call->result.value;

    event->number = digits / 100 % 10 * 64 + digits / 10 % 10 * 8 + digits % 10;
    return worked(call);
}

/* Of a file that is open already, the only news is that it is a directory. */
static bool refine_probe(struct strace_call *call, struct system_event *event)
{
    (void)call;

    return event->path.name.size || event->flags & (SYSTEM_DIRECTORY | SYSTEM_OBSCURE);
}

static bool refine_socket(struct strace_call *call, struct system_event *event)
{
    event->flags |= argument_flags(call->arguments);
    event->address.family = argument_family(argument_take(&call->arguments));

    return worked(call);
}

static bool refine_socket_error(struct strace_call *call, struct system_event *event)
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

static bool refine_pipe(struct strace_call *call, struct system_event *event)
{
    struct bytes ends = argument_inside(argument_take(&call->arguments));

    event->descriptor = argument_take_descriptor(&ends, &call->reader->arena);
    event->result = argument_take_descriptor(&ends, &call->reader->arena);
    event->flags |= argument_flags(call->arguments);

    return worked(call);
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

static bool refine_if_worked(struct strace_call *call, struct system_event *event)
{
    (void)event;

    return worked(call);
}

static bool refine_map(struct strace_call *call, struct system_event *event)
{
    struct bytes protection = argument_take(&call->arguments);

    if (!worked(call) || !bytes_contains(argument_take(&call->arguments), "MAP_SHARED"))
        return false;

    event->descriptor = argument_take_descriptor(&call->arguments, &call->reader->arena);
    if (bytes_contains(protection, "PROT_WRITE"))
        event->flags |= SYSTEM_WRITES;

    return event->descriptor.known;
}

bool strace_call_refine(struct strace_call *call, struct system_event *event)
{
    static bool (*const refiners[SYSTEM_TRANSFER])(struct strace_call *, struct system_event *) = {
        [SYSTEM_SPAWN] = refine_spawn,
        [SYSTEM_SPAWNED] = refine_spawn,
        [SYSTEM_EXIT] = refine_exit,
        [SYSTEM_UMASK] = refine_umask,
        [SYSTEM_PROBE] = refine_probe,
        [SYSTEM_SOCKET] = refine_socket,
        [SYSTEM_CONNECTED] = refine_socket_error,
        [SYSTEM_PIPE] = refine_pipe,
        [SYSTEM_CLOSE] = refine_close,
        [SYSTEM_INHERIT] = refine_if_worked,
        [SYSTEM_COPY] = refine_if_worked,
        [SYSTEM_MAP] = refine_map,
    };

    if (event->action == SYSTEM_NOTHING)
        return event->facility;

    return !refiners[event->action] || refiners[event->action](call, event);
}
