#include "input/event.h"

#include "base/memory.h"
#include "input/literal.h"

void bytes_event_decode(const struct bytes_event *event, size_t limit, struct buffer *out)
{
    struct bytes rest = event->printed;
    size_t wanted = event->size < limit ? event->size : limit;

    while (wanted && rest.size) {
        const char *end = bytes_end(rest);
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

#define AT(member) offsetof(struct event, member)

/* Where each kind of event points to text, and to scanned values. Each list ends with 0. */
static const struct {
    uint16_t texts[15];
    uint16_t values[6];
} borrowings[] = {
    [EVENT_MESSAGE] = {{AT(message.server), AT(message.connection), AT(message.transport)},
                       {AT(message.value)}},
    [EVENT_BYTES] = {{AT(bytes.descriptor.shown), AT(bytes.peer.host), AT(bytes.error),
                      AT(bytes.printed)}},
    [EVENT_SYSTEM] = {{AT(system.error), AT(system.path.directory.shown), AT(system.path.name),
                       AT(system.source.directory.shown), AT(system.source.name),
                       AT(system.descriptor.shown), AT(system.result.shown),
                       AT(system.address.host), AT(system.text), AT(system.argv),
                       AT(system.environment), AT(system.exe), AT(system.cwd), AT(system.signal)}},
    [EVENT_CALL] = {{AT(call.server), AT(call.transport), AT(call.method), AT(call.tool),
                     AT(call.error_type)},
                    {AT(call.id), AT(call.arguments), AT(call.result), AT(call.error),
                     AT(call.fields)}},
    [EVENT_HTTP] = {{AT(http.method), AT(http.url), AT(http.headers), AT(http.body), AT(http.reply),
                     AT(http.replied), AT(http.address)}},
    [EVENT_GAP] = {{AT(gap.message), AT(gap.payload), AT(gap.server), AT(gap.from)}, {AT(gap.id)}},
};

size_t event_keep(struct event *event, struct arena *arena)
{
    size_t size = 0;

    for (const uint16_t *offset = borrowings[event->kind].texts; *offset; offset++) {
        struct bytes *text = (void *)((char *)event + *offset);

        *text = arena_copy(arena, *text);
        size += text->size;
    }

    for (const uint16_t *offset = borrowings[event->kind].values; *offset; offset++) {
        const struct wire **value = (void *)((char *)event + *offset);

        *value = wire_copy(*value, arena);
        size += *value ? (*value)->size + (*value)->extent * sizeof **value : 0;
    }
    return size;
}

struct kept_event *kept_event_new(const struct event *event)
{
    struct kept_event *kept = memory_new(sizeof *kept);

    kept->event = *event;
    kept->size = event_keep(&kept->event, &kept->arena);
    return kept;
}

void kept_event_free(void *kept)
{
    arena_free(&((struct kept_event *)kept)->arena);
    free(kept);
}
