#include "input/har/order.h"

enum {
    UNTIMED_LIMIT = 16384,
    UNTIMED_SIZE_LIMIT = 16 << 20,
};

static bool is_request(const struct message_event *message)
{
    return wire_get(message->value, "method") != NULL;
}

/* The same for a request and its reply. Absent for a message without an id. */
static struct bytes pair_key(struct reader *reader, const struct message_event *message)
{
    struct bytes id = wire_source(wire_get(message->value, "id"));
    bool client_asks = is_request(message) == (message->from == SIDE_CLIENT);

    if (!id.data)
        return BYTES_ABSENT;
    return arena_printf(&reader->arena, "%d %.*s %.*s %.*s", client_asks,
                        BYTES_PRINTF(message->server), BYTES_PRINTF(message->connection),
                        BYTES_PRINTF(id));
}

static void emit_untimed(struct untimed_messages *untimed, struct reader *reader,
                         struct table_entry *entry)
{
    struct kept_event *kept = table_remove(&untimed->by_partner, entry);

    untimed->size -= kept->size;
    reader_emit(reader, &kept->event);
    kept_event_free(kept);
}

static void emit_with_partner(struct untimed_messages *untimed, struct reader *reader,
                              const struct event *event)
{
    bool may_have_one = untimed->by_partner.count && event->kind == EVENT_MESSAGE &&
                        event->message.from == SIDE_CLIENT;
    struct table_entry *partner =
        may_have_one ? table_find(&untimed->by_partner, pair_key(reader, &event->message)) : NULL;
    bool goes_first = !partner || is_request(&event->message);

    if (goes_first)
        reader_emit(reader, event);
    if (partner)
        emit_untimed(untimed, reader, partner);
    if (!goes_first)
        reader_emit(reader, event);
}

bool order_emit(struct untimed_messages *untimed, struct reader *reader)
{
    struct kept_event *kept = backlog_take(&reader->backlog);

    if (kept) {
        emit_with_partner(untimed, reader, &kept->event);
        kept_event_free(kept);
        return true;
    }
    if (!untimed->by_partner.count)
        return false;

    emit_untimed(untimed, reader, untimed->by_partner.oldest);
    return true;
}

void order_hold(struct untimed_messages *untimed, struct reader *reader, const struct event *event,
                struct moment place)
{
    struct kept_event *kept = kept_event_new(event);

    backlog_add(&reader->backlog, place, kept, kept->size);
    while (backlog_is_due(&reader->backlog, source_is_followed(reader->source)))
        order_emit(untimed, reader);
}

void order_hold_untimed(struct untimed_messages *untimed, struct reader *reader,
                        const struct event *event, struct moment latest)
{
    struct bytes key = pair_key(reader, &event->message);

    if (!key.data || table_find(&untimed->by_partner, key) ||
        untimed->by_partner.count == UNTIMED_LIMIT || untimed->size > UNTIMED_SIZE_LIMIT) {
        order_hold(untimed, reader, event, latest);
        return;
    }

    struct kept_event *kept = kept_event_new(event);

    table_put(&untimed->by_partner, key)->value = kept;
    untimed->size += kept->size;
}
