/*
 * A Claude Code session file, or its stream-json output. It holds each call as the model saw it:
 * the arguments as they were sent, and the result as Claude Code rewrote it.
 */
#include <inttypes.h>

#include "input/common/head.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"

static const char *const speakers[] = {"user", "assistant", NULL};
static const char *const own_types[] = {"file-history-snapshot", "queue-operation", NULL};

/* Newer versions leave out the "MCP error CODE: " of older ones. */
static const struct own_result own_failures[] = {
    {"The user doesn't want to *", OUTCOME_CANCELLED, "not permitted"},
    {"Claude requested permissions to use *", OUTCOME_CANCELLED, "not permitted"},
    {"Permission to use *denied*", OUTCOME_CANCELLED, "not permitted"},
    {"[[]Request interrupted by user*", OUTCOME_CANCELLED, "interrupted"},
    {"<tool_use_error>*", OUTCOME_CANCELLED, "not sent"},
    {"MCP error -32000: Connection closed", OUTCOME_UNANSWERED, "connection closed"},
    {"Connection closed", OUTCOME_UNANSWERED, "connection closed"},
    {"Not connected", OUTCOME_UNANSWERED, "connection closed"},
    {"MCP error -32001: Request timed out", OUTCOME_UNANSWERED, "timeout"},
    {"MCP server \"*\" tool \"*\" timed out after *", OUTCOME_UNANSWERED, "timeout"},
    {0},
};

/* A long result goes to a file, and the model is told so. */
static const struct own_result own_successes[] = {
    {"Error: result (*) exceeds maximum allowed tokens*", OUTCOME_OK, NULL},
    {0},
};

/* What a record adds to its result. A session file and stream-json name these differently. */
struct remarks {
    const struct wire *structured;
    bool denied;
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
    struct bytes id = value_text(reader, block, "id");
    struct bytes name = value_text(reader, block, "name");

    event.call.id = wire_get(block, "id");
    event.call.arguments = wire_get(block, "input");
    if (bytes_is(name, "ReadMcpResourceTool"))
        tool_use_set_resource(&event, reader, event.call.arguments);
    else if (!tool_use_set_name(&event, name))
        return;

    /* A session that was resumed or compacted may hold a record twice. */
    struct bytes sighting =
        arena_printf(&reader->arena, "%" PRId64 " %.*s", event.when.nanoseconds, BYTES_PRINTF(id));

    if (event.when.clock != CLOCK_KIND_NONE && tool_uses_recall(reader, sighting))
        return;

    tool_uses_remember(reader, sighting);
    tool_uses_begin(reader, id, &event);
}

/* Images are rewritten for the model. In MCP's own shape, steps know their data for base64. */
static struct bytes restore_part(struct reader *reader, const struct wire *part)
{
    const struct wire *source = wire_get(part, "source");
    struct buffer json = {0};

    if (!wire_is(wire_get(source, "type"), "base64"))
        return wire_source(part);

    value_add_text(&json, "type", BYTES("image"));
    value_add_json(&json, "data", wire_source(wire_get(source, "data")));
    value_add_json(&json, "mimeType", wire_source(wire_get(source, "media_type")));
    return wire_source(value_close(reader, &json));
}

/* The block in the shape of an MCP result. */
static const struct wire *build_result(struct reader *reader, const struct wire *block,
                                       const struct wire *structured)
{
    const struct wire *content = wire_get(block, "content");
    struct buffer json = {0};

    value_add_json(&json, "content", BYTES("["));
    if (wire_type_of(content) == WIRE_STRING) {
        buffer_add_string(&json, "{\"type\":\"text\",\"text\":");
        buffer_add(&json, wire_source(content));
        buffer_add_byte(&json, '}');
    }
    WIRE_EACH_ELEMENT (part, content) {
        buffer_add(&json, restore_part(reader, part));
        if (wire_after(content, part))
            buffer_add_byte(&json, ',');
    }
    buffer_add_byte(&json, ']');

    value_add_json(&json, "structuredContent", wire_source(structured));
    if (value_is_true(block, "is_error"))
        value_add_json(&json, "isError", BYTES("true"));
    return value_close(reader, &json);
}

/* False if the text is a tool's own account of its failure. */
static bool read_failure(struct reader *reader, struct event *event, struct bytes text, bool denied)
{
    struct call_event *call = &event->call;

    if (tool_use_explain(event, text, own_failures))
        return true;

    if (denied) {
        call->outcome = OUTCOME_CANCELLED;
        call->content = CONTENT_OMITTED;
        call->error_type = BYTES("not permitted");
        return true;
    }

    if (bytes_starts(text, "MCP error "))
        call->error = value_printed_error(reader, text, "MCP error ");
    if (!call->error && !call->tool.data)
        tool_use_set_error(event, reader, text);
    return call->error || call->outcome != OUTCOME_UNKNOWN;
}

static void read_result(struct reader *reader, const struct wire *block, struct moment when,
                        struct remarks remarks)
{
    struct event event;

    if (!tool_uses_take(reader, value_text(reader, block, "tool_use_id"), &event))
        return;

    struct bytes text = value_text(reader, block, "content");

    event.call.ended = when;
    event.call.content = CONTENT_ALTERED;
    event.call.outcome = OUTCOME_UNKNOWN;

    bool is_explained = value_is_true(block, "is_error")
                            ? read_failure(reader, &event, text, remarks.denied)
                            : tool_use_explain(&event, text, own_successes);

    if (!is_explained)
        event.call.result = build_result(reader, block, remarks.structured);
    reader_hold(reader, &event);
}

static struct remarks find_remarks(const struct wire *turn)
{
    static const char *const meta_keys[] = {"mcpMeta", "tool_use_result", NULL};
    const struct wire *streamed = wire_first(wire_get(turn, "tool_result_meta"), WIRE_ARRAY);

    return (struct remarks){
        .structured = wire_get(wire_get_any(turn, meta_keys), "structuredContent"),
        .denied = wire_is_set(wire_get(turn, "toolDenialKind")) ||
                  wire_is_set(wire_get(streamed, "non_execution_kind")),
    };
}

static void read_record(struct reader *reader, const struct record *record)
{
    const struct wire *turn = record->value;

    if (!tool_uses_accept(reader, record))
        return;

    /* A subagent's turns appear in its parent's file as progress. */
    if (wire_is(wire_get(turn, "type"), "progress"))
        turn = wire_get(wire_get(turn, "data"), "message");

    const struct wire *content = wire_get(wire_get(turn, "message"), "content");
    struct moment when = value_time(reader, wire_get(turn, "timestamp"), record->line);
    struct remarks remarks = find_remarks(turn);

    WIRE_EACH_ELEMENT (block, content) {
        if (wire_is(wire_get(block, "type"), "tool_use")) {
            read_use(reader, tool_use_event(reader, record->line, when), block);
        } else if (wire_is(wire_get(block, "type"), "tool_result")) {
            read_result(reader, block, when, remarks);
            remarks = (struct remarks){0}; /* they are of one result */
        }
    }
}

const struct format claude_code_format = {
    .name = "claude-code",
    .summary = "a Claude Code session file",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = code_recognise,
    .take_record = read_record,
};
