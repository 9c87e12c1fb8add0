#include "assemble/protocol/pairing.h"

#include <inttypes.h>

#include "assemble/protocol/message.h"
#include "base/memory.h"
#include "json/canonical.h"
#include "json/payload.h"

enum {
    CANCELLED_LIMIT = 4096,
    FIRST_REFUSING_STATUS = 300,

    /* Two writers that race put a reply a line or two before its request, and no further. */
    EARLY_REPLY_PATIENCE = 4,
};

/* A message with what is known of its way. */
struct delivery {
    const struct event *event;
    struct message message;
    struct connection *connection;
    int64_t batch;
};

/* A reply that was logged before any request with its id. */
struct early_reply {
    struct event event;
    struct delivery delivery;
    struct arena arena;
    int64_t expires;
};

/* With `quote`, the message is the payload of the gap. */
static void add_gap(struct pairing *pairing, const struct delivery *delivery, const char *kind,
                    const char *cause, bool quote)
{
    const struct event *event = delivery->event;
    struct buffer scratch = {0};
    const struct gap_event gap = {
        .kind = kind,
        .message = bytes_of(cause),
        .payload = quote ? payload_text(delivery->message.value, &scratch) : BYTES_ABSENT,
        .server = delivery->connection->server->label,
        .from = bytes_of(side_names[event->message.from]),
        .id = delivery->message.id,
    };

    block_gap(pairing->requests->block, event->at, event->when, &gap);
    buffer_free(&scratch);
}

/* With `retyped`, the key that 1 would have if it were "1", and the other way round. */
static struct bytes key_of(struct pairing *pairing, const struct connection *connection,
                           enum side from, const struct wire *id, bool retyped)
{
    struct buffer *key = &pairing->key;

    buffer_clear(key);
    buffer_add(key, TABLE_KEY(connection->number));
    buffer_add_byte(key, (char)from);

    if (!retyped && wire_type_of(id) < WIRE_ARRAY && !(id && id->traits)) {
        buffer_add(key, wire_source(id));
    } else if (!retyped) {
        canonical_write(key, id);
    } else if (wire_type_of(id) == WIRE_STRING) {
        buffer_add(key, wire_inside(id));
    } else {
        buffer_add_byte(key, '"');
        canonical_write(key, id);
        buffer_add_byte(key, '"');
    }
    return buffer_bytes(key);
}

static struct request *find_open(struct pairing *pairing, const struct connection *connection,
                                 enum side from, const struct wire *id, bool retyped)
{
    return table_get(&pairing->requests->open_by_id,
                     key_of(pairing, connection, from, id, retyped));
}

static struct request *find_in_exchange(struct pairing *pairing, const struct event *event)
{
    return table_get(&pairing->requests->open_by_exchange, TABLE_KEY(event->message.exchange));
}

/* The open request that a reply answers. Of several with its id, that is the one it came back on.
 */
static struct request *find_answered(struct pairing *pairing, const struct delivery *reply,
                                     bool retyped)
{
    const struct message *message = &reply->message;
    enum side from = reply->event->message.from;

    if (from != SIDE_UNKNOWN) {
        struct request *first =
            find_open(pairing, reply->connection, from == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT,
                      message->id, retyped);
        bool is_shared = first && first->next_with_id != first;
        struct request *own = is_shared ? find_in_exchange(pairing, reply->event) : NULL;

        return own && own->id_entry == first->id_entry ? own : first;
    }

    struct request *clients =
        find_open(pairing, reply->connection, SIDE_CLIENT, message->id, retyped);

    if (clients && pairing->requests->open_count == 1)
        return clients;

    struct request *servers =
        find_open(pairing, reply->connection, SIDE_SERVER, message->id, retyped);

    if (!clients || !servers)
        return clients ? clients : servers;

    /* Both sides wait on this id. Unless the shape tells, the later request is the inner one. */
    from = message_replier(message->result);
    if (from == SIDE_UNKNOWN)
        return clients->call > servers->call ? clients : servers;
    return from == SIDE_SERVER ? clients : servers;
}

static void answer(struct pairing *pairing, struct request *request,
                   const struct delivery *delivery)
{
    const struct event *event = delivery->event;
    const struct reply reply = {
        .result = delivery->message.result,
        .error = delivery->message.error,
        .outcome = OUTCOME_UNKNOWN,
        .keeping = {event->message.content, pairing->requests->block->digests_only},
    };

    if (!tasks_take_reply(pairing->requests, request, &reply, event))
        request_answer(pairing->requests, request, &reply, event);
}

/* Early replies */

static void report_orphan(struct pairing *pairing, const struct delivery *reply)
{
    add_gap(pairing, reply, "orphan-reply", "a reply to no request that is open", true);
}

