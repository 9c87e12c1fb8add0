#include "assemble/protocol/requests.h"

#include "base/memory.h"

enum {
    CONNECTION_LIMIT = 100000,
    NAMES_SIZE_LIMIT = 16 << 20,
    OPEN_LIMIT = 10000,
    OPEN_SIZE_LIMIT = 256 << 20,
};

/* Connections */

static struct bytes key_of(struct requests *requests, struct bytes label, struct bytes name)
{
    struct buffer *key = &requests->key;

    buffer_set(key, TABLE_KEY(label.size));
    buffer_add(key, label);
    buffer_add(key, name);
    return buffer_bytes(key);
}

static struct connection *add_connection(struct requests *requests, struct bytes label,
                                         struct bytes name)
{
    struct table_entry *entry = table_put(&requests->connections, key_of(requests, label, name));

    if (entry->value)
        return entry->value;

    struct table_entry *server = table_put(&requests->servers, label);
    struct connection *connection = memory_new(sizeof *connection);

    if (!server->value)
        server->value = memory_new(sizeof(struct server));

    connection->number = (int64_t)requests->connections.count;
    connection->server = server->value;
    connection->server->label = server->key;

    requests->connections_size += entry->key.size;
    entry->value = connection;
    return connection;
}

/* Past the limit, new sessions share their server's ids, and new servers share one label. */
static struct connection *share_connection(struct requests *requests, const struct event *event,
                                           struct bytes label)
{
    const struct gap_event gap = {
        .kind = "limit",
        .message = BYTES("more than 100,000 servers and sessions, or 16 MiB of their names; "
                         "later ones are not told apart"),
    };

    if (!requests->has_shared_connection)
        block_gap(requests->block, event->at, event->when, &gap);
    requests->has_shared_connection = true;
    coverage_lower(&requests->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    return add_connection(requests, table_find(&requests->servers, label) ? label : BYTES("others"),
                          BYTES_ABSENT);
}

struct connection *requests_connect(struct requests *requests, const struct event *event,
                                    struct bytes server, struct bytes name)
{
    bool is_unnamed = !server.size && !name.size;

    if (is_unnamed && requests->unnamed)
        return requests->unnamed;

    struct bytes label = server.size ? server : BYTES("server");
    bool is_full = requests->connections.count >= CONNECTION_LIMIT ||
                   requests->connections_size > NAMES_SIZE_LIMIT;

    if (is_full && !table_find(&requests->connections, key_of(requests, label, name)))
        return share_connection(requests, event, label);

    struct connection *connection = add_connection(requests, label, name);

