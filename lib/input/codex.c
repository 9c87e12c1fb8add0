/*
 * A Codex rollout, or the output of `codex exec --json`. The model's `function_call` and its output
 * are always there. The record that ends an MCP call is better, with the true names, the result and
 * the duration, but some versions leave it out.
 */
#include "base/memory.h"
#include "input/common/head.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"

static const char *const rollout_types[] = {
    "session_meta", "event_msg", "response_item", "turn_context", "compacted", NULL,
};
static const char *const exec_types[] = {
    "thread.started", "turn.started", "item.started", "item.completed", NULL,
};
static const char *const item_types[] = {"McpToolCall", "mcp_tool_call", NULL};
static const char *const starting_types[] = {
    "mcp_tool_call_begin",
    "item_started",
    "item.started",
    NULL,
};
static const char *const ending_types[] = {
    "mcp_tool_call_end",
    "item_completed",
    "item.completed",
    NULL,
};

static const char *const listing_tools[] = {
    "list_mcp_resources",
    "list_mcp_resource_templates",
    NULL,
};

/* In the record that ends a call. */
static const struct own_result own_errors[] = {
    {"user rejected *", OUTCOME_CANCELLED, "not permitted"},
    {"user cancelled *", OUTCOME_CANCELLED, "not permitted"},
    {"MCP tool call cancelled*", OUTCOME_CANCELLED, "not permitted"},
    {"MCP tool call blocked*", OUTCOME_CANCELLED, "not permitted"},
    {"MCP tool call requires approval*", OUTCOME_CANCELLED, "not permitted"},
    {"tool call error: *timed out awaiting *", OUTCOME_UNANSWERED, "timeout"},
    {"tool call error: *Transport closed*", OUTCOME_UNANSWERED, "connection closed"},
    {0},
};

/* In the output for the model, when no such record came first. */
static const struct own_result own_outputs[] = {
    {"unsupported call: *", OUTCOME_CANCELLED, "not sent"},
    {"aborted", OUTCOME_CANCELLED, "interrupted"},
    {"aborted by user*", OUTCOME_CANCELLED, "interrupted"},
    {0},
};

enum {
    LABEL_LIMIT = 256,
    LABEL_SIZE_LIMIT = 256,
};

static bool is_codex_record(const struct wire *record)
{
    const struct wire *type = wire_get(record, "type");

    if (value_among(type, rollout_types))
        return wire_get(record, "payload") != NULL;

    /* Early versions of `codex exec` print each event under `msg`. */
    if (wire_is(wire_get(wire_get(record, "msg"), "type"), "task_started"))
        return true;

    /* With its keys sorted, a long first record is cut before its type. */
    return value_among(type, exec_types) ||
           wire_get(wire_get(record, "payload"), "base_instructions");
}

