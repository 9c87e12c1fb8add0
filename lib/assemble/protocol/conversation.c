#include "assemble/protocol/state.h"
#include "base/memory.h"
#include "json/canonical.h"
#include "json/payload.h"

struct conversation *conversation_new(struct block *block, bool eager)
{
    struct conversation *conversation = memory_new(sizeof *conversation);

    conversation->block = block;
    conversation->eager = eager;
    block->before_step = requests_announce;
    block->owner = conversation;
    return conversation;
}

void conversation_observe(struct conversation *conversation, struct conversation_observer observer)
{
    conversation->observer = observer;
}

void conversation_notice_change(struct conversation *conversation)
{
    if (conversation->observer.before_change)
        conversation->observer.before_change(conversation->observer.owner);
}

void conversation_show(struct conversation *conversation, struct step *step,
                       const struct wire *message)
{
    if (conversation->observer.before_reply)
        conversation->observer.before_reply(conversation->observer.owner, step, message);
}

void conversation_gap(struct conversation *conversation, const struct delivery *delivery,
                      const char *kind, const char *cause, bool quote)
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

    block_gap(conversation->block, event->at, event->when, &gap);
    buffer_free(&scratch);
}

/* Notes what a stricter or a laxer parser would have read otherwise. */
static void report_oddities(struct conversation *conversation, const struct delivery *delivery,
                            const struct wire *value)
{
    const struct wire *repeated = canonical_find_duplicate(value);

    if (delivery->message.fault)
        conversation_gap(conversation, delivery, "invalid-message", delivery->message.fault, true);

    if (value->traits & WIRE_NOT_FINITE)
        conversation_gap(conversation, delivery, "not-strict-json",
                         "a message holds NaN or Infinity, which JSON does not have", false);
    if (value->traits & WIRE_INVALID_TEXT)
        conversation_gap(conversation, delivery, "not-strict-json",
                         "a message holds bytes that are not UTF-8, or a bare control character",
                         false);
    if (value->traits & WIRE_LONE_SURROGATE)
        conversation_gap(conversation, delivery, "lone-surrogate",
                         "a string holds half of a UTF-16 pair, which many parsers refuse", false);

    if (repeated) {
        struct bytes cause = arena_printf(
            &conversation->arena, "the key %.*s appears twice, and parsers differ on which counts",
            BYTES_PRINTF(bytes_head(wire_source(repeated), 80)));

        conversation_gap(conversation, delivery, "duplicate-key", cause.data, false);
    }
}

