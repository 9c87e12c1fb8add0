/* The start of a conversation: which protocol the server speaks, and what it offers. */
#include "base/utf8.h"
#include "capture/client/client.h"
#include "capture/client/protocol.h"
#include "mcpsift/capture.h"

enum {
    PAGE_LIMIT = 1000,
    QUOTE_SIZE = 200,
};

const char *const capture_protocols[] = {
    "auto", "handshake", "stateless", PROTOCOL_STATELESS, PROTOCOL_HANDSHAKES, NULL,
};

static bool take_greeting(struct client *client, const char *method, struct client_reply *reply,
                          struct error *problem)
{
    struct bytes complaint = utf8_head(tree_get_text(reply->error, "message"), QUOTE_SIZE);

    if (reply->outcome == OUTCOME_UNANSWERED)
        error_set(problem, "%s", reply->silence.message);
    else if (!reply->result && reply->values > CLIENT_VALUE_LIMIT)
        error_set(problem, "the reply to %s has more than %d values", method, CLIENT_VALUE_LIMIT);
    else if (!reply->result)
        error_set(problem, "the server refused %s: %.*s", method, BYTES_PRINTF(complaint));

    client->greeting = json_incref(reply->result);
    reply_free(reply);
    return client->greeting != NULL;
}

static bool discover(struct client *client, struct error *problem)
{
    client->stateless = true;
    struct client_reply reply = client_request(client, "server/discover", NULL);

    return take_greeting(client, "server/discover", &reply, problem);
}

/* Sets `refused` if the server is there but will not do it. */
static bool shake_hands(struct client *client, const char *version, bool *refused,
                        struct error *problem)
{
    json_t *params = json_pack("{ss so so}", "protocolVersion", version, "capabilities",
                               client_capabilities(client), "clientInfo", client_identity());
    struct client_reply reply = client_request(client, "initialize", params);

    *refused = reply.outcome == OUTCOME_PROTOCOL_ERROR || client->channel->rejected;
    if (!take_greeting(client, "initialize", &reply, problem))
        return false;

    /* It goes into a header, so the server does not get to choose its text. */
    struct bytes agreed = tree_get_text(client->greeting, "protocolVersion");

    client->channel->version = bytes_among(agreed, protocol_handshakes) ? agreed.data : version;
    client_notify(client, "notifications/initialized");
    return true;
}

/*
 * The handshake is tried first. A probe for the stateless protocol would put a failed call in the
 * recording of every server that lacks it, and some of those die of an unknown first request.
 */
static bool greet(struct client *client, const char *protocol, struct error *problem)
{
    struct bytes choice = bytes_of(protocol ? protocol : "auto");
    bool automatic = bytes_is(choice, "auto");
    const char *version =
        automatic || bytes_is(choice, "handshake") ? PROTOCOL_HANDSHAKE : protocol;
    struct error first = {0};
    struct error second = {0};
    bool refused;

    if (bytes_is(choice, "stateless") || bytes_is(choice, PROTOCOL_STATELESS))
        return discover(client, problem);

    if (shake_hands(client, version, &refused, &first))
        return true;
    if (!automatic || !refused)
        return error_set(problem, "%s", first.message);

    return discover(client, &second) ||
           error_set(problem, "%s; and %s", first.message, second.message);
}

/* A list that the server refuses is left as far as it got. */
static bool list(struct client *client, const char *method, const char *key, json_t **items,
                 struct error *problem)
{
    json_t *params = NULL;
    size_t pages = 0;
    size_t size = 0;
    size_t values = 0;

    json_decref(*items);
    *items = json_array();

    do {
        struct client_reply reply = client_request(client, method, params);
        json_t *cursor = json_object_get(reply.result, "nextCursor");

        size += reply.size;
        values += reply.values;
        if (reply.outcome == OUTCOME_UNANSWERED)
            error_set(problem, "%s", reply.silence.message);
        else if (size > WIRE_SIZE_LIMIT || values > CLIENT_VALUE_LIMIT)
            error_set(problem, "%s has more than %d MiB or %d values", method,
                      WIRE_SIZE_LIMIT >> 20, CLIENT_VALUE_LIMIT);

        json_array_extend(*items, json_object_get(reply.result, key));
        params = json_string_length(cursor) ? json_pack("{sO}", "cursor", cursor) : NULL;
        reply_free(&reply);
    } while (params && !error_is_set(problem) && ++pages < PAGE_LIMIT);

    if (params)
        error_set(problem, "%s has more than %d pages", method, PAGE_LIMIT);

    json_decref(params);
    return !error_is_set(problem);
}

static bool list_tools(struct client *client, struct error *problem)
{
    client->channel->tools = NULL;
    bool listed = list(client, "tools/list", "tools", &client->tools, problem);

    client->tools_changed = false;
    client->channel->tools = client->tools;
    return listed;
}

bool client_open(struct client *client, const char *protocol, struct error *problem)
{
    if (!greet(client, protocol, problem))
        return false;

    const json_t *offers = json_object_get(client->greeting, "capabilities");
    bool has_resources = json_object_get(offers, "resources");
    bool has_prompts = json_object_get(offers, "prompts");

    /* A server that declares nothing has usually just forgotten to declare its tools. */
    bool has_tools = json_object_get(offers, "tools") || !(has_resources || has_prompts);

    return (!has_tools || list_tools(client, problem)) &&
           (!has_resources ||
            list(client, "resources/list", "resources", &client->resources, problem)) &&
           (!has_prompts || list(client, "prompts/list", "prompts", &client->prompts, problem));
}

bool client_refresh(struct client *client, struct error *problem)
{
    return !client->tools_changed || list_tools(client, problem);
}
