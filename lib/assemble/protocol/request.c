#include "assemble/protocol/state.h"
#include "base/memory.h"

enum {
    OPEN_LIMIT = 10000,
    OPEN_SIZE_LIMIT = 256 << 20,
};

static void announce(struct conversation *conversation, struct request *request)
{
    /* A copy, since later stages may change the step that they are given. */
    step_copy(&conversation->announcement, &request->step);
    step_set_type(&conversation->announcement, STEP_REQUEST);
    sink_put(conversation->block->sink, &conversation->announcement);
}

void requests_announce(void *owner)
{
    struct conversation *conversation = owner;

    for (struct request *request = conversation->unannounced; request; request = request->newer)
        announce(conversation, request);
    conversation->unannounced = NULL;
}

static void make_room(struct conversation *conversation, const struct event *event)
{
    const struct gap_event gap = {
        .kind = "limit",
        .message = BYTES("more than 10,000 calls, or 256 MiB of them, are open, so the oldest "
                         "counts as unanswered"),
    };

    block_gap(conversation->block, event->at, event->when, &gap);
    coverage_lower(&conversation->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    request_give_up(conversation, conversation->oldest, OUTCOME_UNANSWERED, event->when);
}

struct request *request_open(struct conversation *conversation, struct connection *connection,
                             enum side from, struct bytes method, const struct event *event)
{
    while (conversation->open_count >= OPEN_LIMIT || conversation->open_size > OPEN_SIZE_LIMIT)
        make_room(conversation, event);
    conversation_notice_change(conversation);

    struct request *request =
        conversation->spare ? conversation->spare : memory_new(sizeof *request);
    struct step *step = &request->step;

    conversation->spare = NULL;
    *request = (struct request){
        .step = *step,
        .call = ++*conversation->block->calls,
        .connection = connection,
        .handshakes = connection->handshakes,
        .from = from,
        .when = event->when,
    };

    block_begin(conversation->block, step, STEP_CALL, event->at, event->when);
    step_set_integer(step, "call", request->call);
    step_set_text(step, "server", connection->server->label);
    step_set_string(step, "from", side_names[from]);
    step_set_text(step, "method", method);
    request->method = step_text(step, "method");
    return request;
}

void request_launch(struct conversation *conversation, struct request *request)
{
    struct server *server = request->connection->server;

    request->older = conversation->newest;
    *(conversation->newest ? &conversation->newest->newer : &conversation->oldest) = request;
    conversation->newest = request;
    conversation->open_count++;
    request->size = step_size(&request->step);
    conversation->open_size += request->size;
    if (!conversation->unannounced)
        conversation->unannounced = request;

    request->in_flight = method_does_work(request->method);
    if (!request->in_flight)
        return;

    step_set_integer(&request->step, "in_flight", ++server->in_flight[request->from]);

    /* Only the system half asks what was in flight. */
    if (request->from == SIDE_CLIENT && conversation->block->has_system_log)
        flights_begin(&conversation->flights, request->call, server->label,
                      step_text(&request->step, "tool"), request->when);
}

void request_land(struct conversation *conversation, struct request *request, struct moment when)
{
    if (!request->in_flight)
        return;

    conversation_notice_change(conversation);
    request->in_flight = false;
    request->connection->server->in_flight[request->from]--;
    flights_end(&conversation->flights, request->call, when);
}

/* Requests with one id are answered in order, so the one that leaves is the first of them. */
static void leave_id(struct conversation *conversation, struct request *request)
{
    if (!request->id_entry)
        return;

    if (request->next_with_id) {
        request->next_with_id->last_with_id = request->last_with_id;
        request->id_entry->value = request->next_with_id;
    } else {
        table_remove(&conversation->open_by_id, request->id_entry);
    }
}

static void leave(struct conversation *conversation, struct request *request)
{
    /* If others are open and unwritten, they come between this request and its reply. */
    if (conversation->unannounced == request && !request->newer)
        conversation->unannounced = NULL;
    requests_announce(conversation);

    *(request->older ? &request->older->newer : &conversation->oldest) = request->newer;
    *(request->newer ? &request->newer->older : &conversation->newest) = request->older;
    conversation->open_count--;
    conversation->open_size -= request->size;
    leave_id(conversation, request);
}

static void release(struct conversation *conversation, struct request *request)
{
    if (conversation->spare) {
        step_free(&conversation->spare->step);
        free(conversation->spare);
    }
    conversation->spare = request;
}

static void set_timing(struct request *request, const struct event *event, struct moment ended)
{
    if (ended.clock != CLOCK_KIND_NONE && ended.clock == request->when.clock)
        step_set_seconds(&request->step, "duration", ended.nanoseconds - request->when.nanoseconds);
    else if (event->kind == EVENT_CALL && event->call.has_duration)
        step_set_seconds(&request->step, "duration", event->call.duration);

    if (ended.clock == CLOCK_KIND_EPOCH)
        step_set_seconds(&request->step, "reply_time", ended.nanoseconds);
    if (event->kind == EVENT_MESSAGE)
        block_set_place(&request->step, "reply_at", event->at);
}

static struct moment end_of(const struct event *event)
{
    if (event->kind != EVENT_CALL)
        return event->when;
    if (event->call.ended.clock == CLOCK_KIND_NONE && event->call.has_duration)
        return moment_shift(event->when, event->call.duration);
    return event->call.ended;
}

void request_answer(struct conversation *conversation, struct request *request,
                    const struct reply *reply, const struct event *event)
{
    struct server *server = request->connection->server;
    struct step *call = &request->step;
    const struct statement statement = {
        .server = server->label,
        .transport = event->kind == EVENT_CALL ? event->call.transport : event->message.transport,
        .method = request->method,
        .stated_protocol = request->stated_protocol,
        .has_cursor = request->has_cursor,
        .is_whole = reply->keeping.content == CONTENT_WHOLE,
        .result = reply->result,
        .at = event->at,
        .when = end_of(event),
    };
    bool speaks_of_contract =
        request->from == SIDE_CLIENT && reply->result && reply->keeping.content != CONTENT_OMITTED;

    conversation_notice_change(conversation);
    request_land(conversation, request, statement.when);
    leave(conversation, request);

    set_timing(request, event, statement.when);
    if (speaks_of_contract)
        contract_mark_call(&server->contract, &statement, call);
    call_set_reply(call, bytes_is(request->method, "tools/call"), reply, &conversation->scratch);
    if (event->kind == EVENT_MESSAGE)
        conversation_show(conversation, call, event->message.value);

    block_put(conversation->block, call);
    if (speaks_of_contract)
        contract_write(&server->contract, &statement, conversation->block, &conversation->step);
    release(conversation, request);
}

void request_give_up(struct conversation *conversation, struct request *request,
                     enum outcome outcome, struct moment when)
{
    request_land(conversation, request, when);
    leave(conversation, request);

    step_set_string(&request->step, "outcome", outcome_names[outcome]);
    if (outcome == OUTCOME_CANCELLED) {
        step_set_boolean(&request->step, "cancelled", true);
        if (when.clock != CLOCK_KIND_NONE && when.clock == request->when.clock)
            step_set_seconds(&request->step, "cancelled_after",
                             when.nanoseconds - request->when.nanoseconds);
    }

    block_put(conversation->block, &request->step);
    release(conversation, request);
}

void requests_finish(struct conversation *conversation)
{
    while (conversation->oldest)
        request_give_up(conversation, conversation->oldest, OUTCOME_UNANSWERED, (struct moment){0});
    release(conversation, NULL);
}