static void take_one(struct conversation *conversation, struct delivery *delivery,
                     const struct wire *value)
{
    enum message_kind kind = (delivery->message = message_parse(value)).kind;

    if (kind < MESSAGE_REQUEST && !conversation->in_wire_order)
        block_count_not_understood(conversation->block, delivery->event->at);

    if (kind == MESSAGE_FOREIGN) {
        conversation_gap(conversation, delivery, "stray-text", "JSON that is not JSON-RPC", true);
        return;
    }

    arena_reset(&conversation->arena);
    conversation->messages++;
    pairing_expire(conversation, false);

    if (delivery->event->message.content == CONTENT_WHOLE)
        report_oddities(conversation, delivery, value);
    else
        coverage_lower(&conversation->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    if (kind == MESSAGE_REQUEST)
        pairing_take_request(conversation, delivery);
    else if (kind == MESSAGE_NOTIFICATION)
        pairing_take_notification(conversation, delivery);
    else if (kind == MESSAGE_REPLY)
        pairing_take_reply(conversation, delivery);
}

static struct delivery deliver(struct conversation *conversation, const struct event *event)
{
    return (struct delivery){
        .event = event,
        .connection = conversation_connect(conversation, event, event->message.server,
                                           event->message.connection),
    };
}

void conversation_take_message(struct conversation *conversation, const struct event *event)
{
    struct delivery delivery = deliver(conversation, event);
    const struct wire *value = event->message.value;

    if (!value)
        return;

    if (value->type != WIRE_ARRAY || !value->count) {
        take_one(conversation, &delivery, value);
        return;
    }

    delivery.batch = ++conversation->batches;
    WIRE_EACH_ELEMENT (element, value)
        take_one(conversation, &delivery, element);
}

enum readiness conversation_readiness(struct conversation *conversation, const struct event *event)
{
    struct delivery delivery = deliver(conversation, event);
    const struct wire *first = wire_first(event->message.value, WIRE_ARRAY);

    delivery.message = message_parse(first ? first : event->message.value);
    if (delivery.message.kind == MESSAGE_REPLY)
        return pairing_awaits(conversation, &delivery) ? READINESS_AWAITED : READINESS_NOT_YET;

    arena_reset(&conversation->arena);
    if (method_sender(wire_text(delivery.message.method, &conversation->arena)) != SIDE_SERVER)
        return READINESS_CLIENT_SPEAKS;
    return conversation->open_count ? READINESS_SERVER_SPEAKS : READINESS_NOT_YET;
}

static void set_own_fields(struct step *step, const struct wire *fields)
{
    WIRE_EACH_MEMBER (key, fields)
        step_set_payload(step, arena_copy(&step->arena, wire_text(key, &step->arena)).data,
                         key + 1);
}

void conversation_take_call(struct conversation *conversation, const struct event *event)
{
    const struct call_event *call = &event->call;
    struct bytes method = call->method.size ? call->method : BYTES("tools/call");
    struct request *request = request_open(
        conversation, conversation_connect(conversation, event, call->server, BYTES_ABSENT),
        call->from == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT, method, event);
    bool digests_only = conversation->block->digests_only;
    struct keeping asked = {call->arguments_altered ? CONTENT_ALTERED : CONTENT_WHOLE,
                            digests_only};
    const struct reply reply = {
        call->result, call->error, call->outcome, call->error_type, {call->content, digests_only},
    };

    conversation->messages++;
    step_set_payload(&request->step, "id", call->id);
    step_set_text(&request->step, "tool", call->tool);

    if (!bytes_is(method, "tools/call"))
        call_set_params(&request->step, false, call->arguments, asked);
    else if (call->arguments)
        call_set_arguments(&request->step, call->arguments, asked);
    set_own_fields(&request->step, call->fields);

    request_launch(conversation, request);
    request_answer(conversation, request, &reply, event);
}

void conversation_hang_up(struct conversation *conversation)
{
    if (conversation->flights.hung_up)
        return;

    conversation_notice_change(conversation);
    flights_hang_up(&conversation->flights);
}

void conversation_set_tolerance(struct conversation *conversation, int64_t nanoseconds)
{
    conversation->flights.tolerance = nanoseconds;
    conversation->flights.attribution_holds = false;
}

const struct attribution *conversation_attribute(struct conversation *conversation,
                                                 struct moment when)
{
    return flights_attribute(&conversation->flights, when);
}

bool conversation_has_begun(const struct conversation *conversation)
{
    return conversation->messages > 0;
}

void conversation_finish(struct conversation *conversation)
{
    /* The system half is gone by now. */
    conversation->observer = (struct conversation_observer){0};

    channels_finish(conversation);
    pairing_expire(conversation, true);
    requests_finish(conversation);
    conversation->block->before_step = NULL;

    table_free(&conversation->servers, free);
    table_free(&conversation->connections, free);
    table_free(&conversation->open_by_id, NULL);
    table_free(&conversation->cancelled_ids, NULL);
    flights_free(&conversation->flights);
    step_free(&conversation->step);
    step_free(&conversation->announcement);
    buffer_free(&conversation->key);
    arena_free(&conversation->arena);
    wire_scanner_free(&conversation->scanner);
    outcome_scratch_free(&conversation->scratch);
    free(conversation);
}
