/* The calls that move bytes. */
#include "input/strace/argument.h"
#include "input/strace/call.h"

/* Sets only the part of the union that is used, since most lines are of these calls. */
static void begin_event(struct strace_call *call, struct event *event)
{
    /* A write that failed or never ended still shows what the process meant to send. */
    bool failed = call->result.ending != ENDING_VALUE;

    event->kind = EVENT_BYTES;
    event->at = strace_call_place(call);
    event->when = call->when;
    event->bytes = (struct bytes_event){
        .pid = call->pid,
        .descriptor = argument_take_descriptor(&call->arguments, &call->reader->arena),
        .written = call->syscall->flags & SYSTEM_WRITES,
        .failed = failed,
        .error = call->result.error,
    };
    event->bytes.size = failed ? call->arguments.size : (size_t)call->result.value;
}

static void emit(struct strace_call *call, const struct event *event)
{
    const struct bytes_event *bytes = &event->bytes;

    if (bytes->descriptor.known && (bytes->written || !bytes->failed))
        reader_emit(call->reader, event);
}

void strace_call_announce_write(struct strace_call call)
{
    struct event event;

    begin_event(&call, &event);
    event.bytes.begun = true;
    emit(&call, &event);
}

/* Event loops wake themselves through such a counter after nearly every operation. */
bool transfer_is_wakeup(struct bytes arguments)
{
    int64_t descriptor;

    return bytes_take_integer(&arguments, &descriptor) &&
           (bytes_starts(arguments, "<anon_inode:[eventfd]>") ||
            bytes_starts(arguments, "<{eventfd-"));
}

static void transfer_plain(struct strace_call *call)
{
    struct event event;

    begin_event(call, &event);

    /* Asking for nothing and getting it is not the end of the input. */
    if (!event.bytes.size && bytes_is(call->arguments, "\"\", 0"))
        return;

    event.bytes.printed = call->arguments;
    emit(call, &event);
}

static void transfer_addressed(struct strace_call *call)
{
    struct event event;

    begin_event(call, &event);
    event.bytes.printed = argument_take(&call->arguments);
    argument_take(&call->arguments);
    event.bytes.peeked = bytes_contains(argument_take(&call->arguments), "MSG_PEEK");
    event.bytes.peer = argument_address(argument_take(&call->arguments), &call->reader->arena);
    emit(call, &event);
}

/* Descriptors that arrive over a Unix socket are copies of some that the log may never show. */
static void emit_rights(struct strace_call *call, struct bytes header)
{
    struct bytes controls = argument_inside(argument_member(header, "msg_control="));

    while (controls.size) {
        struct bytes control = argument_take(&controls);
        struct bytes rights = argument_inside(argument_member(control, "cmsg_data="));

        if (!bytes_contains(argument_member(control, "cmsg_type="), "SCM_RIGHTS"))
            continue;

        while (rights.size) {
            struct event event = reader_event(call->reader, EVENT_SYSTEM, call->line);

            event.when = call->when;
            event.system.action = SYSTEM_DUP;
            event.system.pid = call->pid;
            event.system.result = argument_take_descriptor(&rights, &call->reader->arena);
            reader_emit(call->reader, &event);
        }
    }
}

static void emit_message(struct strace_call *call, struct event *event, struct bytes header)
{
    event->bytes.printed = argument_member(header, "msg_iov=");
    event->bytes.peer =
        argument_address(argument_member(header, "msg_name="), &call->reader->arena);
    event->bytes.peeked = bytes_contains(call->arguments, "MSG_PEEK");
    emit(call, event);

    if (!event->bytes.written && !event->bytes.failed)
        emit_rights(call, header);
}

static void transfer_message(struct strace_call *call)
{
    struct event event;

    begin_event(call, &event);
    emit_message(call, &event, argument_take(&call->arguments));
}

static void transfer_messages(struct strace_call *call)
{
    struct event event;

    begin_event(call, &event);

    struct bytes messages = argument_inside(argument_take(&call->arguments));

    /* What follows the array is short, and is looked at again for each message. */
    call->arguments = bytes_head(call->arguments, 128);

    while (messages.size) {
        struct bytes message = argument_take(&messages);
        int64_t size;

        /* Only those that were sent have a length. */
        event.bytes.failed = !bytes_to_integer(argument_member(message, "msg_len="), &size);
        event.bytes.size = event.bytes.failed || size < 0 ? message.size : (size_t)size;
        emit_message(call, &event, argument_member(message, "msg_hdr="));
    }
}

void strace_call_emit_transfer(struct strace_call *call)
{
    switch (*call->syscall->shape) {
    case 'a':
        transfer_addressed(call);
        break;
    case 'h':
        transfer_message(call);
        break;
    case 'H':
        transfer_messages(call);
        break;
    default:
        transfer_plain(call);
    }
}