static void hold_early(struct pairing *pairing, const struct delivery *reply)
{
    struct early_reply *early = memory_new(sizeof *early);

    early->event = *reply->event;
    event_keep(&early->event, &early->arena);

    early->delivery = *reply;
    early->delivery.event = &early->event;
    message_parse(&early->delivery.message, early->event.message.value);
    early->expires = pairing->messages + EARLY_REPLY_PATIENCE;
    pairing->early[pairing->early_count++] = early;
}

static void drop_early(struct pairing *pairing, size_t index)
{
    arena_free(&pairing->early[index]->arena);
    free(pairing->early[index]);

    for (pairing->early_count--; index < pairing->early_count; index++)
        pairing->early[index] = pairing->early[index + 1];
}

static void claim_early(struct pairing *pairing, struct request *request)
{
    for (size_t index = 0; index < pairing->early_count; index++) {
        struct early_reply *early = pairing->early[index];

        if (find_answered(pairing, &early->delivery, false) != request)
            continue;

        /* Its time is the logger's and says nothing about the call's duration. */
        if (early->event.when.nanoseconds < request->when.nanoseconds)
            early->event.when = (struct moment){0};

        answer(pairing, request, &early->delivery);
        drop_early(pairing, index);
        return;
    }
}

/* Gives up on those that have waited too long, or on all of them. */
static void expire_early(struct pairing *pairing, bool all)
{
    while (pairing->early_count && (all || pairing->early[0]->expires < pairing->messages)) {
        report_orphan(pairing, &pairing->early[0]->delivery);
        drop_early(pairing, 0);
    }
}

/* Requests */

static enum side sender_of(struct pairing *pairing, const struct delivery *delivery,
                           struct bytes method)
{
    enum side from = delivery->event->message.from;

    if (from == SIDE_UNKNOWN)
        from = method_sender(method);
    if (from != SIDE_UNKNOWN)
        return from;

    bool client_uses_id =
        find_open(pairing, delivery->connection, SIDE_CLIENT, delivery->message.id, false);

    return client_uses_id ? SIDE_SERVER : SIDE_CLIENT;
}

/* A second handshake means a new server, which will not answer what the old one was asked. */
static void note_handshake(struct pairing *pairing, const struct delivery *delivery)
{
    if (delivery->connection->handshakes++ == 0)
        return;

    for (struct request *request = pairing->requests->newest;
         request && request->call > delivery->connection->last_handshake;
         request = request->older) {
        if (request->connection == delivery->connection)
            request_leave_flight(pairing->requests, request, delivery->event->when);
    }
    delivery->connection->last_handshake = *pairing->requests->block->calls;
}

static void clear_way_for_id(struct pairing *pairing, const struct delivery *delivery,
                             enum side from)
{
    const struct connection *connection = delivery->connection;
    struct request *holder;

    while (pairing->requests->open_count &&
           (holder = find_open(pairing, connection, from, delivery->message.id, false))) {
        if (holder->handshakes == connection->handshakes) {
            add_gap(pairing, delivery, "duplicate-id",
                    "two requests in flight share an id; replies are paired in order", false);
            return;
        }
        request_give_up(pairing->requests, holder, OUTCOME_UNANSWERED, delivery->event->when);
    }
}

static void take_request(struct pairing *pairing, const struct delivery *delivery)
{
    const struct message *message = &delivery->message;
    struct bytes method = wire_text(message->method, &pairing->arena);
    enum side from = sender_of(pairing, delivery, method);
    bool is_tool_call = bytes_is(method, "tools/call");

    /* With no session, any number of clients may be speaking, each with ids of its own. */
    const struct message_event *way = &delivery->event->message;
    bool shares_ids = !way->exchange || way->connection.size || from != SIDE_CLIENT;

    if (shares_ids && bytes_is(method, "initialize"))
        note_handshake(pairing, delivery);
    if (shares_ids)
        clear_way_for_id(pairing, delivery, from);

    struct request *request =
        request_open(pairing->requests, delivery->connection, from, method, delivery->event);
    struct keeping keeping = {delivery->event->message.content,
                              pairing->requests->block->digests_only};
    const struct wire *protocol =
        wire_get(wire_get(message->params, "_meta"), "io.modelcontextprotocol/protocolVersion");

    step_set_payload(&request->step, "id", message->id);
    if (delivery->batch)
        step_set_integer(&request->step, "batch", delivery->batch);
    call_set_params(&request->step, is_tool_call, message->params, keeping);

    request->has_cursor = !is_tool_call && wire_is_set(wire_get(message->params, "cursor"));
    if (protocol)
        request->stated_protocol =
            arena_copy(&request->step.arena, payload_text(protocol, &request->step.scratch));

    if (from == SIDE_SERVER)
        requests_show(pairing->requests, &request->step, delivery->event);

    const struct conversation_observer *observer = &pairing->requests->observer;

    if (from == SIDE_CLIENT && observer->after_request)
        observer->after_request(observer->owner, wire_get(message->params, "arguments"));

    tasks_note_request(request, message->params);
    request_await(pairing->requests, request,
                  key_of(pairing, delivery->connection, from, message->id, false),
                  from == SIDE_CLIENT ? way->exchange : 0);
    request_enter_flight(pairing->requests, request);
    if (pairing->eager)
        requests_announce(pairing->requests);
    claim_early(pairing, request);
}

