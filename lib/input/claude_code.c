/*
 * A Claude Code session file, or its stream-json output. It holds each call as the model saw it:
 * the arguments as they were sent, and the result as Claude Code rewrote it.
 */
#include <inttypes.h>

#include "input/common/head.h"
#include "input/common/records.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"

static const char *const speakers[] = {"user", "assistant", NULL};
static const char *const own_types[] = {"file-history-snapshot", "queue-operation", NULL};

/* How the results begin that Claude Code writes itself when no reply is coming. */
static const struct {
    const char *start;
    enum outcome outcome;
    const char *error_type;
} own_results[] = {
    {"The user doesn't want to proceed", OUTCOME_CANCELLED, "not permitted"},
    {"Claude requested permissions to use", OUTCOME_CANCELLED, "not permitted"},
    {"Permission to use ", OUTCOME_CANCELLED, "not permitted"},
    {"[Request interrupted by user", OUTCOME_CANCELLED, "interrupted"},
    {"MCP error -32000: Connection closed", OUTCOME_UNANSWERED, "connection closed"},
    {"MCP error -32001: Request timed out", OUTCOME_UNANSWERED, "timeout"},
};

struct code_state {
    struct records records;
    struct tool_uses uses;
};

static bool is_session_record(const struct wire *record)
{
    const struct wire *type = wire_get(record, "type");

    if (value_among(type, speakers) && wire_get(wire_get(record, "message"), "content"))
        return true;
    if (wire_is(type, "system") && wire_get(record, "mcp_servers"))
        return true;
    return value_among(type, own_types) || wire_get(record, "parentUuid") ||
           wire_get(record, "leafUuid") || wire_get(record, "isSidechain");
}

static enum likeness code_recognise(struct bytes head)
{
    return head_has_records(head, is_session_record) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void read_use(struct reader *reader, struct event event, const struct wire *block)
{
    struct code_state *state = reader->state;
    struct bytes id = value_text(reader, block, "id");

    if (!tool_use_set_name(&event, value_text(reader, block, "name")))
        return;

    /* A session that was resumed or compacted may hold a record twice. */
    struct bytes sighting =
        arena_printf(&reader->arena, "%" PRId64 " %.*s", event.when.nanoseconds, BYTES_PRINTF(id));

    if (event.when.clock != CLOCK_KIND_NONE && tool_uses_recall(&state->uses, sighting))
        return;
    tool_uses_remember(&state->uses, sighting);

    event.call.id = wire_get(block, "id");
    event.call.arguments = wire_get(block, "input");
    tool_uses_begin(&state->uses, reader, id, &event);
}

/* The block in the shape of an MCP result. */
static const struct wire *build_result(struct reader *reader, const struct wire *block,
                                       const struct wire *meta)
{
    const struct wire *content = wire_get(block, "content");
    struct buffer json = {0};

    buffer_add_string(&json, "{\"content\":");
    if (wire_type_of(content) == WIRE_STRING) {
        buffer_add_string(&json, "[{\"type\":\"text\",\"text\":");
        buffer_add(&json, wire_source(content));
        buffer_add_string(&json, "}]");
    } else {
        buffer_add(&json, wire_type_of(content) == WIRE_ARRAY ? wire_source(content) : BYTES("[]"));
    }

    value_add_json(&json, "structuredContent", wire_source(wire_get(meta, "structuredContent")));
    if (wire_type_of(wire_get(block, "is_error")) == WIRE_TRUE)
        value_add_json(&json, "isError", BYTES("true"));
    return value_close(reader, &json);
}

/* False if the text is the tool's own account of its failure. */
static bool read_failure(struct reader *reader, struct call_event *call, struct bytes text)
{
    for (size_t i = 0; i < COUNT_OF(own_results); i++) {
        if (bytes_starts(text, own_results[i].start)) {
            call->outcome = own_results[i].outcome;
            call->error_type = bytes_of(own_results[i].error_type);
            return true;
        }
    }

    if (bytes_starts(text, "MCP error "))
        call->error = value_printed_error(reader, text, "MCP error ");
    return call->error != NULL;
}

static void read_result(struct reader *reader, const struct wire *record, struct moment when,
                        const struct wire *block)
{
    struct code_state *state = reader->state;
    struct event event;

    if (!tool_uses_take(&state->uses, reader, value_text(reader, block, "tool_use_id"), &event))
        return;

    bool failed = wire_type_of(wire_get(block, "is_error")) == WIRE_TRUE;

    event.call.ended = when;
    event.call.content = CONTENT_ALTERED;
    event.call.outcome = OUTCOME_UNKNOWN;
    if (!failed || !read_failure(reader, &event.call, value_text(reader, block, "content")))
        event.call.result = build_result(reader, block, wire_get(record, "mcpMeta"));

    tool_uses_end(&state->uses, reader, &event);
}

static void read_record(struct reader *reader, const struct wire *record, uint64_t line)
{
    /* A subagent's turns appear in its parent's file as progress. */
    if (wire_is(wire_get(record, "type"), "progress"))
        record = wire_get(wire_get(record, "data"), "message");

    const struct wire *content = wire_get(wire_get(record, "message"), "content");
    struct moment when = value_time(reader, wire_get(record, "timestamp"), line);

    WIRE_EACH_ELEMENT (block, content) {
        if (wire_is(wire_get(block, "type"), "tool_use"))
            read_use(reader, tool_use_event(reader, line, when), block);
        else if (wire_is(wire_get(block, "type"), "tool_result"))
            read_result(reader, record, when, block);
    }
}

static bool code_advance(struct reader *reader)
{
    struct code_state *state = reader->state;
    struct record record;

    if (!records_next(&state->records, reader, NULL, &record))
        return tool_uses_drain(&state->uses, reader);

    read_record(reader, record.value, record.line);
    return true;
}

static void code_close(struct reader *reader)
{
    struct code_state *state = reader->state;

    records_free(&state->records);
    tool_uses_free(&state->uses);
}

const struct format claude_code_format = {
    .name = "claude-code",
    .summary = "a Claude Code session file",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = code_recognise,
    .state_size = sizeof(struct code_state),
    .advance = code_advance,
    .close = code_close,
};
