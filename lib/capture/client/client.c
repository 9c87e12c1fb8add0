#include "capture/client/client.h"

#include "capture/client/protocol.h"
#include "capture/process/system.h"

/* The client claims a capability only if it has an answer for it. */
static const struct {
    const char *method;
    const char *capability;
} abilities[] = {
    {"roots/list", "roots"},
    {"sampling/createMessage", "sampling"},
    {"elicitation/create", "elicitation"},
};

json_t *client_capabilities(const struct client *client)
{
    json_t *capabilities = json_object();

    for (size_t index = 0; index < COUNT_OF(abilities); index++) {
        if (json_object_get(client->answers, abilities[index].method))
            json_object_set_new(capabilities, abilities[index].capability, json_object());
    }

    if (client->stateless)
        json_object_set_new(capabilities, "extensions", json_pack("{s{}}", EXTENSION_TASKS));
    return capabilities;
}

json_t *client_identity(void)
{
    return json_pack("{ss ss}", "name", "mcpsift", "version", MCPSIFT_VERSION);
}

/* A form comes filled in with its defaults, and the user accepts those that they do not change. */
static void add_defaults(json_t *answer, const json_t *request)
{
    const json_t *schema = json_object_get(json_object_get(request, "params"), "requestedSchema");
    json_t *content = json_object();

    TREE_EACH_MEMBER (name, property, json_object_get(schema, "properties"))
        json_object_set(content, name, json_object_get(property, "default"));

    json_object_update(content, json_object_get(answer, "content"));
    if (json_object_size(content) && bytes_is(tree_get_text(answer, "action"), "accept"))
        json_object_set(answer, "content", content);
    json_decref(content);
}

json_t *client_answer(const struct client *client, const json_t *request)
{
    const char *method = tree_get_text(request, "method").data;
    json_t *answer = method ? json_copy(json_object_get(client->answers, method)) : NULL;

    add_defaults(answer, request);
    return answer;
}

static void send_new(struct client *client, json_t *message)
{
    client->channel->send(client->channel, message);
    json_decref(message);
}

/*
 * NULL for a value that is absent or too large. Its numbers may be sent back, so they stay
 * exact.
 */
static json_t *tree_of(const struct wire *value)
{
    return value && value->extent <= CLIENT_VALUE_LIMIT ? tree_from_wire_literally(value) : NULL;
}

static void answer_request(struct client *client, const struct wire *message)
{
    json_t *request = json_pack("{so? so? so?}", "id", tree_of(wire_get(message, "id")), "method",
                                tree_of(wire_get(message, "method")), "params",
                                tree_of(wire_get(message, "params")));
    json_t *answer = client_answer(client, request);

    send_new(client, answer ? protocol_result(request, answer)
                            : protocol_error(request, CODE_METHOD_NOT_FOUND, "Method not found"));
    json_decref(request);
}

static void take_reply(struct client *client, const struct wire *message,
                       struct client_reply *reply)
{
    const struct wire *task = wire_get(message, "result");

    reply->size = message->size;
    reply->values = message->extent;

    /* A task that has ended holds the reply that its call would have had. */
    if (client->stateless && outcome_task_holds_reply(task))
        message = task;

    const struct wire *result = wire_get(message, "result");
    const struct wire *error = wire_get(message, "error");

    if (wire_is_set(error) || !result) {
        reply->outcome = OUTCOME_PROTOCOL_ERROR;
        reply->error = tree_of(error);
        return;
    }

    reply->outcome = outcome_of_result(result, &client->scratch);
    reply->result = tree_of(result);
    reply->data = tree_of(outcome_data(result, &client->scratch));
}

/* Some servers send a number back as a string. */
static bool is_last_id(const struct client *client, const struct wire *id)
{
    struct bytes text = wire_source(id);
    int64_t number;

    bytes_skip(&text, "\"");
    return bytes_to_integer(bytes_cut(&text, '"'), &number) && number == client->last_id;
}

static void take_message(struct client *client, const struct wire *message,
                         struct client_reply *reply)
{
    const struct wire *method = wire_get(message, "method");
    const struct wire *id = wire_get(message, "id");

    if (method && wire_is_set(id))
        answer_request(client, message);
    else if (method)
        client_note_change(client, method);
    else if (reply && reply->outcome == OUTCOME_UNANSWERED && is_last_id(client, id))
        take_reply(client, message, reply);
}

/* `reply` is the one that is awaited, or NULL. */
static enum channel_news listen_once(struct client *client, struct client_reply *reply)
{
    struct bytes text;

    client->channel->awaiting_reply = reply != NULL;
    enum channel_news news = client->channel->receive(client->channel, &text);
    if (news != CHANNEL_MESSAGE)
        return news;

    /* Stray text is in the recording, and need not spoil the message that follows it. */
    const char *start = memchr(text.data, '{', text.size);
    const struct wire *value = wire_parse(&client->scanner, text);

    if (!value && start)
        value = wire_parse(&client->scanner, bytes_between(start, text.data + text.size));
    client->heard_garble |= !value && start;

