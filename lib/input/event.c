#include "input/event.h"

#include "input/literal.h"

void bytes_event_decode(const struct bytes_event *event, size_t limit, struct buffer *out)
{
    struct bytes rest = event->printed;
    size_t wanted = event->size < limit ? event->size : limit;

    while (wanted && rest.size) {
        const char *end = rest.data + rest.size;
        const char *opening = memchr(rest.data, '"', rest.size);
        const char *closing = opening ? literal_end(opening + 1, end) : NULL;

        if (!closing)
            return;

        struct bytes content = bytes_between(opening + 1, closing);
        size_t room = wanted < content.size ? wanted : content.size;
        size_t size = literal_decode(content, buffer_reserve(out, room), room);

        out->size += size;
        wanted -= size;
        rest = bytes_between(closing + 1, end);
        if (bytes_starts(rest, "..."))
            return;
    }
}

static void keep_all(struct bytes *const *spans, size_t count, struct arena *arena)
{
    for (size_t index = 0; index < count; index++)
        *spans[index] = arena_copy(arena, *spans[index]);
}

static void keep_system(struct system_event *event, struct arena *arena)
{
    struct bytes *const spans[] = {
        &event->error,        &event->path.directory.shown,
        &event->path.name,    &event->source.directory.shown,
        &event->source.name,  &event->descriptor.shown,
        &event->result.shown, &event->address.host,
        &event->text,         &event->argv,
        &event->environment,  &event->exe,
        &event->cwd,          &event->signal,
    };

    keep_all(spans, COUNT_OF(spans), arena);
}

static void keep_bytes(struct bytes_event *event, struct arena *arena)
{
    struct bytes *const spans[] = {&event->descriptor.shown, &event->peer.host, &event->error,
                                   &event->printed};

    keep_all(spans, COUNT_OF(spans), arena);
}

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

static void keep_http(struct http_event *http, struct arena *arena)
{
    struct bytes *const texts[] = {&http->method, &http->url,     &http->headers, &http->body,
                                   &http->reply,  &http->replied, &http->address};

    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = arena_copy(arena, *texts[index]);
}

void event_keep(struct event *event, struct arena *arena)
{
    switch (event->kind) {
    case EVENT_MESSAGE:
        keep_message(&event->message, arena);
        break;
    case EVENT_BYTES:
        keep_bytes(&event->bytes, arena);
        break;
    case EVENT_SYSTEM:
        keep_system(&event->system, arena);
        break;
    case EVENT_CALL:
        keep_call(&event->call, arena);
        break;
    case EVENT_HTTP:
        keep_http(&event->http, arena);
        break;
    case EVENT_GAP:
        keep_gap(&event->gap, arena);
        break;
    }
}
