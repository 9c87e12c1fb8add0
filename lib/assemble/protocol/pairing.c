/* Which reply belongs to which request: by connection, direction and id, with the id's type kept.
 */
#include "assemble/protocol/state.h"
#include "base/memory.h"
#include "json/canonical.h"
#include "json/payload.h"

enum {
    CANCELLED_LIMIT = 4096,

    /* Two writers that race put a reply a line or two before its request, and no further. */
    EARLY_REPLY_PATIENCE = 4,
};

static enum side opposite(enum side side)
{
    return side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
}

/* With `retyped`, the key that 1 would have if it were "1", and the other way round. */
static struct bytes key_of(struct conversation *conversation, const struct connection *connection,
                           enum side from, const struct wire *id, bool retyped)
{
    struct buffer *key = &conversation->key;

    buffer_set(key, TABLE_KEY(connection->number));
    buffer_add_byte(key, (char)from);

    if (!retyped) {
        canonical_write(key, id);
    } else if (wire_type_of(id) == WIRE_STRING) {
        buffer_add(key, (struct bytes){id->data + 1, id->size - 2});
    } else {
        buffer_add_byte(key, '"');
        canonical_write(key, id);
        buffer_add_byte(key, '"');
    }
    return buffer_bytes(key);
}

static struct request *find_open(struct conversation *conversation,
                                 const struct connection *connection, enum side from,
                                 const struct wire *id, bool retyped)
{
    return table_get(&conversation->open_by_id,
                     key_of(conversation, connection, from, id, retyped));
}

/* The open request that a reply answers. */
static struct request *find_answered(struct conversation *conversation,
                                     const struct delivery *reply, bool retyped)
{
    const struct message *message = &reply->message;
    enum side from = reply->event->message.from;

    if (from != SIDE_UNKNOWN)
        return find_open(conversation, reply->connection, opposite(from), message->id, retyped);

    struct request *clients =
        find_open(conversation, reply->connection, SIDE_CLIENT, message->id, retyped);

    if (clients && conversation->open_count == 1)
        return clients;

    struct request *servers =
        find_open(conversation, reply->connection, SIDE_SERVER, message->id, retyped);

    if (!clients || !servers)
        return clients ? clients : servers;

    /* Both sides wait on this id. If the shape does not tell, the later request is the inner one.
     */
    from = message_replier(message->result);
    if (from == SIDE_UNKNOWN)
        return clients->call > servers->call ? clients : servers;
    return from == SIDE_SERVER ? clients : servers;
}

static void answer(struct conversation *conversation, struct request *request,
                   const struct delivery *delivery)
{
    struct event event = *delivery->event;
    const struct reply reply = {
        .result = delivery->message.result,
        .error = delivery->message.error,
        .outcome = OUTCOME_UNKNOWN,
        .keeping = {event.message.content, conversation->block->digests_only},
    };

    event.message.value = delivery->message.value;
    request_answer(conversation, request, &reply, &event);
}

/* Early replies */

static void report_orphan(struct conversation *conversation, const struct delivery *reply)
{
    conversation_gap(conversation, reply, "orphan-reply", "a reply to no request that is open",
                     true);
}

static void hold_early(struct conversation *conversation, const struct delivery *reply)
{
    struct early_reply *early = memory_new(sizeof *early);

    early->event = *reply->event;
    early->event.message.value = reply->message.value;
    event_keep(&early->event, &early->arena);

    early->delivery = *reply;
    early->delivery.event = &early->event;
    early->delivery.message = message_parse(early->event.message.value);
    early->expires = conversation->messages + EARLY_REPLY_PATIENCE;
    conversation->early[conversation->early_count++] = early;
}

static void drop_early(struct conversation *conversation, size_t index)
{
    arena_free(&conversation->early[index]->arena);
    free(conversation->early[index]);

    for (conversation->early_count--; index < conversation->early_count; index++)
        conversation->early[index] = conversation->early[index + 1];
}

