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

static void emit_untimed(struct order *order, struct reader *reader, struct table_entry *entry)
{
    struct kept_event *kept = table_remove(&order->untimed, entry);

    order->untimed_size -= kept->size;
    reader_emit(reader, &kept->event);
    kept_event_free(kept);
}

static void emit_with_partner(struct order *order, struct reader *reader, const struct event *event)
{
    bool may_have_one =
        order->untimed.count && event->kind == EVENT_MESSAGE && event->message.from == SIDE_CLIENT;
    struct table_entry *partner =
        may_have_one ? table_find(&order->untimed, pair_key(reader, &event->message)) : NULL;
    bool goes_first = !partner || is_request(&event->message);

    if (goes_first)
        reader_emit(reader, event);
    if (partner)
        emit_untimed(order, reader, partner);
    if (!goes_first)
        reader_emit(reader, event);
}

bool order_emit(struct order *order, struct reader *reader)
{
    struct kept_event *kept = backlog_take(&order->timed);

    if (kept) {
        emit_with_partner(order, reader, &kept->event);
        kept_event_free(kept);
        return true;
    }
    if (!order->untimed.count)
        return false;

    emit_untimed(order, reader, order->untimed.oldest);
    return true;
}

void order_hold(struct order *order, struct reader *reader, const struct event *event,
                struct moment place)
{
    struct kept_event *kept = kept_event_new(event);

    backlog_add(&order->timed, place, kept, kept->size);
    while (backlog_is_due(&order->timed, reader))
        order_emit(order, reader);
}

void order_hold_untimed(struct order *order, struct reader *reader, const struct event *event,
                        struct moment latest)
{
    struct bytes key = pair_key(reader, &event->message);

    if (!key.data || table_find(&order->untimed, key) || order->untimed.count == UNTIMED_LIMIT ||
        order->untimed_size > UNTIMED_SIZE_LIMIT) {
        order_hold(order, reader, event, latest);
        return;
    }

    struct kept_event *kept = kept_event_new(event);

    table_put(&order->untimed, key)->value = kept;
    order->untimed_size += kept->size;
}

void order_free(struct order *order)
{
    backlog_free(&order->timed, kept_event_free);
    table_free(&order->untimed, kept_event_free);
}