static enum likeness codex_recognise(struct bytes head)
{
    return head_has_records(head, is_codex_record) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void read_function_call(struct reader *reader, struct event *event, const struct wire *call)
{
    struct bytes name = value_text(reader, call, "name");
    struct bytes space = value_text(reader, call, "namespace");
    const char *separator = bytes_ends(space, "__") ? "" : "__";

    if (space.size && !bytes_starts(name, "mcp__"))
        name = arena_printf(&reader->arena, "%.*s%s%.*s", BYTES_PRINTF(space), separator,
                            BYTES_PRINTF(name));
    if (!tool_use_set_name(event, name))
        return;

    const char *label = table_get(reader->state, event->call.server);

    if (label)
        event->call.server = bytes_of(label);
    event->call.id = wire_get(call, "call_id");
    event->call.arguments = value_unwrap(reader, wire_get(call, "arguments"));
    tool_uses_begin(reader, value_text(reader, call, "call_id"), event);
}

/* The output is text for the model, which does not say whether the call failed. */
static void read_function_output(struct reader *reader, struct moment when,
                                 const struct wire *output)
{
    struct event event;

    if (!tool_uses_take(reader, value_text(reader, output, "call_id"), &event))
        return;

    event.call.outcome = OUTCOME_ANSWERED;
    event.call.content = CONTENT_OMITTED;
    event.call.ended = when;
    tool_use_explain(&event, value_text(reader, output, "output"), own_outputs);
    reader_hold(reader, &event);
}

/* The server's own message could pass for one of Codex's, so it is looked for first. */
static void read_error(struct reader *reader, struct event *event, struct bytes text)
{
    event->call.error = value_printed_error(reader, text, "Mcp error: ");
    if (!event->call.error && !tool_use_explain(event, text, own_errors))
        tool_use_set_error(event, reader, text);
}

/* `codex exec` renames a member of the result, and moves its error flag to the item's status. */
static const struct wire *restore_result(struct reader *reader, const struct wire *item)
{
    const struct wire *result = wire_get(item, "result");
    const struct wire *structured = wire_get(result, "structured_content");
    bool failed = wire_is(wire_get(item, "status"), "failed");
    struct buffer json = {0};

    if (!structured && (!failed || wire_get(result, "isError")))
        return result;

    value_add_json(&json, "content", wire_source(wire_get(result, "content")));
    if (wire_is_set(structured))
        value_add_json(&json, "structuredContent", wire_source(structured));
    if (failed)
        value_add_json(&json, "isError", BYTES("true"));
    return value_close(reader, &json);
}

static void read_outcome(struct reader *reader, struct event *event, const struct wire *item)
{
    struct call_event *call = &event->call;
    const struct wire *result = wire_get(item, "result");
    struct bytes error = value_text(reader, result, "Err");

    if (!error.data)
        error = value_text(reader, wire_get(item, "error"), "message");

    call->outcome = OUTCOME_UNKNOWN;
    call->content = CONTENT_ALTERED;
    if (error.data)
        read_error(reader, event, error);
    else if (wire_get(result, "Ok"))
        call->result = wire_get(result, "Ok");
    else
        call->result = restore_result(reader, item);

    if (call->outcome == OUTCOME_UNKNOWN && !call->error && !wire_is_set(call->result))
        call->outcome = OUTCOME_ANSWERED;
}

/* The record is written when the call ends. */
static void read_times(struct event *event, const struct wire *duration, struct moment ended)
{
    struct call_event *call = &event->call;
    int64_t seconds, nanoseconds;

    call->ended = ended;
    call->has_duration =
        value_duration(wire_get(duration, "secs"), NANOSECONDS_PER_SECOND, &seconds) &&
        value_duration(wire_get(duration, "nanos"), 1, &nanoseconds);

    if (call->has_duration) {
        call->duration = seconds + nanoseconds;
        event->when = moment_shift(ended, -call->duration);
    }
}

/* A call may end twice: as an event and as an item. */
static bool has_ended_otherwise(struct reader *reader, struct bytes id, bool as_event)
{
    struct bytes own = arena_printf(&reader->arena, "%d%.*s", as_event, BYTES_PRINTF(id));
    struct bytes other = arena_printf(&reader->arena, "%d%.*s", !as_event, BYTES_PRINTF(id));

    tool_uses_remember(reader, own);
    return tool_uses_recall(reader, other);
}

/* So that a call which never ends is still counted with its server's others. */
static void learn_label(struct table *labels, struct bytes spelling, struct bytes label)
{
    if (!spelling.size || spelling.size + label.size > LABEL_SIZE_LIMIT ||
        labels->count == LABEL_LIMIT || table_find(labels, spelling))
        return;

    table_put(labels, spelling)->value = bytes_duplicate(label);
}

/* False for a listing of resources. Codex logs its own tools for those as if a server had them. */
static bool read_invocation(struct reader *reader, struct event *event,
                            const struct wire *invocation)
{
    const struct wire *tool = wire_get(invocation, "tool");
    const struct wire *arguments = wire_get(invocation, "arguments");
    struct bytes server = value_text(reader, invocation, "server");
    bool may_be_own =
        wire_equals(wire_get(arguments, "server"), server) || bytes_is(server, "codex");

    if (!tool)
        return true;
    if (may_be_own && value_among(tool, listing_tools))
        return false;

    learn_label(reader->state, event->call.server, server);
    event->call.server = server;
    event->call.tool = wire_text(tool, &reader->arena);
    event->call.arguments = wire_is_set(arguments) ? arguments : NULL;

    if (may_be_own && wire_is(tool, "read_mcp_resource"))
        tool_use_set_resource(event, reader, arguments);
    return true;
}

/* Takes either record of an MCP call, as an event of its own or as an item. */
static void read_mcp_call(struct reader *reader, struct event *event, const struct wire *item,
                          bool ends)
{
    static const char *const id_keys[] = {"call_id", "id", NULL};
    const struct wire *invocation = wire_get(item, "invocation");
    const struct wire *id = wire_get_any(item, id_keys);
    struct bytes key = wire_text(id, &reader->arena);
    struct moment when = event->when;
    bool begun = tool_uses_take(reader, key, event);

    if (ends && has_ended_otherwise(reader, key, invocation != NULL) && !begun)
        return;

    if (!read_invocation(reader, event, invocation ? invocation : item))
        return;

    event->call.id = id;
    if (!ends) {
        tool_uses_begin(reader, key, event);
        return;
    }

    read_outcome(reader, event, item);
    read_times(event, wire_get(item, "duration"), when);
    if (!begun && !event->call.has_duration)
        event->call.ended = (struct moment){0};
    reader_hold(reader, event);
}

static void read_record(struct reader *reader, const struct record *record)
{
    static const char *const payload_keys[] = {"payload", "msg", NULL};

    if (!tool_uses_accept(reader, record))
        return;

    struct moment when = value_time(reader, wire_get(record->value, "timestamp"), record->line);
    struct event event = tool_use_event(reader, record->line, when);
    const struct wire *wrapped = wire_get_any(record->value, payload_keys);
    const struct wire *payload = wrapped ? wrapped : record->value;
    const struct wire *type = wire_get(payload, "type");
    const struct wire *item = wire_get(payload, "item");
    bool ends = value_among(type, ending_types);

    if (wire_is(type, "function_call"))
        read_function_call(reader, &event, payload);
    else if (wire_is(type, "function_call_output"))
        read_function_output(reader, when, payload);
    else if (item && !value_among(wire_get(item, "type"), item_types))
        return;
    else if (ends || value_among(type, starting_types))
        read_mcp_call(reader, &event, item ? item : payload, ends);
}

static void codex_close(struct reader *reader)
{
    table_free(reader->state, free);
}

const struct format codex_format = {
    .name = "codex",
    .summary = "a Codex rollout",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = codex_recognise,
    .state_size = sizeof(struct table), /* each server's true name, by its spelling for the model */
    .take_record = read_record,
    .close = codex_close,
};
