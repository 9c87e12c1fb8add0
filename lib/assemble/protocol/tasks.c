#include "assemble/protocol/tasks.h"

/* A task may outlast its session, so it is known by its server. */
static struct bytes key_of(struct arena *arena, const struct connection *connection,
                           const struct wire *id)
{
    struct bytes text = wire_text(id, arena);

    return arena_printf(arena, "%p %.*s", (void *)connection->server, BYTES_PRINTF(text));
}

void tasks_note_request(struct request *request, const struct wire *params)
{
    if (bytes_starts(request->method, "tasks/") && wire_get(params, "taskId"))
        request->asks_about =
            key_of(&request->step.arena, request->connection, wire_get(params, "taskId"));
}

static bool begin_task(struct requests *requests, struct request *request, const struct wire *id,
                       const struct event *event)
{
    struct table_entry *entry =
        table_put(&requests->open_by_task, key_of(&request->step.arena, request->connection, id));

    if (entry->value)
        return false;

    entry->value = request;
    request->task_entry = entry;
    request_leave_id(requests, request);
    step_set_payload(&request->step, "task", id);
    requests_show(requests, &request->step, event->message.value);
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
        table_get(&requests->open_by_task, key_of(&arena, connection, wire_get(state, "taskId")));

    if (call)
        take_state(requests, call, state, event);
    arena_free(&arena);
}
