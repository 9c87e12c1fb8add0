/* JSON-RPC inside records that add a time and a direction, as proxies and recorders write it. */
#include "input/common/direction.h"
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/value.h"

/* In each list, the earlier key wins. */
static const char *const message_keys[] = {
    "message", "msg",  "frame", "raw",  "payload", "data",     "body",
    "rpc",     "json", "line",  "text", "request", "response", NULL,
};
static const char *const time_keys[] = {
    "time",     "ts",      "timestamp", "@timestamp",   "t",  "at", "date",
    "datetime", "time_ms", "ts_ms",     "timestamp_ms", NULL,
};
static const char *const direction_keys[] = {
    "direction", "dir", "from", "sender", "source", "origin", "stream", "type", "event", NULL,
};
static const char *const server_keys[] = {
    "server", "server_label", "server_name", "serverName", "server_id", "serverId", NULL,
};
static const char *const session_keys[] = {"session", "session_id", "sessionId", NULL};
static const char *const connection_keys[] = {"connection", "conn_id", "connection_id", NULL};
static const char *const list_keys[] = {"messages", "frames", "events", "records", "entries", NULL};

static bool is_protocol(const struct wire *value)
{
    if (wire_type_of(value) == WIRE_STRING)
        return bytes_contains(wire_source(value), "\\\"jsonrpc\\\"");
    if (wire_type_of(value) == WIRE_ARRAY)
        value = wire_first(value, WIRE_ARRAY);

    return wire_get(value, "jsonrpc") || (wire_get(value, "method") && wire_get(value, "params"));
}

/* A logger's `msg` may be a remark with the message beside it, so the first key is not enough. */
static const struct wire *find_message(const struct wire *record)
{
    for (const char *const *key = message_keys; *key; key++) {
        const struct wire *value = wire_get(record, *key);

        if (is_protocol(value))
            return value;
    }
    return NULL;
}

static enum direction find_direction(struct reader *reader, const struct wire *record)
{
    for (const char *const *key = direction_keys; *key; key++) {
        enum direction direction = direction_named(value_text(reader, record, *key));

        if (direction != DIRECTION_NONE)
            return direction;
    }
    return direction_reversed(direction_named(value_text(reader, record, "to")));
}

static bool is_envelope(const struct wire *record)
{
    bool directed = wire_get(record, "direction") || wire_get(record, "dir");

    if (wire_get(record, "jsonrpc"))
        return directed;
    return find_message(record) || (directed && wire_get_any(record, message_keys));
}

static bool is_document(const struct wire *first)
{
    return is_envelope(wire_first(wire_get_any(first, list_keys), WIRE_ARRAY));
}

static const struct records_plan plan = {.lists = list_keys, .is_document = is_document};

static enum likeness envelope_recognise(struct bytes head)
{
    return head_has_records(head, is_envelope) || head_opens_with(head, is_document)
               ? LIKENESS_STRONG
               : LIKENESS_NONE;
}

static struct bytes find_connection(struct reader *reader, const struct wire *record)
{
    struct bytes session = wire_source(wire_get_any(record, session_keys));
    struct bytes connection = wire_source(wire_get_any(record, connection_keys));

    if (!connection.data)
        return session;
    return arena_printf(&reader->arena, "%.*s %.*s", BYTES_PRINTF(session),
                        BYTES_PRINTF(connection));
}

static struct event describe(struct reader *reader, const struct record *record)
{
    struct event event = reader_event(reader, EVENT_MESSAGE, record->line);
    const struct wire *envelope = record->value;

    event.when = value_time(reader, wire_get_any(envelope, time_keys), record->line);
    event.message.server = wire_text(wire_get_any(envelope, server_keys), &reader->arena);
    event.message.connection = find_connection(reader, envelope);
    event.message.transport = value_text(reader, envelope, "transport");
    bytes_to_integer(wire_source(wire_get(envelope, "exchange")), &event.message.exchange);
    bytes_to_integer(wire_source(wire_get(envelope, "status")), &event.message.status);
    if (value_is_true(envelope, "redacted"))
        event.message.content = CONTENT_ALTERED;
    return event;
}

