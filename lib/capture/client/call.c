/* A call that takes more than one request: the server wants input, or makes a task of it. */
#include <math.h>

#include "base/moment.h"
#include "capture/client/client.h"
#include "capture/client/protocol.h"

enum {
    INPUT_ROUND_LIMIT = 10,
    DEFAULT_POLL_MILLISECONDS = 500,
    SHORTEST_POLL_MILLISECONDS = 20,
};

/* Seconds in which a server has to acknowledge that a task is cancelled. */
static const double cancel_timeout = 1;

/* An answer for each of the result's `inputRequests`, or NULL if the client lacks one. */
static json_t *answer_all(const struct client *client, const json_t *result)
{
    json_t *answers = json_object();

    TREE_EACH_MEMBER (key, request, json_object_get(result, "inputRequests")) {
        if (json_object_set_new(answers, key, client_answer(client, request)) != 0) {
            json_decref(answers);
            return NULL;
        }
    }
    return answers;
}

/* The params of the retry that gives a stateless server what it asked for, or NULL. */
static json_t *supply_input(const struct client *client, json_t *params, const json_t *result)
{
    json_t *answers = answer_all(client, result);
    json_t *retry = answers ? json_copy(params) : NULL;

    if (json_object_size(answers))
        json_object_set(retry, "inputResponses", answers);
    json_object_set(retry, "requestState", json_object_get(result, "requestState"));
    json_decref(answers);
    return retry;
}

/* Tasks */

static bool requires_task(const struct client *client, const json_t *name)
{
    const json_t *tool = protocol_find_tool(client_tools(client), name);

    return json_unpack(client->greeting, "{s{s{s{s{s{}}}}}}", "capabilities", "tasks", "requests",
                       "tools", "call") == 0 &&
           bytes_is(tree_get_text(json_object_get(tool, "execution"), "taskSupport"), "required");
}

static struct client_reply ask_about(struct client *client, const char *method, json_t *id)
{
    return client_exchange(client, method, json_pack("{sO}", "taskId", id));
}

/* False if the task waits for input that the client cannot give. `given` has the keys so far. */
static bool update_task(struct client *client, json_t *id, const json_t *state, json_t *given)
{
    json_t *answers = answer_all(client, state);

    TREE_EACH_MEMBER (key, answer, given)
        json_object_del(answers, key);

    if (json_object_size(answers)) {
        struct client_reply reply = client_exchange(
            client, "tasks/update", json_pack("{sO sO}", "taskId", id, "inputResponses", answers));

        json_object_update(given, answers);
        reply_free(&reply);
    }

    json_decref(answers);
    return answers != NULL;
}

static double seconds_to_next_poll(const json_t *state, double deadline)
{
    double asked = (double)json_integer_value(json_object_get(state, "pollIntervalMs"));
    double milliseconds =
        asked != 0 ? fmax(asked, SHORTEST_POLL_MILLISECONDS) : DEFAULT_POLL_MILLISECONDS;

    return fmin(milliseconds / 1000, deadline - moment_steady());
}

static bool is_task_state(const struct client_reply *reply, const json_t *id)
{
    return json_equal(json_object_get(reply->result, "taskId"), id);
}

/* Replaces `reply`, the task's first state, with the reply that the task ends with. */
static void poll_task(struct client *client, json_t *id, struct client_reply *reply)
{
    double deadline = moment_steady() + client->timeout;
    json_t *given = json_object();

    while (is_task_state(reply, id) && reply->outcome == OUTCOME_OK) {
        struct bytes status = tree_get_text(reply->result, "status");

        if (bytes_is(status, "cancelled")) {
            reply->outcome = OUTCOME_CANCELLED;
        } else if (!update_task(client, id, reply->result, given)) {
            reply->outcome = OUTCOME_INPUT_REQUIRED;
        } else if (moment_steady() >= deadline) {
            reply->outcome = OUTCOME_UNANSWERED;
            reply->timed_out = true;
            error_set(&reply->silence, "the task did not end within %g s (--timeout allows more)",
                      client->timeout);
        } else {
            client_idle(client, seconds_to_next_poll(reply->result, deadline));
            reply_free(reply);
            *reply = ask_about(client, "tasks/get", id);
        }
    }
    json_decref(given);
}

static void cancel_task(struct client *client, json_t *id)
{
    double timeout = client->timeout;

    client->timeout = cancel_timeout;

    struct client_reply reply = ask_about(client, "tasks/cancel", id);

    client->timeout = timeout;
    reply_free(&reply);
}

/* Before 2026-07-28 no polling is needed, since `tasks/result` waits for the end. */
static void see_task_through(struct client *client, struct client_reply *reply)
{
    bool is_polled = bytes_is(tree_get_text(reply->result, "resultType"), "task");
    const json_t *task = is_polled ? reply->result : json_object_get(reply->result, "task");
    json_t *id = json_object_get(task, "taskId");

    if (!json_is_string(id) || json_object_get(reply->result, "content"))
        return;

    json_incref(id);
    if (is_polled) {
        poll_task(client, id, reply);
    } else {
        reply_free(reply);
        *reply = ask_about(client, "tasks/result", id);
    }

    if (reply->timed_out || reply->outcome == OUTCOME_INPUT_REQUIRED)
        cancel_task(client, id);
    json_decref(id);
}

struct client_reply client_call(struct client *client, const char *method, json_t *params,
                                json_t *ids)
{
    json_t *next = json_copy(params);

    if (strcmp(method, "tools/call") == 0 && requires_task(client, json_object_get(params, "name")))
        json_object_set_new(next, "task", json_object());

    for (int round = 1;; round++) {
        struct client_reply reply = client_request(client, method, next);

        json_array_append_new(ids, json_integer(client->last_id));
        if (reply.outcome != OUTCOME_INPUT_REQUIRED || round == INPUT_ROUND_LIMIT ||
            !(next = supply_input(client, params, reply.result))) {
            see_task_through(client, &reply);
            return reply;
        }
        reply_free(&reply);
    }
}
