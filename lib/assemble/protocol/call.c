#include "assemble/protocol/call.h"

#include "json/canonical.h"
#include "json/payload.h"

static const char *const content_names[] = {
    [CONTENT_ALTERED] = "altered",
    [CONTENT_OMITTED] = "omitted",
};

static inline void set_digest(struct step *call, struct bytes name, const struct wire *value,
                              struct keeping keeping)
{
    if (!value || keeping.content != CONTENT_WHOLE)
        return;

    struct digest digest = canonical_digest(value);
    char *json = arena_reserve(&call->arena, sizeof digest.hex + 1);

    memcpy(json + 1, digest.hex, sizeof digest.hex);
    json[0] = json[sizeof digest.hex] = '"';
    step_lend(call, name, (struct bytes){json, sizeof digest.hex + 1});
}

static inline void set_payload(struct step *call, const char *name, const struct wire *value,
                               struct keeping keeping)
{
    if (!keeping.digests_only)
        step_set_payload(call, name, value);
}

/* Results are most of a transcript, and their step is written at once, so they are not copied. */
static void lend_payload(struct step *call, const char *name, const struct wire *value,
                         struct keeping keeping)
{
    if (!value || keeping.digests_only)
        return;

    struct bytes text = payload_text(value, &call->scratch);

    if (text.data == value->data)
        step_lend(call, bytes_of(name), text);
    else
        step_set_json(call, name, text);
}

void call_set_arguments(struct step *call, const struct wire *arguments, struct keeping keeping)
{
    if (arguments || keeping.content == CONTENT_WHOLE) {
        buffer_clear(&call->scratch);
        canonical_write_keys(&call->scratch, arguments);
        step_set_json(call, "argument_keys", buffer_bytes(&call->scratch));
    }

    set_digest(call, BYTES("arguments_digest"), arguments, keeping);
    set_payload(call, "arguments", arguments, keeping);
}

static bool has_field_of_its_own(const struct wire *key)
{
    return wire_is(key, "name") || wire_is(key, "arguments") || wire_is(key, "_meta");
}

/* A tool call's other params, such as `task` or `inputResponses`. */
static void set_other_params(struct step *call, const struct wire *params)
{
    struct buffer others = {0};

    WIRE_EACH_MEMBER (key, params) {
        if (has_field_of_its_own(key))
            continue;

        buffer_add_byte(&others, others.size ? ',' : '{');
        buffer_add(&others, payload_text(key, &call->scratch));
        buffer_add_byte(&others, ':');
        buffer_add(&others, payload_text(key + 1, &call->scratch));
    }
    if (!others.size)
        return;

    buffer_add_byte(&others, '}');
    step_set_json(call, "params", buffer_bytes(&others));
    buffer_free(&others);
}

void call_set_params(struct step *call, bool is_tool_call, const struct wire *params,
                     struct keeping keeping)
{
    if (is_tool_call) {
        const struct wire *name = wire_get(params, "name");

        const struct wire *arguments = wire_get(params, "arguments");

        if (wire_type_of(name) == WIRE_STRING)
            step_set_payload(call, "tool", name);
        call_set_arguments(call, arguments, keeping);
        if (!keeping.digests_only && !(name && arguments && params->count == 2))
            set_other_params(call, params);
    } else {
        set_digest(call, BYTES("params_digest"), params, keeping);
        set_payload(call, "params", params, keeping);
    }

    step_set_payload(call, "meta", wire_get(params, "_meta"));
    step_set_string(call, "content", content_names[keeping.content]);
}

static enum outcome outcome_of(bool is_tool_call, const struct reply *reply,
                               struct outcome_scratch *scratch)
{
    if (reply->outcome != OUTCOME_UNKNOWN)
        return reply->outcome;
    if (reply->error)
        return OUTCOME_PROTOCOL_ERROR;
    if (!reply->result || reply->keeping.content == CONTENT_OMITTED)
        return OUTCOME_ANSWERED;
    if (is_tool_call)
        return outcome_of_result(reply->result, scratch);

    bool needs_input = wire_is(wire_get(reply->result, "resultType"), "input_required");

    return needs_input ? OUTCOME_INPUT_REQUIRED : OUTCOME_OK;
}

/* The error's own code if it has a short one, or else the outcome's name. */
static struct bytes error_type_of(struct step *call, enum outcome outcome,
                                  const struct reply *reply, struct outcome_scratch *scratch)
{
    static const char *const keys[] = {"code", "type", NULL};
    const struct wire *error =
        outcome == OUTCOME_REFUSED ? outcome_refusal(reply->result, scratch) : reply->error;
    const struct wire *code = wire_get_any(error, keys);

    if (reply->error_type.size)
        return reply->error_type;
    if (wire_type_of(code) == WIRE_NUMBER)
        return wire_source(code);
    if (wire_type_of(code) == WIRE_STRING && !(code->traits & WIRE_LONG_STRING))
        return wire_text(code, &call->arena);
    return bytes_of(outcome_names[outcome]);
}

enum outcome call_set_reply(struct step *call, bool is_tool_call, const struct reply *reply,
                            struct outcome_scratch *scratch)
{
    enum outcome outcome = outcome_of(is_tool_call, reply, scratch);
    const struct wire *payload = reply->error ? reply->error : reply->result;

    step_set_string(call, "outcome", outcome_names[outcome]);
    step_set_string(call, "content", content_names[reply->keeping.content]);

    if (outcome_is_failure(outcome) || reply->error_type.size)
        step_set_text(call, "error_type", error_type_of(call, outcome, reply, scratch));
    set_digest(call, outcome_is_failure(outcome) ? BYTES("error_digest") : BYTES("result_digest"),
               payload, reply->keeping);

    if (payload && reply->keeping.content == CONTENT_WHOLE)
        step_set_integer(call, "result_size", payload->size);
    if (reply->error || reply->keeping.content != CONTENT_OMITTED)
        lend_payload(call, reply->error ? "error" : "result", payload, reply->keeping);
    return outcome;
}
