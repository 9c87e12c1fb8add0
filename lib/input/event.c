#include "input/event.h"

static void keep_message(struct message_event *message, struct arena *arena)
{
    message->value = wire_copy(message->value, arena);
    message->server = arena_copy(arena, message->server);
    message->connection = arena_copy(arena, message->connection);
    message->transport = arena_copy(arena, message->transport);
}

static void keep_call(struct call_event *call, struct arena *arena)
{
    call->server = arena_copy(arena, call->server);
    call->transport = arena_copy(arena, call->transport);
    call->method = arena_copy(arena, call->method);
    call->tool = arena_copy(arena, call->tool);
    call->error_type = arena_copy(arena, call->error_type);

    call->id = wire_copy(call->id, arena);
    call->arguments = wire_copy(call->arguments, arena);
    call->result = wire_copy(call->result, arena);
    call->error = wire_copy(call->error, arena);
    call->fields = wire_copy(call->fields, arena);
}

static void keep_gap(struct gap_event *gap, struct arena *arena)
{
    gap->message = arena_copy(arena, gap->message);
    gap->payload = arena_copy(arena, gap->payload);
    gap->server = arena_copy(arena, gap->server);
    gap->from = arena_copy(arena, gap->from);
    gap->id = wire_copy(gap->id, arena);
}

void event_keep(struct event *event, struct arena *arena)
{
    switch (event->kind) {
    case EVENT_MESSAGE:
        keep_message(&event->message, arena);
        break;
    case EVENT_BYTES:
        bytes_event_keep(&event->bytes, arena);
        break;
    case EVENT_SYSTEM:
        system_event_keep(&event->system, arena);
        break;
    case EVENT_CALL:
        keep_call(&event->call, arena);
        break;
    case EVENT_GAP:
        keep_gap(&event->gap, arena);
        break;
    }
}