    if (is_unnamed)
        requests->unnamed = connection;
    return connection;
}

/* Requests */

void requests_notice_change(struct requests *requests)
{
    if (requests->observer.before_change)
        requests->observer.before_change(requests->observer.owner);
    requests->flights.attribution_holds = false;
}

void requests_show(struct requests *requests, struct step *step, const struct event *message)
{
    if (requests->observer.before_reply)
        requests->observer.before_reply(requests->observer.owner, step, message);
}

static void announce(struct requests *requests, struct request *request)
{
    /* A copy, since later stages may change the step that they are given. */
    step_copy(&requests->announcement, &request->step);
    step_set_type(&requests->announcement, STEP_REQUEST);
    sink_put(requests->block->sink, &requests->announcement);
}

void requests_announce(void *owner)
{
    struct requests *requests = owner;

    for (struct request *request = requests->unannounced; request; request = request->newer)
        announce(requests, request);
    requests->unannounced = NULL;
}

static void make_room(struct requests *requests, const struct event *event)
{
    const struct gap_event gap = {
        .kind = "limit",
        .message = BYTES("more than 10,000 calls, or 256 MiB of them, are open, so the oldest "
                         "counts as unanswered"),
    };

    block_gap(requests->block, event->at, event->when, &gap);
    coverage_lower(&requests->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    request_give_up(requests, requests->oldest, OUTCOME_UNANSWERED, event->when);
}

struct request *request_open(struct requests *requests, struct connection *connection,
                             enum side from, struct bytes method, const struct event *event)
{
    while (requests->open_count >= OPEN_LIMIT || requests->open_size > OPEN_SIZE_LIMIT)
        make_room(requests, event);
    requests_notice_change(requests);

    struct request *request = requests->spare ? requests->spare : memory_new(sizeof *request);
    struct step *step = &request->step;

    requests->spare = NULL;
    memset(request, 0, offsetof(struct request, step));
    request->call = ++*requests->block->calls;
    request->connection = connection;
    request->handshakes = connection->handshakes;
    request->from = from;
    request->when = event->when;
    request->ending = OUTCOME_UNANSWERED;

    block_begin(requests->block, step, STEP_CALL, event->at, event->when);
    step_set_integer(step, "call", request->call);
    step_set_text(step, "server", connection->server->label);
    step_set_string(step, "from", side_names[from]);
    step_set_text(step, "method", method);
    request->method = step_text(step, "method");
    return request;
}

void request_enter_flight(struct requests *requests, struct request *request)
{
    struct server *server = request->connection->server;

    request->older = requests->newest;
    *(requests->newest ? &requests->newest->newer : &requests->oldest) = request;
    requests->newest = request;
    requests->open_count++;
    request->size = step_size(&request->step);
    requests->open_size += request->size;
    if (!requests->unannounced)
        requests->unannounced = request;

    request->in_flight = method_does_work(request->method);
    if (!request->in_flight)
        return;

    step_set_integer(&request->step, "in_flight", ++server->in_flight[request->from]);

    /* Only the system half asks what was in flight. */
    if (request->from == SIDE_CLIENT && requests->block->has_system_log)
        flights_begin(&requests->flights, request->call, server->label,
                      step_text(&request->step, "tool"), request->when);
}

void request_leave_flight(struct requests *requests, struct request *request, struct moment when)
{
    if (!request->in_flight)
        return;

    requests_notice_change(requests);
    request->in_flight = false;
    request->connection->server->in_flight[request->from]--;
    flights_end(&requests->flights, request->call, when);
}

void request_await(struct requests *requests, struct request *request, struct bytes key,
                   int64_t exchange)
{
    struct table_entry *entry = table_put(&requests->open_by_id, key);
    struct request *first = entry->value ? entry->value : request;
    struct request *last = entry->value ? first->previous_with_id : request;

    last->next_with_id = first->previous_with_id = request;
    request->previous_with_id = last;
    request->next_with_id = first;
    request->id_entry = entry;
    entry->value = first;

    request->exchange = exchange;
    if (exchange && !table_find(&requests->open_by_exchange, TABLE_KEY(exchange)))
        table_put(&requests->open_by_exchange, TABLE_KEY(exchange))->value = request;
}

static void leave_id(struct requests *requests, struct request *request)
{
    if (!request->id_entry)
        return;

    request->previous_with_id->next_with_id = request->next_with_id;
    request->next_with_id->previous_with_id = request->previous_with_id;

    if (request->next_with_id == request)
        table_remove(&requests->open_by_id, request->id_entry);
    else if (request->id_entry->value == request)
        request->id_entry->value = request->next_with_id;
    request->id_entry = NULL;
}

static void leave_exchange(struct requests *requests, const struct request *request)
{
    struct table_entry *entry =
        request->exchange ? table_find(&requests->open_by_exchange, TABLE_KEY(request->exchange))
                          : NULL;

    if (!entry || entry->value != request)
        return;

    if (request->newer && request->newer->exchange == request->exchange)
        entry->value = request->newer;
    else
        table_remove(&requests->open_by_exchange, entry);
}

static void leave(struct requests *requests, struct request *request)
{
    /* If others are open and unwritten, they come between this request and its reply. */
    if (requests->unannounced == request && !request->newer)
        requests->unannounced = NULL;
    requests_announce(requests);

    *(request->older ? &request->older->newer : &requests->oldest) = request->newer;
    *(request->newer ? &request->newer->older : &requests->newest) = request->older;
    requests->open_count--;
    requests->open_size -= request->size;

    leave_id(requests, request);
    leave_exchange(requests, request);
    if (request->task_entry)
        table_remove(&requests->open_by_task, request->task_entry);
}

static void release(struct requests *requests, struct request *request)
{
    if (requests->spare) {
        step_free(&requests->spare->step);
        free(requests->spare);
    }
    requests->spare = request;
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
        step_set_text(&request->step, "reply_at", block_spell_place(&request->step, event->at));
}

static struct moment end_of(const struct event *event)
{
    if (event->kind != EVENT_CALL)
        return event->when;
    if (event->call.ended.clock == CLOCK_KIND_NONE && event->call.has_duration)
        return moment_shift(event->when, event->call.duration);
    return event->call.ended;
}

void request_answer(struct requests *requests, struct request *request, const struct reply *reply,
                    const struct event *event)
{
    struct server *server = request->connection->server;
    struct step *call = &request->step;
    const struct contract_reply described = {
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

    requests_notice_change(requests);
    request_leave_flight(requests, request, described.when);
    leave(requests, request);

    set_timing(request, event, described.when);
    if (speaks_of_contract)
        contract_mark_call(&server->contract, &described, call);
    call_set_reply(call, bytes_is(request->method, "tools/call"), reply, &requests->scratch);
    if (event->kind == EVENT_MESSAGE)
        requests_show(requests, call, event);

    block_put(requests->block, call);
    if (speaks_of_contract)
        contract_write(&server->contract, &described, requests->block, &requests->step);
    release(requests, request);
}

void request_give_up(struct requests *requests, struct request *request, enum outcome outcome,
                     struct moment when)
{
    request_leave_flight(requests, request, when);
    leave(requests, request);

    step_set_string(&request->step, "outcome", outcome_names[outcome]);
    if (outcome == OUTCOME_CANCELLED) {
        step_set_boolean(&request->step, "cancelled", true);
        if (when.clock != CLOCK_KIND_NONE && when.clock == request->when.clock)
            step_set_seconds(&request->step, "cancelled_after",
                             when.nanoseconds - request->when.nanoseconds);
    }

    block_put(requests->block, &request->step);
    release(requests, request);
}

void requests_finish(struct requests *requests)
{
    while (requests->oldest)
        request_give_up(requests, requests->oldest, requests->oldest->ending, (struct moment){0});
    release(requests, NULL);
    table_free(&requests->servers, free);
    table_free(&requests->connections, free);
    table_free(&requests->open_by_id, NULL);
    table_free(&requests->open_by_exchange, NULL);
    table_free(&requests->open_by_task, NULL);
    flights_free(&requests->flights);
    step_free(&requests->step);
    step_free(&requests->announcement);
    buffer_free(&requests->key);
    outcome_scratch_free(&requests->scratch);
}

/*
 * Tasks. A server may answer a call with one, and do the work later. The call then stays open and
 * in flight until its task ends, and its reply is what the task came to.
 */

/* A task may outlast its session, so it is known by its server. */
static struct bytes task_key(struct arena *arena, const struct connection *connection,
                             const struct wire *id)
{
    struct bytes text = wire_text(id, arena);

    return arena_printf(arena, "%p %.*s", (void *)connection->server, BYTES_PRINTF(text));
}

void tasks_note_request(struct request *request, const struct wire *params)
{
    if (bytes_starts(request->method, "tasks/") && wire_get(params, "taskId"))
        request->asks_about =
            task_key(&request->step.arena, request->connection, wire_get(params, "taskId"));
}

static bool begin_task(struct requests *requests, struct request *request, const struct wire *id,
                       const struct event *event)
{
    struct table_entry *entry =
        table_put(&requests->open_by_task, task_key(&request->step.arena, request->connection, id));

    if (entry->value)
        return false;

    entry->value = request;
    request->task_entry = entry;
    leave_id(requests, request);
    step_set_payload(&request->step, "task", id);
    requests_show(requests, &request->step, event);
    return true;
}

/* Before 2026-07-28 a state says only that the work is over, and the result is fetched apart. */
static void take_state(struct requests *requests, struct request *call, const struct wire *state,
                       const struct event *event)
{
    const struct wire *status = wire_get(state, "status");
    const struct reply reply = {
        wire_is(status, "completed") ? wire_get(state, "result") : NULL,
        wire_is(status, "failed") ? wire_get(state, "error") : NULL,
        OUTCOME_UNKNOWN,
        .keeping = {event->message.content, requests->block->digests_only},
    };

    if (outcome_task_holds_reply(state)) {
        request_answer(requests, call, &reply, event);
    } else if (wire_is(status, "cancelled")) {
        request_give_up(requests, call, OUTCOME_CANCELLED, event->when);
    } else if (wire_is(status, "completed") || wire_is(status, "failed")) {
        call->ending = wire_is(status, "failed") ? OUTCOME_TOOL_ERROR : OUTCOME_ANSWERED;
        request_leave_flight(requests, call, event->when);
    }
}

bool tasks_take_reply(struct requests *requests, struct request *request, const struct reply *reply,
                      const struct event *event)
{
    if (!request->asks_about.data) {
        const struct wire *id = request->in_flight ? outcome_task_id(reply->result) : NULL;

        return id && begin_task(requests, request, id, event);
    }

    struct request *call = table_get(&requests->open_by_task, request->asks_about);

    if (call && bytes_is(request->method, "tasks/result"))
        request_answer(requests, call, reply, event);
    else if (call && bytes_is(request->method, "tasks/cancel") && reply->result)
        request_give_up(requests, call, OUTCOME_CANCELLED, event->when);
    else if (call)
        take_state(requests, call, reply->result, event);
    return false;
}

void tasks_take_notice(struct requests *requests, const struct connection *connection,
                       const struct wire *state, const struct event *event)
{
    struct arena arena = {0};
    struct request *call =
        table_get(&requests->open_by_task, task_key(&arena, connection, wire_get(state, "taskId")));

    if (call)
        take_state(requests, call, state, event);
    arena_free(&arena);
}
