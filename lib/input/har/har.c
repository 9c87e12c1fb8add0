/*
 * An HTTP archive of Streamable HTTP or HTTP+SSE. Only the JSON-RPC in bodies leaves this reader:
 * headers, paths and queries may hold credentials, so they are used as digests or not at all.
 */
#include <inttypes.h>

#include "input/common/event_stream.h"
#include "input/common/head.h"
#include "input/common/value.h"
#include "input/har/order.h"

#include "base/digest.h"
#include "base/encoding.h"
#include "base/url.h"
#include "input/formats.h"

/* What the entries so far add up to. */
struct har_state {
    struct untimed_messages untimed;
    struct table labels; /* of endpoints, by the digest of host and path */
    struct table hosts;  /* how many endpoints each has */
    struct arena arena;

    /* In HTTP+SSE a request is only accepted, and a stream in another entry has the reply. */
    uint64_t first_accepted; /* its line, or 0 */
    bool any_stream_read;
    bool any_stream_empty;
    bool has_ended;
};

enum {
    ENDPOINT_LIMIT = 4096,
    HOST_SIZE_LIMIT = 260,
    STATUS_OK = 200,
    STATUS_FIRST_REDIRECT = 300,
    STATUS_FIRST_FAILURE = 400,
};

struct har_exchange {
    struct har_state *state;
    struct reader *reader;
    uint64_t line;
    struct url url;
    struct bytes session; /* a digest of the header, if there is one */
    struct moment started;
    struct moment ended;
    int64_t status;

    /* Made from the URL once, and only for MCP, since labels are numbered. */
    struct bytes label;
    struct bytes connection;

    const struct wire *posted; /* NULL unless it is JSON-RPC */
    bool any_received;
    bool any_loss;
    bool is_aborted; /* by the client, before any response */
};

/* Names for servers and sessions */

static struct bytes digest_pair(struct reader *reader, struct bytes first, struct bytes second)
{
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, first);
    hasher_add(&hasher, BYTES("\n"));
    hasher_add(&hasher, second);

    struct digest digest = hasher_end(&hasher);

    return arena_copy(&reader->arena, bytes_of(digest.hex));
}

/* The host, and for its further paths HOST#2 and so on. Absent if there is no host. */
static struct bytes label_of(struct reader *reader, struct url url)
{
    struct har_state *state = reader->state;
    struct bytes host = bytes_head(url.address, HOST_SIZE_LIMIT);

    bytes_skip(&url.path, "/");
    url.path.size -= bytes_ends(url.path, "/");

    struct bytes key = digest_pair(reader, host, url.path);
    struct bytes *label = table_get(&state->labels, key);

    if (label || !host.size)
        return label ? *label : BYTES_ABSENT;
    if (state->labels.count == ENDPOINT_LIMIT)
        return url.host;

    struct table_entry *entry = table_put(&state->hosts, host);
    size_t *count = entry->value ? entry->value : arena_new(&state->arena, sizeof *count);

    entry->value = count;
    label = table_put(&state->labels, key)->value = arena_new(&state->arena, sizeof *label);
    *label =
        ++*count == 1 ? entry->key : arena_printf(&state->arena, "%s#%zu", entry->key.data, *count);
    return *label;
}

/* One client's messages are told from another's by a session header, or by an id in the query. */
static void name_endpoint(struct har_exchange *exchange)
{
    if (exchange->connection.data)
        return;

    exchange->label = label_of(exchange->reader, exchange->url);
    exchange->connection = digest_pair(exchange->reader, exchange->session, exchange->url.query);
}

static struct bytes find_session(struct reader *reader, const struct wire *half)
{
    const struct wire *headers = wire_get(half, "headers");

    WIRE_EACH_ELEMENT (header, headers) {
        if (bytes_is_ignoring_case(value_text(reader, header, "name"), "mcp-session-id"))
            return digest_pair(reader, value_text(reader, header, "value"), BYTES(""));
    }
    return BYTES_ABSENT;
}

/* An entry */