static void claim_early(struct conversation *conversation, struct request *request)
{
    for (size_t index = 0; index < conversation->early_count; index++) {
        struct early_reply *early = conversation->early[index];

        if (find_answered(conversation, &early->delivery, false) != request)
            continue;

        /* Its time is the logger's and says nothing about the call's duration. */
        if (early->event.when.nanoseconds < request->when.nanoseconds)
            early->event.when = (struct moment){0};

        answer(conversation, request, &early->delivery);
        drop_early(conversation, index);
        return;
    }
}

void pairing_expire(struct conversation *conversation, bool all)
{
    while (conversation->early_count &&
           (all || conversation->early[0]->expires < conversation->messages)) {
        report_orphan(conversation, &conversation->early[0]->delivery);
        drop_early(conversation, 0);
    }
}

/* Requests */

static enum side sender_of(struct conversation *conversation, const struct delivery *delivery,
                           struct bytes method)
{
    enum side from = delivery->event->message.from;

    if (from == SIDE_UNKNOWN)
        from = method_sender(method);
    if (from != SIDE_UNKNOWN)
        return from;

    bool client_uses_id =
        find_open(conversation, delivery->connection, SIDE_CLIENT, delivery->message.id, false);

    return client_uses_id ? SIDE_SERVER : SIDE_CLIENT;
}

/* A second handshake means a new server, which will not answer what the old one was asked. */
static void note_handshake(struct conversation *conversation, const struct delivery *delivery)
{
    if (delivery->connection->handshakes++ == 0)
        return;

    for (struct request *request = conversation->newest;
         request && request->call > delivery->connection->last_handshake;
         request = request->older) {
        if (request->connection == delivery->connection)
            request_land(conversation, request, delivery->event->when);
    }
    delivery->connection->last_handshake = *conversation->block->calls;
}

static void clear_way_for_id(struct conversation *conversation, const struct delivery *delivery,
                             enum side from)
{
    const struct connection *connection = delivery->connection;
    struct request *holder;

    while (conversation->open_count &&
           (holder = find_open(conversation, connection, from, delivery->message.id, false))) {
        if (holder->handshakes == connection->handshakes) {
            conversation_gap(conversation, delivery, "duplicate-id",
                             "two requests in flight share an id; replies are paired in order",
                             false);
            return;
        }
        request_give_up(conversation, holder, OUTCOME_UNANSWERED, delivery->event->when);
    }
}

static void enter_id(struct conversation *conversation, struct request *request,
                     const struct wire *id)
{
    struct bytes key = key_of(conversation, request->connection, request->from, id, false);
    struct table_entry *entry = table_put(&conversation->open_by_id, key);
    struct request *first = entry->value ? entry->value : request;

    if (entry->value)
        first->last_with_id->next_with_id = request;
    first->last_with_id = request;
    entry->value = first;
    request->id_entry = entry;
}

static void set_batch(struct step *step, const struct delivery *delivery)
{
    if (delivery->batch)
        step_set_integer(step, "batch", delivery->batch);
}

void pairing_take_request(struct conversation *conversation, const struct delivery *delivery)
{
    const struct message *message = &delivery->message;
    struct bytes method = wire_text(message->method, &conversation->arena);
    enum side from = sender_of(conversation, delivery, method);
    bool is_tool_call = bytes_is(method, "tools/call");

    if (bytes_is(method, "initialize"))
        note_handshake(conversation, delivery);
    clear_way_for_id(conversation, delivery, from);

    struct request *request =
        request_open(conversation, delivery->connection, from, method, delivery->event);
    struct keeping keeping = {delivery->event->message.content, conversation->block->digests_only};
    const struct wire *protocol =
        wire_get(wire_get(message->params, "_meta"), "io.modelcontextprotocol/protocolVersion");

    step_set_payload(&request->step, "id", message->id);
    set_batch(&request->step, delivery);
    call_set_params(&request->step, is_tool_call, message->params, keeping);

    request->has_cursor = !is_tool_call && wire_is_set(wire_get(message->params, "cursor"));
    request->stated_protocol =
        arena_copy(&request->step.arena, payload_text(protocol, &request->step.scratch));

    if (from == SIDE_SERVER)
        conversation_show(conversation, &request->step, message->value);

    enter_id(conversation, request, message->id);
    request_launch(conversation, request);
    if (conversation->eager)
        requests_announce(conversation);
    claim_early(conversation, request);
}

