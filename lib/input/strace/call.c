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

static struct bytes take_mode(struct bytes *rest, struct arena *arena)
{
    struct bytes mode = argument_take(rest);

    bytes_skip(&mode, "mode=");
    return arena_printf(arena, "mode %.*s", BYTES_PRINTF(bytes_head(mode, 8)));
}

/* strace prints a bare pointer if it may not read the process's memory, or was told not to. */
static void note_if_pointer(struct bytes rest, struct system_event *event)
{
    struct bytes argument = argument_take(&rest);

    if (bytes_contains(bytes_head(argument, 16), "0x") && !bytes_contains(argument, "{") &&
        !bytes_is(event->error, "EFAULT") && event->action != SYSTEM_ACCEPT)
        event->flags |= SYSTEM_OBSCURE;
}

static void take_argument(struct strace_call *call, char letter, struct system_event *event)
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
        event->descriptor = argument_take_descriptor(rest, arena);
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
        event->text = take_mode(rest, arena);
        break;
    case 'v':
        event->argv = argument_words(argument_take(rest), arena, &cut);
        event->flags |= cut ? SYSTEM_CUT : 0;
        break;
    case 'e':
        event->environment = argument_words(argument_take(rest), arena, &cut);
        event->environment = cut ? BYTES_ABSENT : event->environment;
        break;
    case 'F':
        event->flags |= argument_flags(argument_take(rest));
        break;
    case 'n':
        argument = argument_take(rest);
        bytes_skip(&argument, "status=");
        bytes_take_integer(&argument, &event->number);
        break;
    case '=':
        take_result(call, event);
        break;
    default:
        argument_take(rest);
    }
}

void strace_call_emit(struct strace_call *call)
{
    const struct syscall *syscall = call->syscall;

    if (syscall->transfer) {
        syscall->transfer(call);
        return;
    }

    struct event event = {EVENT_SYSTEM, strace_call_place(call), call->when, .system = {0}};
    struct system_event *system = &event.system;
    enum ending ending = call->result.ending;

    system->action = syscall->action;
    system->pid = call->pid;
    system->text = bytes_of(syscall->text);
    system->failed = ending == ENDING_ERROR;
    system->error = call->result.error;
    system->flags = syscall->flags;
    if (ending != ENDING_VALUE && ending != ENDING_ERROR)
        system->flags |= SYSTEM_NO_RESULT;

    for (const char *letter = syscall->shape; *letter; letter++)
        take_argument(call, *letter, system);

    if (!syscall->refine || syscall->refine(call, system))
        reader_emit(call->reader, &event);
}
