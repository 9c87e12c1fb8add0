/* Kavach's audit records of controlled writes: as JSON, in its database, or in a saved lookup. */
#include "base/hash_map.h"
#include "base/table.h"
#include "input/common/database.h"
#include "input/common/head.h"
#include "input/common/value.h"

/* From a JSON-RPC reply down to the records. The first that a value has is followed. */
static const char *const wrapper_keys[] = {
    "records", "result", "structuredContent", "data", "content", "text", NULL,
};
static const char *const id_keys[] = {"audit_id", "request_id", "idempotency_key", NULL};

static bool is_record(const struct wire *value)
{
    return wire_get(value, "tool_name") && wire_get(value, "status") &&
           wire_get_any(value, id_keys);
}

static bool is_page(const struct wire *first)
{
    const struct wire *records = wire_get(first, "records");

    return wire_type_of(records) == WIRE_ARRAY && (!records->count || is_record(records + 1));
}

static bool holds_records(const struct wire *value)
{
    while (value && value->type != WIRE_STRING && !is_record(value))
        value = value->type == WIRE_ARRAY ? wire_first(value, WIRE_ARRAY)
                                          : wire_get_any(value, wrapper_keys);

    return is_record(value) || (bytes_contains(wire_source(value), "\\\"audit_id\\\"") &&
                                bytes_contains(wire_source(value), "\\\"tool_name\\\""));
}

static const struct records_plan plan = {
    .lists = (const char *const[]){"records", NULL},
    .is_document = is_page,
    .table = "mcp_execution_audit",
    .time_column = "started_at",
};

static enum likeness kavach_recognise(struct bytes head)
{
    /* The schema of a large database may lie beyond the head. */
    if (database_begins(head))
        return bytes_contains(head, plan.table) ? LIKENESS_CERTAIN : LIKENESS_WEAK;

    /* A lookup among other messages is a call of that transcript. */
    return head_has_records(head, is_record) || head_opens_with(head, is_page) ||
                   (head_opens_with(head, holds_records) && !bytes_contains(head, "\"method\""))
               ? LIKENESS_STRONG
               : LIKENESS_NONE;
}

static enum outcome find_outcome(const struct wire *record)
{
    const struct wire *status = wire_get(record, "status");

    if (wire_is(status, "STARTED"))
        return OUTCOME_UNANSWERED;
    if (wire_is(status, "SUCCEEDED") || wire_is(status, "DRY_RUN"))
        return OUTCOME_OK;
    if (wire_is(status, "FAILED") || wire_is_set(wire_get(record, "error_code")))
        return OUTCOME_TOOL_ERROR;
    return OUTCOME_ANSWERED;
}

/* {"audit": RECORD}, without the summary, which is the call's arguments. */
static const struct wire *audit_field(struct reader *reader, const struct wire *record)
{
    struct buffer audit = {0};
    struct buffer fields = {0};
    int64_t flag;

    WIRE_EACH_MEMBER (key, record) {
        struct bytes name = arena_copy(&reader->arena, wire_text(key, &reader->arena));

        /* SQLite has no booleans. */
        if (wire_is(key, "dry_run") && wire_integer(key + 1, &flag))
            value_add_json(&audit, name.data, flag ? BYTES("true") : BYTES("false"));
        else if (!wire_is(key, "request_summary"))
            value_add_json(&audit, name.data, wire_source(key + 1));
    }
    value_add_json(&fields, "audit", wire_source(value_close(reader, &audit)));
    return value_close(reader, &fields);
}

static void hold_record(struct reader *reader, const struct wire *record, uint64_t line)
{
    struct event event = reader_event(reader, EVENT_CALL, line);

    /* Saved lookups may overlap. */
    if (wire_get(record, "audit_id") &&
        !hash_map_note(reader->state, table_hash(wire_source(record))))
        return;

    event.when = value_time(reader, wire_get(record, "started_at"), line);
    event.call = (struct call_event){
        .from = SIDE_CLIENT,
        .outcome = find_outcome(record),
        .content = CONTENT_OMITTED,
        .method = BYTES("tools/call"),
        .tool = value_text(reader, record, "tool_name"),
        .error_type = value_text(reader, record, "error_code"),
        .arguments = wire_get(record, "request_summary"),
        .arguments_altered = true,
        .fields = audit_field(reader, record),
        .ended = value_time(reader, wire_get(record, "completed_at"), line),
    };
    event.call.has_duration = value_duration(wire_get(record, "duration_ms"),
                                             NANOSECONDS_PER_MILLISECOND, &event.call.duration);
    reader_hold(reader, &event);
}

/* False if `value` is neither a record nor a wrapper of records. */
static bool hold_records(struct reader *reader, const struct wire *value, uint64_t line, int depth)
{
    enum {
        DEEPEST_RECORD = 10
    };
    bool all = true;

    value = value_unwrap(reader, value);
    if (!value || depth > DEEPEST_RECORD)
        return false;

    if (is_record(value))
        hold_record(reader, value, line);
    else if (value->type != WIRE_ARRAY)
        all = hold_records(reader, wire_get_any(value, wrapper_keys), line, depth + 1);

    WIRE_EACH_ELEMENT (element, value)
        all &= hold_records(reader, element, line, depth + 1);
    return all;
}

static void take_record(struct reader *reader, const struct record *record)
{
    if (!hold_records(reader, record->value, record->line, 0))
        reader_lose(reader, record->line, "not-understood", wire_source(record->value),
                    "an audit record lacks tool_name, status or an id");
}

static void kavach_close(struct reader *reader)
{
    hash_map_free(reader->state);
}

const struct format kavach_format = {
    .name = "kavach",
    .summary = "Kavach's MCP audit records, as JSON or SQLite",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = kavach_recognise,
    .state_size = sizeof(struct hash_map), /* the records that have been seen */
    .take_record = take_record,
    .plan = &plan,
    .close = kavach_close,
};