/* Notifications */

static struct request *find_cancelled(struct conversation *conversation,
                                      const struct delivery *delivery, enum side from)
{
    const struct wire *id = wire_get(delivery->message.params, "requestId");
    struct request *request = NULL;

    if (id && from != SIDE_SERVER)
        request = find_open(conversation, delivery->connection, SIDE_CLIENT, id, false);
    if (id && from != SIDE_CLIENT && !request)
        request = find_open(conversation, delivery->connection, SIDE_SERVER, id, false);
    return request;
}

static void cancel(struct conversation *conversation, struct request *request, struct moment when)
{
    struct table *cancelled = &conversation->cancelled_ids;

    if (cancelled->count >= CANCELLED_LIMIT)
        table_remove(cancelled, cancelled->oldest);
    table_put(cancelled, request->id_entry->key);
    request_give_up(conversation, request, OUTCOME_CANCELLED, when);
}

void pairing_take_notification(struct conversation *conversation, const struct delivery *delivery)
{
    const struct event *event = delivery->event;
    struct step *step = &conversation->step;
    struct bytes method = wire_text(delivery->message.method, &conversation->arena);
    enum side from =
        event->message.from == SIDE_UNKNOWN ? method_sender(method) : event->message.from;
    struct request *cancelled = bytes_is(method, "notifications/cancelled")
                                    ? find_cancelled(conversation, delivery, from)
                                    : NULL;

    block_begin(conversation->block, step, STEP_NOTIFY, event->at, event->when);
    step_set_text(step, "server", delivery->connection->server->label);
    step_set_string(step, "from", side_names[cancelled ? cancelled->from : from]);
    step_set_text(step, "method", method);
    set_batch(step, delivery);
    if (cancelled)
        step_set_integer(step, "call", cancelled->call);
    if (!conversation->block->digests_only)
        step_set_payload(step, "params", delivery->message.params);
    if (from != SIDE_CLIENT)
        conversation_show(conversation, step, delivery->message.value);
    block_put(conversation->block, step);

    if (cancelled)
        cancel(conversation, cancelled, event->when);
}

/* Replies */

static bool take_cancelled_id(struct conversation *conversation, const struct delivery *reply)
{
    for (enum side asker = SIDE_CLIENT; asker < SIDE_UNKNOWN; asker++) {
        struct bytes key = key_of(conversation, reply->connection, asker, reply->message.id, false);
        struct table_entry *entry = table_find(&conversation->cancelled_ids, key);

        if (entry && asker != reply->event->message.from) {
            table_remove(&conversation->cancelled_ids, entry);
            return true;
        }
    }
    return false;
}

static void take_unawaited(struct conversation *conversation, const struct delivery *reply)
{
    if (!wire_is_set(reply->message.id)) {
        conversation_gap(conversation, reply, "unaddressed-reply",
                         "a reply has no id, so its request is unknown", true);
        return;
    }
    if (take_cancelled_id(conversation, reply)) {
        conversation_gap(conversation, reply, "late-reply", "a reply to a cancelled call", true);
        return;
    }

    struct request *request = find_answered(conversation, reply, true);

    if (request) {
        conversation_gap(conversation, reply, "id-type-mismatch",
                         "one of a request and its reply has the id as a string, and the other as "
                         "a number; a strict client would not pair them",
                         false);
        answer(conversation, request, reply);
    } else if (conversation->in_wire_order || conversation->early_count == EARLY_REPLY_LIMIT) {
        report_orphan(conversation, reply);
    } else {
        hold_early(conversation, reply);
    }
}

void pairing_take_reply(struct conversation *conversation, const struct delivery *delivery)
{
    struct request *request = find_answered(conversation, delivery, false);

    if (request)
        answer(conversation, request, delivery);
    else
        take_unawaited(conversation, delivery);
}

bool pairing_awaits(struct conversation *conversation, const struct delivery *delivery)
{
    return find_answered(conversation, delivery, false) ||
           find_answered(conversation, delivery, true);
}