/* One gap for an entry is enough, since none can quote it. */
static void report_loss(struct har_exchange *exchange, const char *kind, const char *why)
{
    if (!exchange->any_loss)
        reader_lose(exchange->reader, exchange->line, kind, BYTES_ABSENT, why);
    exchange->any_loss = true;
}

static void report_foreign(struct har_exchange *exchange)
{
    report_loss(exchange, "not-understood", "a response holds text that is not JSON-RPC");
}

static bool has_failed(const struct har_exchange *exchange)
{
    return exchange->status < STATUS_OK || exchange->status >= STATUS_FIRST_FAILURE;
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
static const struct wire *parse_protocol(struct har_exchange *exchange, struct bytes text)
{
    text = bytes_trim(text);
    if (!(bytes_starts(text, "{") || bytes_starts(text, "[")) ||
        !bytes_contains(text, "\"jsonrpc\""))
        return NULL;

    const struct wire *value = value_parse(exchange->reader, text);

    if (!value)
        report_loss(exchange, "truncated", "a body starts as JSON-RPC and is not whole");
    return wire_get(first_message(value), "jsonrpc") ? value : NULL;
}

static struct event message_event(struct har_exchange *exchange, enum side from,
                                  const struct wire *value, struct moment when)
{
    struct event event = reader_event(exchange->reader, EVENT_MESSAGE, exchange->line);

    name_endpoint(exchange);
    event.when = when;
    event.message = (struct message_event){
        .value = value,
        .from = from,
        .server = exchange->label,
        .connection = exchange->connection,
        .transport = BYTES("http"),
    };
    return event;
}

static void hold_posted(struct har_exchange *exchange)
{
    struct event event = message_event(exchange, SIDE_CLIENT, exchange->posted, exchange->started);

    order_hold(&exchange->state->untimed, exchange->reader, &event, event.when);
}

/* Most archives time only the ends of a response, and a reply to the request itself came last. */
static void hold_received(struct har_exchange *exchange, const struct wire *value,
                          struct moment when)
{
    struct untimed_messages *untimed = &exchange->state->untimed;

    if (!when.clock && exchange->posted && !wire_get(first_message(value), "method"))
        when = exchange->ended;

    struct event event = message_event(exchange, SIDE_SERVER, value, when);

    if (exchange->posted && !exchange->any_received)
        hold_posted(exchange);
    exchange->any_received = true;

    if (when.clock || exchange->posted)
        order_hold(untimed, exchange->reader, &event, when.clock ? when : exchange->started);
    else
        order_hold_untimed(untimed, exchange->reader, &event, exchange->ended);
}

static void read_event(struct har_exchange *exchange, struct bytes type, struct bytes data,
                       struct moment when)
{
    const struct wire *value = parse_protocol(exchange, data);

    if (value) {
        hold_received(exchange, value, when);
    } else if (bytes_is(type, "endpoint") && !exchange->posted) {
        /* In HTTP+SSE, this stream answers what is posted to the URL that it names. */
        struct bytes address = exchange->url.address;

        exchange->url = url_split(arena_copy(&exchange->reader->arena, data));
        if (!exchange->url.address.data)
            exchange->url.address = address;
        exchange->connection = BYTES_ABSENT;
        exchange->state->any_stream_read = true;
    } else if (exchange->posted && !has_failed(exchange) && bytes_trim(data).size &&
               (!type.data || bytes_is(type, "message"))) {
        report_foreign(exchange);
    }
}

static void read_stream(struct har_exchange *exchange, struct bytes text)
{
    struct event_stream stream = {.keep_foreign = true};
    struct stream_event event;

    while (event_stream_take(&stream, &text, &event) || event_stream_finish(&stream, &event))
        read_event(exchange, event.type, event.data, (struct moment){0});
    event_stream_free(&stream);
}

/* Chromium lists a stream's events. If it was read with fetch, all have the time of its start. */
static void read_listed_events(struct har_exchange *exchange, const struct wire *events)
{
    struct reader *reader = exchange->reader;

    WIRE_EACH_ELEMENT (event, events) {
        struct moment when = value_moment(reader, wire_get(event, "time"));

        if (when.nanoseconds - exchange->started.nanoseconds < 2 * NANOSECONDS_PER_MILLISECOND)
            when = (struct moment){0};
        read_event(exchange, value_text(reader, event, "eventName"),
                   value_text(reader, event, "data"), when);
    }
}

/* The request as a call, for when its response has no message that could be paired with it. */
static struct event call_event(struct har_exchange *exchange, enum outcome outcome)
{
    struct reader *reader = exchange->reader;
    struct event event = reader_event(reader, EVENT_CALL, exchange->line);
    const struct wire *params = wire_get(exchange->posted, "params");
    bool is_tool = wire_is(wire_get(exchange->posted, "method"), "tools/call");

    name_endpoint(exchange);
    event.when = exchange->started;
    event.call = (struct call_event){
        .from = SIDE_CLIENT,
        .outcome = outcome,
        .server = exchange->label,
        .transport = BYTES("http"),
        .method = value_text(reader, exchange->posted, "method"),
        .tool = is_tool ? value_text(reader, params, "name") : BYTES_ABSENT,
        .id = wire_get(exchange->posted, "id"),
        .arguments = is_tool ? wire_get(params, "arguments") : params,
        .ended = exchange->ended,
    };
    return event;
}

static void hold_failed_call(struct har_exchange *exchange, const struct wire *error)
{
    struct reader *reader = exchange->reader;
    struct event event = call_event(exchange, error ? OUTCOME_PROTOCOL_ERROR : OUTCOME_UNANSWERED);

    event.call.error = error;
    if (!error)
        event.call.error_type =
            exchange->status > 0 ? arena_printf(&reader->arena, "HTTP %" PRId64, exchange->status)
                                 : BYTES("no HTTP response");
    order_hold(&exchange->state->untimed, reader, &event, event.when);
}

static void hold_answered_call(struct har_exchange *exchange)
{
    struct event event = call_event(exchange, OUTCOME_ANSWERED);

    event.call.content = CONTENT_OMITTED;
    report_loss(exchange, "unseen",
                "the archive lacks the body of a response; save it again with content");
    order_hold(&exchange->state->untimed, exchange->reader, &event, event.when);
}

struct body {
    struct bytes text;
    int64_t size; /* as the archive states it: -1 if unknown */
    bool is_stream;
};

static struct body find_body(struct har_exchange *exchange, const struct wire *response)
{
    const struct wire *content = wire_get(response, "content");
    struct bytes type = value_text(exchange->reader, content, "mimeType");
    struct body body = {
        .size = value_integer(content, "size", 0),
        .is_stream = bytes_starts(type, "text/event-stream"),
    };

    /* A page's other resources may be large, or may quote a message. */
    if (exchange->posted || !type.size || body.is_stream || bytes_contains(type, "json"))
        body.text = body_text(exchange->reader, content);
    return body;
}

/* A request whose response held no message for it. `refusal` is one for no request, or NULL. */
static void read_unanswered(struct har_exchange *exchange, struct body body,
                            const struct wire *refusal)
{
    struct har_state *state = exchange->state;

    if (has_failed(exchange)) {
        hold_failed_call(exchange, wire_get(refusal, "error"));
        return;
    }

    if (exchange->status != STATUS_OK) {
        state->first_accepted = state->first_accepted ? state->first_accepted : exchange->line;
    } else if (body.text.size) {
        if (!body.is_stream)
            report_foreign(exchange);
    } else if (body.is_stream && body.size <= 0) {
        /* A stream's headers come before any reply, and a proxy gives 0 for what it passed on. */
        report_loss(exchange, "unseen",
                    "a response is an empty stream: either no reply came, or it was not saved");
    } else {
        hold_answered_call(exchange);
        return;
    }
    hold_posted(exchange);
}

/* A stream that no request opened. With a session it is MCP's, and otherwise it may be. */
static void note_empty_stream(struct har_exchange *exchange, struct body body)
{
    if (!exchange->session.data)
        exchange->state->any_stream_empty = true;
    else if (body.size)
        report_loss(exchange, "unseen", "the archive lacks what the server sent on a stream");
}

static void read_response(struct har_exchange *exchange, const struct wire *entry)
{
    const struct wire *events = wire_get(entry, "_eventSourceMessages");
    const struct wire *id = wire_get(exchange->posted, "id");
    struct body body = find_body(exchange, wire_get(entry, "response"));
    const struct wire *reply = parse_protocol(exchange, body.text);
    bool is_paired = bytes_equal(wire_source(wire_get(reply, "id")), wire_source(id));

    if (reply && (is_paired || !has_failed(exchange)))
        hold_received(exchange, reply, (struct moment){0});
    else if (wire_get(wire_first(events, WIRE_ARRAY), "data"))
        read_listed_events(exchange, events);
    else if (!reply && body.text.size && (body.is_stream || bytes_contains(body.text, "data:")))
        read_stream(exchange, body.text);
    else if (!exchange->posted && body.is_stream && !body.text.size)
        note_empty_stream(exchange, body);

    if (!exchange->posted || exchange->any_received)
        return;

    /* A request that the client gave up stays open, for its cancellation to find. */
    if (id && wire_get(exchange->posted, "method") && !exchange->is_aborted)
        read_unanswered(exchange, body, reply);
    else
        hold_posted(exchange);
}

static bool was_aborted(const struct wire *response)
{
    static const char *const keys[] = {"_error", "_failureText", NULL};
    static const char *const causes[] = {"net::ERR_ABORTED", "Client disconnected.", NULL};

    return value_integer(response, "status", 0) <= 0 &&
           value_among(wire_get_any(response, keys), causes);
}

static void read_entry(struct reader *reader, const struct record *entry)
{
    const struct wire *request = wire_get(entry->value, "request");
    const struct wire *response = wire_get(entry->value, "response");
    struct har_exchange exchange = {
        .state = reader->state,
        .reader = reader,
        .line = entry->line,
        .url = url_split(value_text(reader, request, "url")),
        .session = find_session(reader, request),
        .started = value_time(reader, wire_get(entry->value, "startedDateTime"), entry->line),
        .status = value_integer(response, "status", 0),
        .is_aborted = was_aborted(response),
    };
    int64_t elapsed;

    /* The client sends a redirected request again, and that is the next entry. */
    if (exchange.status >= STATUS_FIRST_REDIRECT && exchange.status < STATUS_FIRST_FAILURE)
        return;

    if (!exchange.session.data)
        exchange.session = find_session(reader, response);
    if (value_duration(wire_get(entry->value, "time"), NANOSECONDS_PER_MILLISECOND, &elapsed))
        exchange.ended = moment_shift(exchange.started, elapsed);

    exchange.posted = parse_protocol(&exchange, body_text(reader, wire_get(request, "postData")));
    read_response(&exchange, entry->value);
}

/* The archive */

const struct records_plan har_plan = {
    .lists = (const char *const[]){"entries", NULL},
    .through = (const char *const[]){"log", NULL},
    .confidential = true,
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

static void report_absences(struct reader *reader, const struct har_state *state)
{
    if (!reader->backlog.added && !state->untimed.by_partner.count)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "no entry has JSON-RPC in a body; save the archive with content");

    if (state->first_accepted && (state->any_stream_empty || !state->any_stream_read))
        reader_lose(reader, state->first_accepted, "unseen", BYTES_ABSENT,
                    "the archive lacks the event stream that answers requests, so an unanswered "
                    "call may have had a reply; Chromium keeps it only \"with sensitive data\"");
}

static bool finish(struct reader *reader)
{
    struct har_state *state = reader->state;

    if (!state->has_ended)
        report_absences(reader, state);
    state->has_ended = true;
    return order_emit(&state->untimed, reader);
}

static void har_close(struct reader *reader)
{
    struct har_state *state = reader->state;

    table_free(&state->untimed.by_partner, kept_event_free);
    table_free(&state->labels, NULL);
    table_free(&state->hosts, NULL);
    arena_free(&state->arena);
}

const struct format har_format = {
    .name = "har",
    .summary = "an HTTP archive of Streamable HTTP or HTTP+SSE",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = har_recognise,
    .state_size = sizeof(struct har_state),
    .take_record = read_entry,
    .plan = &har_plan,
    .finish = finish,
    .close = har_close,
};