static bool is_of_stream(const struct wire *envelope, const char *stream)
{
    const char *const *key = direction_keys;

    while (*key && !wire_is(wire_get(envelope, *key), stream))
        key++;
    return *key != NULL;
}

static bool is_remark(const struct wire *envelope)
{
    static const char *const level_keys[] = {"level", "levelname", "severity", NULL};

    return wire_get_any(envelope, level_keys) && !is_of_stream(envelope, "stdout");
}

/* A record without a message is the recorder's note, or an HTTP response such as 202. */
static void report_missing(struct reader *reader, const struct record *record, bool is_directed)
{
    struct bytes text = wire_source(record->value);
    struct event ending = describe(reader, record);

    if (ending.message.exchange && ending.message.status)
        reader_emit(reader, &ending);

    if (bytes_contains(text, "\"jsonrpc\"") || (is_directed && !wire_get(record->value, "status")))
        reader_lose(reader, record->line, "not-understood", text,
                    "a record has no message under a known key");
}

static void emit_message(struct reader *reader, const struct event *event,
                         const struct wire *envelope)
{
    struct bytes text = wire_text(event->message.value, &reader->arena);

    /* Those that are held are replies, which were logged with their requests. */
    while (backlog_reaches(&reader->backlog, event->when))
        reader_emit_held(reader);

    if (!text.data)
        reader_emit(reader, event);
    else if (value_is_true(envelope, "truncated"))
        remark_emit_shortened(reader, event, text, BYTES_ABSENT);
    else
        reader_emit_text(reader, event, text, TEXT_FROM_WIRE);
}

/* MCP Inspector, for one, keeps a reply in its request's record, with the milliseconds it took. */
static void hold_reply(struct reader *reader, const struct event *request,
                       const struct wire *envelope)
{
    bool is_inspectors = wire_is(wire_get(envelope, "direction"), "request");
    const struct wire *duration = wire_get(envelope, is_inspectors ? "duration" : "duration_ms");
    struct event reply = *request;
    int64_t elapsed;

    reply.message.value = value_unwrap(reader, wire_get(envelope, "response"));
    if (!wire_get(request->message.value, "method") || !wire_get(reply.message.value, "id"))
        return;

    reply.when = (struct moment){0};
    if (value_duration(duration, NANOSECONDS_PER_MILLISECOND, &elapsed))
        reply.when = moment_shift(request->when, elapsed);
    if (request->message.from != SIDE_UNKNOWN)
        reply.message.from = request->message.from == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
    reader_hold(reader, &reply);
}

static void read_envelope(struct reader *reader, const struct record *record)
{
    const struct wire *envelope = record->value;
    bool is_flat = wire_get(envelope, "jsonrpc") != NULL;
    const struct wire *message = is_flat ? envelope : find_message(envelope);
    enum direction direction = find_direction(reader, envelope);

    /* The keys of a flat record may be the server's own, so they cannot hide it. */
    if (!is_flat && is_of_stream(envelope, "stderr"))
        return;

    /* An application's remark has a level, and its "source" or "type" is no direction. */
    if (!message && is_remark(envelope))
        direction = DIRECTION_NONE;

    /* Whatever else has a direction crossed the wire too. */
    if (!message && direction != DIRECTION_NONE)
        message = wire_get_any(envelope, message_keys);
    if (!message) {
        report_missing(reader, record, direction != DIRECTION_NONE);
        return;
    }

    struct event event = describe(reader, record);

    event.message.value = value_unwrap(reader, message);
    event.message.from = viewpoint_sender(reader->state, direction,
                                          value_text(reader, event.message.value, "method"));
    emit_message(reader, &event, envelope);
    if (!is_flat)
        hold_reply(reader, &event, envelope);
}

const struct format envelope_format = {
    .name = "envelope",
    .summary = "JSON-RPC in {time, direction, server, message} records",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = envelope_recognise,
    .state_size = sizeof(struct viewpoint),
    .take_record = read_envelope,
    .plan = &plan,
};