/* Notifications */

static struct request *find_cancelled(struct pairing *pairing, const struct delivery *delivery,
                                      enum side from)
{
    const struct wire *id = wire_get(delivery->message.params, "requestId");
    struct request *request = NULL;

    if (id && from != SIDE_SERVER)
        request = find_open(pairing, delivery->connection, SIDE_CLIENT, id, false);
    if (id && from != SIDE_CLIENT && !request)
        request = find_open(pairing, delivery->connection, SIDE_SERVER, id, false);
    return request;
}

static void cancel(struct pairing *pairing, struct request *request, struct moment when)
{
    struct table *cancelled = &pairing->cancelled_ids;

    if (cancelled->count >= CANCELLED_LIMIT)
        table_remove(cancelled, cancelled->oldest);
    table_put(cancelled, request->id_entry->key);
    request_give_up(pairing->requests, request, OUTCOME_CANCELLED, when);
}

static void take_notification(struct pairing *pairing, const struct delivery *delivery)
{
    const struct event *event = delivery->event;
    struct step *step = &pairing->step;
    struct bytes method = wire_text(delivery->message.method, &pairing->arena);
    enum side from =
        event->message.from == SIDE_UNKNOWN ? method_sender(method) : event->message.from;
    bool is_of_task = bytes_starts(method, "notifications/tasks");
    struct request *cancelled = bytes_is(method, "notifications/cancelled")
                                    ? find_cancelled(pairing, delivery, from)
                                    : NULL;

    block_begin(pairing->requests->block, step, STEP_NOTIFY, event->at, event->when);
    step_set_text(step, "server", delivery->connection->server->label);
    step_set_string(step, "from", side_names[cancelled ? cancelled->from : from]);
    step_set_text(step, "method", method);
    if (delivery->batch)
        step_set_integer(step, "batch", delivery->batch);
    if (cancelled)
        step_set_integer(step, "call", cancelled->call);
    if (!pairing->requests->block->digests_only)
        step_set_payload(step, "params", delivery->message.params);
    if (from != SIDE_CLIENT)
        requests_show(pairing->requests, step, event);
    block_put(pairing->requests->block, step);

    if (cancelled)
        cancel(pairing, cancelled, event->when);
    if (is_of_task)
        tasks_take_notice(pairing->requests, delivery->connection, delivery->message.params, event);
}

/* Replies */

static bool take_cancelled_id(struct pairing *pairing, const struct delivery *reply)
{
    for (enum side asker = SIDE_CLIENT; asker < SIDE_UNKNOWN; asker++) {
        struct bytes key = key_of(pairing, reply->connection, asker, reply->message.id, false);
        struct table_entry *entry = table_find(&pairing->cancelled_ids, key);

        if (entry && asker != reply->event->message.from) {
            table_remove(&pairing->cancelled_ids, entry);
            return true;
        }
    }
    return false;
}

static void take_reply(struct pairing *pairing, const struct delivery *reply)
{
    struct request *request = find_answered(pairing, reply, false);

    if (request) {
        answer(pairing, request, reply);
        return;
    }

    if (!wire_is_set(reply->message.id)) {
        add_gap(pairing, reply, "unaddressed-reply", "a reply has no id, so its request is unknown",
                true);
        return;
    }
    if (take_cancelled_id(pairing, reply)) {
        add_gap(pairing, reply, "late-reply", "a reply to a cancelled call", true);
        return;
    }

    request = find_answered(pairing, reply, true);
    if (request) {
        add_gap(pairing, reply, "id-type-mismatch",
                "one of a request and its reply has the id as a string, and the other as "
                "a number; a strict client would not pair them",
                false);
        answer(pairing, request, reply);
    } else if (pairing->in_wire_order || pairing->early_count == EARLY_REPLY_LIMIT) {
        report_orphan(pairing, reply);
    } else {
        hold_early(pairing, reply);
    }
}

/* Messages */

