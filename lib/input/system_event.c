#include "input/system_event.h"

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

void system_event_keep(struct system_event *event, struct arena *arena)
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

void bytes_event_keep(struct bytes_event *event, struct arena *arena)
{
    struct bytes *const spans[] = {&event->descriptor.shown, &event->peer.host, &event->error,
                                   &event->printed};

    keep_all(spans, COUNT_OF(spans), arena);
}
