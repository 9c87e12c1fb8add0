#include "capture/client/client.h"

#include "capture/client/protocol.h"
#include "capture/process/clock.h"
#include "capture/process/signals.h"

/* Seconds without a traced call, after which a server is taken to have finished its work. */
static const double quiet_time = 0.05;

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
    return capabilities;
}

json_t *client_identity(void)
{
    return json_pack("{ss ss}", "name", "mcpsift", "version", MCPSIFT_VERSION);
}

json_t *client_answer(const struct client *client, const json_t *request)
{
    const char *method = tree_get_text(request, "method").data;

    return method ? json_object_get(client->answers, method) : NULL;
}

static void send_new(struct client *client, json_t *message)
{
    client->channel->send(client->channel, message);
    json_decref(message);
}

static void answer_request(struct client *client, const struct wire *message)
{
    json_t *request = tree_from_wire(message);
    json_t *answer = client_answer(client, request);

    send_new(client, answer ? protocol_result(request, json_incref(answer))
                            : protocol_error(request, CODE_METHOD_NOT_FOUND, "Method not found"));
    json_decref(request);
}

static void take_reply(struct client *client, const struct wire *message, struct reply *reply)
{
    const struct wire *result = wire_get(message, "result");
    const struct wire *error = wire_get(message, "error");

    if (wire_is_set(error) || !result) {
        reply->outcome = OUTCOME_PROTOCOL_ERROR;
        reply->error = error ? tree_from_wire(error) : NULL;
        return;
    }

    reply->outcome = outcome_of_result(result, &client->scratch);
    reply->result = tree_from_wire(result);

    const struct wire *data = outcome_data(result, &client->scratch);

    reply->data = data ? tree_from_wire(data) : NULL;
}

/* Some servers send a number back as a string. */
static bool is_last_id(const struct client *client, const struct wire *id)
{
    struct bytes text = wire_source(id);
    int64_t number;

    bytes_skip(&text, "\"");
    return bytes_to_integer(bytes_cut(&text, '"'), &number) && number == client->last_id;
}

static void take_message(struct client *client, const struct wire *message, struct reply *reply)
{
    const struct wire *method = wire_get(message, "method");
    const struct wire *id = wire_get(message, "id");

    if (method && wire_is_set(id))
        answer_request(client, message);
    else if (method)
        client->tools_changed |= wire_is(method, "notifications/tools/list_changed");
    else if (reply && reply->outcome == OUTCOME_UNANSWERED && is_last_id(client, id))
        take_reply(client, message, reply);
}

/* `reply` is the one that is awaited, or NULL. */
static enum channel_news listen_once(struct client *client, struct reply *reply)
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

    WIRE_EACH_ELEMENT (message, value)
        take_message(client, message, reply);
    take_message(client, value, reply);
    return news;
}

static bool server_is_gone(struct client *client)
{
    return client->server && server_has_ended(client->server);
}

static void await_reply(struct client *client, const char *method, struct reply *reply)
{
    double deadline = clock_now() + client->timeout;

    while (!error_is_set(&reply->silence)) {
        /* Asked first, since all that a dead server wrote can then be read. */
        bool gone = server_is_gone(client);
        enum channel_news news = listen_once(client, reply);

        if (reply->outcome != OUTCOME_UNANSWERED)
            return;

        if (signals_interrupted())
            error_set(&reply->silence, "the recording was interrupted during %s", method);
        else if (news == CHANNEL_CLOSED)
            error_set(&reply->silence, "%s got no reply: %s", method,
                      client->channel->problem.message);
        else if (gone && news == CHANNEL_SILENT)
            error_set(&reply->silence, "%s got no reply: the server ended", method);
        else if (clock_now() > deadline)
            error_set(&reply->silence, "%s got no reply within %g s (--timeout allows more)",
                      method, client->timeout);
    }
}

struct reply client_request(struct client *client, const char *method, json_t *params)
{
    struct reply reply = {.outcome = OUTCOME_UNANSWERED};

    if (client->stateless) {
        params = params ? params : json_object();
        json_object_set_new(params, "_meta",
                            json_pack("{ss so so}", META_VERSION, PROTOCOL_STATELESS, META_CLIENT,
                                      client_identity(), META_CAPABILITIES,
                                      client_capabilities(client)));
    }

    client->channel->problem = (struct error){0};
    send_new(client, json_pack("{ss sI ss so*}", "jsonrpc", "2.0", "id", ++client->last_id,
                               "method", method, "params", params));
    await_reply(client, method, &reply);
    return reply;
}

void client_notify(struct client *client, const char *method)
{
    send_new(client, json_pack("{ss ss}", "jsonrpc", "2.0", "method", method));
}

static bool may_idle(struct client *client, double deadline)
{
    return clock_now() < deadline && !signals_interrupted() && !server_is_gone(client);
}

void client_idle(struct client *client, double seconds)
{
    for (double deadline = clock_now() + seconds; may_idle(client, deadline);)
        listen_once(client, NULL);
}

void client_await_quiet(struct client *client, double seconds)
{
    if (!client->server || !client->server->traced)
        return;

    for (double deadline = clock_now() + seconds; may_idle(client, deadline);) {
        if (listen_once(client, NULL) == CHANNEL_SILENT &&
            server_quiet_time(client->server) > quiet_time)
            return;
    }
}

void client_free(struct client *client)
{
    json_decref(client->greeting);
    json_decref(client->tools);
    json_decref(client->resources);
    json_decref(client->prompts);
    wire_scanner_free(&client->scanner);
    outcome_scratch_free(&client->scratch);
}

void reply_free(struct reply *reply)
{
    json_decref(reply->result);
    json_decref(reply->error);
    json_decref(reply->data);
}
