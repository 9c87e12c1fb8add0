/* The `tool_call` steps of the auditable library, which hold digests and no payloads. */
#include "input/common/head.h"
#include "input/common/value.h"

static const char *const digest_keys[] = {
    "arguments_digest",
    "result_digest",
    "error_digest",
    NULL,
};

static bool is_step(const struct wire *record)
{
    return wire_get(record, "kind") && wire_get(record, "node_attrs");
}

static bool is_document(const struct wire *first)
{
    return is_step(wire_first(wire_get(first, "steps"), WIRE_ARRAY));
}

static const struct records_plan plan = {
    .lists = (const char *const[]){"steps", NULL},
    .is_document = is_document,
};

static enum likeness auditable_recognise(struct bytes head)
{
    return head_has_records(head, is_step) || head_opens_with(head, is_document) ? LIKENESS_CERTAIN
                                                                                 : LIKENESS_NONE;
}

/* The digests compare with each other, but the library has a canonical form of its own. */
static const struct wire *copy_fields(struct reader *reader, const struct wire *attributes)
{
    struct buffer json = {0};

    value_add_json(&json, "argument_keys", wire_source(wire_get(attributes, "argument_keys")));
    for (const char *const *key = digest_keys; *key; key++)
        value_add_text(&json, *key, value_text(reader, attributes, *key));

    if (wire_get_any(attributes, digest_keys))
        value_add_text(&json, "digest_form", BYTES("auditable"));
    return value_close(reader, &json);
}

static void emit_step(struct reader *reader, const struct wire *step, uint64_t line)
{
    const struct wire *attributes = wire_get(step, "node_attrs");
    enum wire_type failed = wire_type_of(wire_get(attributes, "is_error"));
    struct bytes server = value_text(reader, attributes, "mcp_server");
    struct event event = reader_event(reader, EVENT_CALL, line);
    struct call_event *call = &event.call;

    event.when = value_time(reader, wire_get(attributes, "started_at"), line);
    *call = (struct call_event){
        .from = SIDE_CLIENT,
        .outcome = failed == WIRE_FALSE ? OUTCOME_OK : OUTCOME_ANSWERED,
        .content = CONTENT_OMITTED,
        .server = server.size ? server : value_text(reader, step, "agent"),
        .method = BYTES("tools/call"),
        .tool = value_text(reader, attributes, "tool"),
        .error_type = value_text(reader, attributes, "error_type"),
        .id = wire_get(attributes, "mcp_request_id"),
        .arguments_altered = true,
        .fields = copy_fields(reader, attributes),
    };
    if (failed == WIRE_TRUE)
        call->outcome = OUTCOME_TOOL_ERROR;

    call->has_duration =
        value_duration(wire_get(attributes, "duration_s"), NANOSECONDS_PER_SECOND, &call->duration);
    if (call->has_duration)
        call->ended = moment_shift(event.when, call->duration);
    reader_emit(reader, &event);
}

static void take_step(struct reader *reader, const struct record *record)
{
    if (!is_step(record->value))
        reader_lose(reader, record->line, "not-understood", wire_source(record->value),
                    "a step lacks kind or node_attrs");
    else if (wire_is(wire_get(record->value, "kind"), "tool_call"))
        emit_step(reader, record->value, record->line);
}

const struct format auditable_format = {
    .name = "auditable",
    .summary = "the auditable library's steps, as JSON",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = auditable_recognise,
    .take_record = take_step,
    .plan = &plan,
};
