/* JSON-RPC inside records that add a time and a direction, as proxies and recorders write it. */
#include "input/common/direction.h"
#include "input/common/head.h"
#include "input/common/records.h"
#include "input/common/shortened.h"
#include "input/common/value.h"

/* In each list, the earlier key wins. */
static const char *const message_keys[] = {
    "message", "msg", "frame", "raw",  "payload", "data",
    "body",    "rpc", "json",  "line", "text",    NULL,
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

struct envelope_state {
    struct records records;
    struct viewpoint viewpoint;
};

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
    return arena_printf(&reader->arena, "%.*s%.*s", BYTES_PRINTF(session),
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
    if (wire_type_of(wire_get(envelope, "redacted")) == WIRE_TRUE)
        event.message.content = CONTENT_ALTERED;
    return event;
}

static void read_envelope(struct reader *reader, const struct record *record)
{
    struct envelope_state *state = reader->state;
    const struct wire *envelope = record->value;
    const struct wire *message = wire_get(envelope, "jsonrpc") ? envelope : find_message(envelope);
    enum direction direction = find_direction(reader, envelope);

    /* Whatever else has a direction crossed the wire too. The rest are the recorder's notes. */
    if (!message && direction != DIRECTION_NONE)
        message = wire_get_any(envelope, message_keys);
    if (!message) {
        /* An HTTP response, such as 202, need have no body. */
        if (direction != DIRECTION_NONE && !wire_get(envelope, "status"))
            records_lose(reader, record->line, "not-understood", wire_source(envelope),
                         "a record has a direction and no message under a known key");
        return;
    }
    if (wire_is(wire_get_any(envelope, direction_keys), "stderr"))
        return;

    struct event event = describe(reader, record);

    event.message.value = value_unwrap(reader, message);
    event.message.from = viewpoint_sender(&state->viewpoint, direction,
                                          value_text(reader, event.message.value, "method"));

    if (wire_type_of(wire_get(envelope, "truncated")) == WIRE_TRUE && message->type == WIRE_STRING)
        shortened_emit(reader, &event, wire_text(message, &reader->arena), BYTES_ABSENT);
    else if (wire_type_of(event.message.value) == WIRE_STRING)
        reader_emit_wire_text(reader, &event, wire_text(message, &reader->arena));
    else
        reader_emit(reader, &event);
}

static bool envelope_advance(struct reader *reader)
{
    struct envelope_state *state = reader->state;
    struct record record;

    if (!records_next(&state->records, reader, &plan, &record))
        return false;

    if (record.kind == RECORD_ITEM)
        read_envelope(reader, &record);
    return true;
}

static void envelope_close(struct reader *reader)
{
    records_free(&((struct envelope_state *)reader->state)->records);
}

const struct format envelope_format = {
    .name = "envelope",
    .summary = "JSON-RPC in {time, direction, server, message} records",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = envelope_recognise,
    .state_size = sizeof(struct envelope_state),
    .advance = envelope_advance,
    .close = envelope_close,
};
