/*
 * An HTTP archive of Streamable HTTP or HTTP+SSE. Only the JSON-RPC in bodies leaves this reader:
 * headers, paths and queries may hold credentials, so they are used as digests or not at all.
 */
#include <inttypes.h>

#include "input/common/event_stream.h"
#include "input/common/head.h"
#include "input/common/records.h"
#include "input/common/value.h"
#include "input/har/endpoints.h"
#include "input/har/order.h"

static const struct records_plan plan = {
    .lists = (const char *const[]){"entries", NULL},
    .through = (const char *const[]){"log", NULL},
    .confidential = true,
};

struct har_state {
    struct records records;
    struct order order;
    struct endpoints endpoints;
    bool finishing;
};

/* One entry: a request and its response. */
struct exchange {
    struct reader *reader;
    uint64_t line;
    struct url url;
    struct bytes session;
    struct moment started;
    struct moment ended;
    int64_t status;
    const struct wire *posted; /* NULL unless it is JSON-RPC */
    bool answered;
};

static bool is_archive(const struct wire *first)
{
    static const char *const marks[] = {"entries", "creator", "pages", "browser", NULL};

    return wire_get_any(wire_get(first, "log"), marks) != NULL;
}

static enum likeness har_recognise(struct bytes head)
{
    return head_opens_with(head, is_archive) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static struct bytes find_session(struct reader *reader, const struct wire *half)
{
    const struct wire *headers = wire_get(half, "headers");

    WIRE_EACH_ELEMENT (header, headers) {
        if (bytes_is_ignoring_case(value_text(reader, header, "name"), "mcp-session-id"))
            return value_text(reader, header, "value");
    }
    return BYTES_ABSENT;
}

static struct bytes body_text(struct reader *reader, const struct wire *body)
{
    struct bytes text = value_text(reader, body, "text");
    struct buffer decoded = {0};

    if (wire_is(wire_get(body, "encoding"), "base64") && base64_decode(&decoded, text))
        text = arena_copy(&reader->arena, buffer_bytes(&decoded));

    buffer_free(&decoded);
    return text;
}

static const struct wire *first_message(const struct wire *value)
{
    return wire_type_of(value) == WIRE_ARRAY ? wire_first(value, WIRE_ARRAY) : value;
}

/* The message or batch that is all of `text`, or NULL. */
static const struct wire *parse_protocol(struct exchange *exchange, struct bytes text)
{
    if (!bytes_contains(text, "\"jsonrpc\""))
        return NULL;

    const struct wire *value = value_parse(exchange->reader, text);

    if (!value && (bytes_starts(bytes_trim(text), "{") || bytes_starts(bytes_trim(text), "[")))
        records_lose(exchange->reader, exchange->line, "truncated", BYTES_ABSENT,
                     "a body starts as JSON-RPC and is not whole");
    return wire_get(first_message(value), "jsonrpc") ? value : NULL;
}

static struct event message_event(struct exchange *exchange, enum side from,
                                  const struct wire *value, struct moment when)
{
    struct reader *reader = exchange->reader;
    struct har_state *state = reader->state;
    struct event event = reader_event(reader, EVENT_MESSAGE, exchange->line);
    struct digest connection = endpoints_connection(exchange->url, exchange->session);

    event.when = when;
    event.message = (struct message_event){
        .value = value,
        .from = from,
        .server = endpoints_label(&state->endpoints, exchange->url),
        .connection = arena_copy(&reader->arena, bytes_of(connection.hex)),
        .transport = BYTES("http"),
    };
    return event;
}

/* The request is held once it is known that a message can answer it. */
static void hold_request(struct exchange *exchange)
{
    struct har_state *state = exchange->reader->state;

    if (exchange->posted && !exchange->answered) {
        struct event event =
            message_event(exchange, SIDE_CLIENT, exchange->posted, exchange->started);

        order_hold(&state->order, exchange->reader, &event, event.when);
    }
    exchange->answered = true;
}

/* Most archives time only the ends of a response, and a reply to the request itself came last. */
static void hold_received(struct exchange *exchange, const struct wire *value, struct moment when)
{
    struct har_state *state = exchange->reader->state;

    if (!when.clock && exchange->posted && !wire_get(first_message(value), "method"))
        when = exchange->ended;

    struct event event = message_event(exchange, SIDE_SERVER, value, when);

    hold_request(exchange);
    if (when.clock || exchange->posted)
        order_hold(&state->order, exchange->reader, &event, when.clock ? when : exchange->started);
    else
        order_hold_untimed(&state->order, exchange->reader, &event, exchange->ended);
}

static void read_event(struct exchange *exchange, struct bytes type, struct bytes data,
                       struct moment when)
{
    const struct wire *value;

