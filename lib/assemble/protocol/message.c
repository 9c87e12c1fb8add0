#include "assemble/protocol/message.h"

static const char *const client_result_keys[] = {"model", "role", "roots", "action", NULL};

static const char *const server_result_keys[] = {
    "content", "contents", "tools", "prompts", "resources", "messages", "capabilities", NULL,
};

enum side message_replier(const struct wire *result)
{
    if (wire_get_any(result, client_result_keys))
        return SIDE_CLIENT;
    return wire_get_any(result, server_result_keys) ? SIDE_SERVER : SIDE_UNKNOWN;
}

static inline bool is_key(const struct wire *key, struct bytes name)
{
    if (key->traits & WIRE_ESCAPED)
        return wire_equals(key, name);

    return key->size == name.size + 2 && memcmp(key->data + 1, name.data, name.size) == 0;
}

/* Returns how many members are none of JSON-RPC's. */
static size_t take_members(struct message *message, const struct wire **version)
{
    size_t others = 0;

    WIRE_EACH_MEMBER (key, message->value) {
        if (is_key(key, BYTES("jsonrpc")))
            *version = key + 1;
        else if (is_key(key, BYTES("id")))
            message->id = key + 1;
        else if (is_key(key, BYTES("method")))
            message->method = key + 1;
        else if (is_key(key, BYTES("params")))
            message->params = key + 1;
        else if (is_key(key, BYTES("result")))
            message->result = key + 1;
        else if (is_key(key, BYTES("error")))
            message->error = key + 1;
        else
            others++;
    }
    return others;
}

static const char *classify_request(struct message *message)
{
    enum wire_type id = wire_type_of(message->id);

    if (message->method->type != WIRE_STRING)
        return "the method is not a string";

    message->kind = message->id ? MESSAGE_REQUEST : MESSAGE_NOTIFICATION;
    if (message->id && id != WIRE_STRING && id != WIRE_NUMBER)
        return "a request's id is neither a string nor a number";
    if (wire_is_set(message->params) && message->params->type < WIRE_ARRAY)
        return "params is neither an object nor an array";
    return NULL;
}

/* A null beside the member that counts is common, and clients accept it. */
static const char *classify_reply(struct message *message)
{
    bool has_both = wire_is_set(message->result) && wire_is_set(message->error);

    if (wire_is_set(message->error))
        message->result = NULL;
    else
        message->error = NULL;

    if (!message->result && !message->error)
        return "a message has no method, result or error";

    message->kind = MESSAGE_REPLY;
    if (has_both)
        return "a reply has both a result and an error";
    if (message->error && wire_type_of(wire_get(message->error, "code")) != WIRE_NUMBER)
        return "an error has no numeric code";
    return message->result && !wire_is_set(message->id) ? "a result has no id" : NULL;
}

void message_parse(struct message *message, const struct wire *value)
{
    const struct wire *version = NULL;

    *message = (struct message){.kind = MESSAGE_BROKEN, .value = value};

    size_t others = take_members(message, &version);
    bool is_reply = message->id && (message->result || wire_type_of(message->error) == WIRE_OBJECT);

    if (!version && (others || !(message->method || is_reply))) {
        *message = (struct message){.kind = MESSAGE_FOREIGN, .value = value};
        return;
    }

    message->fault = message->method ? classify_request(message) : classify_reply(message);
    if (!message->fault && !wire_is(version, "2.0"))
        message->fault = "a message lacks \"jsonrpc\": \"2.0\"";
}