/* Notes what a stricter or a laxer parser would have read otherwise. */
static void report_oddities(struct pairing *pairing, const struct delivery *delivery)
{
    const struct wire *value = delivery->message.value;
    const struct wire *repeated = canonical_find_duplicate(value);

    if (delivery->message.fault)
        add_gap(pairing, delivery, "invalid-message", delivery->message.fault, true);

    if (value->traits & WIRE_NOT_FINITE)
        add_gap(pairing, delivery, "not-strict-json",
                "a message holds NaN or Infinity, which JSON does not have", false);
    if (value->traits & WIRE_INVALID_TEXT)
        add_gap(pairing, delivery, "not-strict-json",
                "a message holds bytes that are not UTF-8, or a bare control character", false);
    if (value->traits & WIRE_LONE_SURROGATE)
        add_gap(pairing, delivery, "lone-surrogate",
                "a string holds half of a UTF-16 pair, which many parsers refuse", false);

    if (repeated) {
        struct bytes cause = arena_printf(
            &pairing->arena, "the key %.*s appears twice, and parsers differ on which counts",
            BYTES_PRINTF(bytes_head(wire_source(repeated), 80)));

        add_gap(pairing, delivery, "duplicate-key", cause.data, false);
    }
}

static void take_one(struct pairing *pairing, struct delivery *delivery)
{
    message_parse(&delivery->message, delivery->event->message.value);

    enum message_kind kind = delivery->message.kind;

    if (kind < MESSAGE_REQUEST && !pairing->in_wire_order)
        block_count_not_understood(pairing->requests->block, delivery->event->at);

    if (kind == MESSAGE_FOREIGN) {
        add_gap(pairing, delivery, "stray-text", "JSON that is not JSON-RPC", true);
        return;
    }

    arena_reset(&pairing->arena);
    pairing->messages++;
    expire_early(pairing, false);

    if (delivery->event->message.content == CONTENT_WHOLE)
        report_oddities(pairing, delivery);
    else
        coverage_lower(&pairing->requests->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    if (kind == MESSAGE_REQUEST)
        take_request(pairing, delivery);
    else if (kind == MESSAGE_NOTIFICATION)
        take_notification(pairing, delivery);
    else if (kind == MESSAGE_REPLY)
        take_reply(pairing, delivery);
}

/* No reply follows a refusal. One may follow a success, on another stream. */
static void end_exchange(struct pairing *pairing, const struct event *event)
{
    struct request *request;

    while (event->message.status >= FIRST_REFUSING_STATUS &&
           (request = find_in_exchange(pairing, event))) {
        step_set_text(&request->step, "error_type",
                      arena_printf(&request->step.arena, "HTTP %" PRId64, event->message.status));
        request_give_up(pairing->requests, request, OUTCOME_UNANSWERED, event->when);
    }
}

static struct delivery deliver(struct pairing *pairing, const struct event *event)
{
    return (struct delivery){
        .event = event,
        .connection = requests_connect(pairing->requests, event, event->message.server,
                                       event->message.connection),
    };
}

void pairing_take_message(struct pairing *pairing, const struct event *event)
{
    struct delivery delivery = deliver(pairing, event);
    const struct wire *value = event->message.value;

    if (!value) {
        end_exchange(pairing, event);
        return;
    }

    if (value->type != WIRE_ARRAY || !value->count) {
        take_one(pairing, &delivery);
        return;
    }

    struct event single = *event;

    delivery.event = &single;
    delivery.batch = ++pairing->batches;
    WIRE_EACH_ELEMENT (element, value) {
        single.message.value = element;
        take_one(pairing, &delivery);
    }
}

enum readiness pairing_readiness(struct pairing *pairing, const struct event *event)
{
    struct delivery delivery = deliver(pairing, event);
    const struct wire *first = wire_first(event->message.value, WIRE_ARRAY);

    message_parse(&delivery.message, first ? first : event->message.value);
    if (delivery.message.kind == MESSAGE_REPLY)
        return find_answered(pairing, &delivery, false) || find_answered(pairing, &delivery, true)
                   ? READINESS_AWAITED
                   : READINESS_NOT_YET;

    arena_reset(&pairing->arena);
    if (method_sender(wire_text(delivery.message.method, &pairing->arena)) != SIDE_SERVER)
        return READINESS_CLIENT_SPEAKS;
    return pairing->requests->open_count ? READINESS_SERVER_SPEAKS : READINESS_NOT_YET;
}

void pairing_finish(struct pairing *pairing)
{
    expire_early(pairing, true);
    table_free(&pairing->cancelled_ids, NULL);
    step_free(&pairing->step);
    buffer_free(&pairing->key);
    arena_free(&pairing->arena);
}