    /* In HTTP+SSE, this stream answers what is posted to the URL that it names. */
    if (bytes_is(type, "endpoint"))
        exchange->url = url_parse(arena_copy(&exchange->reader->arena, data), exchange->url);
    else if ((value = parse_protocol(exchange, data)))
        hold_received(exchange, value, when);
}

static void read_stream(struct exchange *exchange, struct bytes text)
{
    struct event_stream stream = {0};
    struct stream_event event;

    while (event_stream_take(&stream, &text, &event) || event_stream_finish(&stream, &event))
        read_event(exchange, event.type, event.data, (struct moment){0});
    event_stream_free(&stream);
}

/* Chromium saves a stream's events with their times, and leaves the body out. */
static void read_timed_events(struct exchange *exchange, const struct wire *events)
{
    struct reader *reader = exchange->reader;

    WIRE_EACH_ELEMENT (event, events)
        read_event(exchange, value_text(reader, event, "eventName"),
                   value_text(reader, event, "data"),
                   value_moment(reader, wire_get(event, "time")));
}

/* A request whose response has no reply that could be paired with it. */
static void hold_ended_call(struct exchange *exchange, const struct wire *error)
{
    struct reader *reader = exchange->reader;
    struct har_state *state = reader->state;
    struct event event = reader_event(reader, EVENT_CALL, exchange->line);
    const struct wire *params = wire_get(exchange->posted, "params");
    struct call_event *call = &event.call;
    bool is_tool = wire_is(wire_get(exchange->posted, "method"), "tools/call");

    event.when = exchange->started;
    *call = (struct call_event){
        .from = SIDE_CLIENT,
        .outcome = error ? OUTCOME_PROTOCOL_ERROR : OUTCOME_UNANSWERED,
        .server = endpoints_label(&state->endpoints, exchange->url),
        .transport = BYTES("http"),
        .method = value_text(reader, exchange->posted, "method"),
        .tool = is_tool ? value_text(reader, params, "name") : BYTES_ABSENT,
        .id = wire_get(exchange->posted, "id"),
        .arguments = is_tool ? wire_get(params, "arguments") : params,
        .error = error,
        .ended = exchange->ended,
    };

    if (exchange->status == 200) {
        call->outcome = OUTCOME_ANSWERED;
        call->content = CONTENT_OMITTED;
        records_lose(reader, exchange->line, "unseen", BYTES_ABSENT,
                     "the archive lacks the body of a response; save it again with content");
    } else if (!error) {
        call->error_type = exchange->status > 0
                               ? arena_printf(&reader->arena, "HTTP %" PRId64, exchange->status)
                               : BYTES("no HTTP response");
    }
    order_hold(&state->order, reader, &event, event.when);
}

static void read_response(struct exchange *exchange, const struct wire *entry)
{
    const struct wire *content = wire_get(wire_get(entry, "response"), "content");
    const struct wire *events = wire_get(entry, "_eventSourceMessages");
    struct bytes body = body_text(exchange->reader, content);
    const struct wire *reply = parse_protocol(exchange, body);
    bool owes_reply = wire_get(exchange->posted, "method") && wire_get(exchange->posted, "id");
    bool failed = exchange->status < 200 || exchange->status >= 400;
    bool unpaired = reply && failed &&
                    !bytes_equal(wire_source(wire_get(reply, "id")),
                                 wire_source(wire_get(exchange->posted, "id")));

    if (reply && !unpaired)
        hold_received(exchange, reply, (struct moment){0});
    else if (wire_get(wire_first(events, WIRE_ARRAY), "data"))
        read_timed_events(exchange, events);
    else if (!reply && bytes_contains(body, "data:"))
        read_stream(exchange, body);

    if (owes_reply && !exchange->answered && (failed || (exchange->status == 200 && !body.size)))
        hold_ended_call(exchange, wire_get(reply, "error"));
    else
        hold_request(exchange);
}

static void read_entry(struct reader *reader, const struct wire *entry, uint64_t line)
{
    const struct wire *request = wire_get(entry, "request");
    const struct wire *response = wire_get(entry, "response");
    struct exchange exchange = {
        .reader = reader,
        .line = line,
        .url = url_parse(value_text(reader, request, "url"), (struct url){.host = BYTES_ABSENT}),
        .session = find_session(reader, request),
        .started = value_time(reader, wire_get(entry, "startedDateTime"), line),
        .status = value_integer(response, "status", 0),
    };
    int64_t elapsed;

    /* The client sends a redirected request again, and that is the next entry. */
    if (exchange.status / 100 == 3)
        return;

    if (!exchange.session.data)
        exchange.session = find_session(reader, response);
    if (value_duration(wire_get(entry, "time"), NANOSECONDS_PER_MILLISECOND, &elapsed))
        exchange.ended = moment_shift(exchange.started, elapsed);

    exchange.posted = parse_protocol(&exchange, body_text(reader, wire_get(request, "postData")));
    read_response(&exchange, entry);
}

static bool finish(struct reader *reader)
{
    struct har_state *state = reader->state;

    if (!state->order.timed.added && !state->order.untimed.count && !state->finishing)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "no entry has JSON-RPC in a body; save the archive with content");
    state->finishing = true;
    return order_emit(&state->order, reader);
}

static bool har_advance(struct reader *reader)
{
    struct har_state *state = reader->state;
    struct record record;

    if (!records_next(&state->records, reader, &plan, &record))
        return finish(reader);

    if (record.kind == RECORD_ITEM)
        read_entry(reader, record.value, record.line);
    return true;
}

static void har_close(struct reader *reader)
{
    struct har_state *state = reader->state;

    records_free(&state->records);
    order_free(&state->order);
    endpoints_free(&state->endpoints);
}

const struct format har_format = {
    .name = "har",
    .summary = "an HTTP archive of Streamable HTTP or HTTP+SSE",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = har_recognise,
    .state_size = sizeof(struct har_state),
    .advance = har_advance,
    .close = har_close,
};