    WIRE_EACH_ELEMENT (message, value)
        take_message(client, message, reply);
    take_message(client, value, reply);
    return news;
}

bool client_server_has_ended(const struct client *client)
{
    return client->server && server_has_ended(client->server);
}

const char *client_hindrance(const struct client *client)
{
    if (signals_interrupted())
        return "the recording was interrupted";

    /* A call that nobody records shows nothing, and may still do harm. */
    return run_is_cut(client->run) ? "the recording was cut" : NULL;
}

static bool is_stuck(const struct client *client, double start)
{
    return client->quiet_timeout > 0 && client->server && client->server->traced &&
           moment_steady() - start > client->quiet_timeout &&
           server_quiet_time(client->server) > client->quiet_timeout;
}

static void await_reply(struct client *client, const char *method, struct client_reply *reply)
{
    double start = moment_steady();

    while (!error_is_set(&reply->silence)) {
        /* Asked first, since all that a dead server wrote can then be read. */
        bool gone = client_server_has_ended(client);
        enum channel_news news = listen_once(client, reply);

        if (reply->outcome != OUTCOME_UNANSWERED)
            return;

        if (client_hindrance(client))
            error_set(&reply->silence, "%s during %s", client_hindrance(client), method);
        else if (news == CHANNEL_CLOSED)
            error_set(&reply->silence, "%s got no reply: %s", method,
                      client->channel->problem.message);
        else if (gone && news == CHANNEL_SILENT)
            error_set(&reply->silence, "%s got no reply: the server ended", method);
        else if ((reply->timed_out = is_stuck(client, start)))
            error_set(
                &reply->silence,
                "%s got no reply, and the server did nothing for %g s (--timeout allows more)",
                method, client->quiet_timeout);
        else if ((reply->timed_out = moment_steady() > start + client->timeout))
            error_set(&reply->silence, "%s got no reply within %g s (%s allows more)%s", method,
                      client->timeout,
                      client->has_own_timeout ? "the step's \"timeout\"" : "--timeout",
                      client->heard_garble ? "; the server sent a message that is not one line of "
                                             "JSON, or is too large or deep"
                                           : "");
    }
}

json_int_t client_send_request(struct client *client, const char *method, json_t *params)
{
    if (client->stateless) {
        params = params ? params : json_object();
        json_object_set_new(params, "_meta",
                            json_pack("{ss so so}", META_VERSION, PROTOCOL_STATELESS, META_CLIENT,
                                      client_identity(), META_CAPABILITIES,
                                      client_capabilities(client)));
    }

    if (client->server)
        stand_in_serve_named(client->server->stand_in, params);

    client->channel->problem = (struct error){0};
    send_new(client, json_pack("{ss sI ss so*}", "jsonrpc", "2.0", "id", ++client->last_id,
                               "method", method, "params", params));
    return client->last_id;
}

void client_notify(struct client *client, const char *method, json_t *params)
{
    send_new(client,
             json_pack("{ss ss so*}", "jsonrpc", "2.0", "method", method, "params", params));
}

/* Listening is what sends it on its way. */
static void cancel(struct client *client, json_int_t id, const char *reason)
{
    client_notify(client, METHOD_CANCELLED,
                  json_pack("{sI ss}", "requestId", id, "reason", reason));
    listen_once(client, NULL);
}

struct client_reply client_exchange(struct client *client, const char *method, json_t *params)
{
    struct client_reply reply = {.outcome = OUTCOME_UNANSWERED};
    json_int_t id = client_send_request(client, method, params);

    await_reply(client, method, &reply);

    /* A handshake cannot be cancelled. */
    if (reply.timed_out && client->greeting)
        cancel(client, id, REASON_TIMED_OUT);
    return reply;
}

void client_leave(struct client *client)
{
    if (client->subscription && !client_server_has_ended(client))
        cancel(client, client->subscription, "The client is leaving");
    client->subscription = 0;
}

static bool may_idle(struct client *client, double deadline)
{
    return moment_steady() < deadline && !client_hindrance(client) &&
           !client_server_has_ended(client);
}

void client_idle(struct client *client, double seconds)
{
    for (double deadline = moment_steady() + seconds; may_idle(client, deadline);)
        listen_once(client, NULL);
}

void client_await_quiet(struct client *client, double seconds, double quiet_time)
{
    if (!client->server || !client->server->traced)
        return;

    for (double deadline = moment_steady() + seconds; may_idle(client, deadline);) {
        if (listen_once(client, NULL) == CHANNEL_SILENT &&
            server_quiet_time(client->server) > quiet_time)
            return;
    }
}

void client_free(struct client *client)
{
    json_decref(client->greeting);
    json_decref(client->contract);
    wire_scanner_free(&client->scanner);
    outcome_scratch_free(&client->scratch);
}

void reply_free(struct client_reply *reply)
{
    json_decref(reply->result);
    json_decref(reply->error);
    json_decref(reply->data);
}
