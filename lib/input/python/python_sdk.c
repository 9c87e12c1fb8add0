/*
 * What the Python SDK logs at the level DEBUG. The application chooses what precedes each remark,
 * so a line is known by its words. The HTTP clients and the HTTP+SSE server log whole messages.
 * Other servers log only the type of a request, and at most the reply.
 */
#include "base/memory.h"
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"
#include "input/python/repr.h"
#include "input/python/wrapped.h"

enum {
    HEADING_SIZE_LIMIT = 200,
    OPEN_ID_LIMIT = 4096,
    ID_SIZE_LIMIT = 128,
};

enum python_meaning {
    PYTHON_NOTHING, /* a message that is logged again, or only a sign of the SDK */
    PYTHON_MODEL,
    PYTHON_BODY,
    PYTHON_CHUNK,
    PYTHON_DISPATCH,
    PYTHON_RESPONSE,
    PYTHON_NEGOTIATED,
    PYTHON_UNPARSED,
};

struct python_phrase {
    const char *words;
    enum python_meaning meaning;
    enum side logger;
    enum side from;
    bool is_common; /* other programs say it too */
};

static const struct python_phrase phrases[] = {
    {"Sending client message: ", PYTHON_MODEL, SIDE_CLIENT, SIDE_CLIENT},
    {"SSE message: ", PYTHON_MODEL, SIDE_CLIENT, SIDE_SERVER},
    {"Received server message: ", PYTHON_MODEL, SIDE_CLIENT, SIDE_SERVER},
    {"Negotiated protocol version: ", PYTHON_NEGOTIATED, SIDE_CLIENT, .is_common = true},
    {"Failed to parse JSONRPC message from server", PYTHON_UNPARSED, SIDE_CLIENT},
    {"Received JSON: b", PYTHON_BODY, SIDE_SERVER, SIDE_CLIENT},
    {"Sending message via SSE: ", PYTHON_MODEL, SIDE_SERVER, SIDE_SERVER},
    {"chunk: b", PYTHON_CHUNK, SIDE_SERVER, SIDE_SERVER, .is_common = true},
    {"Dispatching request of type ", PYTHON_DISPATCH, SIDE_SERVER},
    {"Response sent", PYTHON_RESPONSE, SIDE_SERVER, .is_common = true},
    {"Processing request of type "},
    {"Registering handler for "},
    {"Validated client message: "},
    {"Sending session message to writer: "},
    {"Received message: ", .is_common = true},
};

static const struct {
    const char *type;
    const char *method;
} request_types[] = {
    {"CallToolRequest", "tools/call"},
    {"CancelTaskRequest", "tasks/cancel"},
    {"CompleteRequest", "completion/complete"},
    {"GetPromptRequest", "prompts/get"},
    {"GetTaskPayloadRequest", "tasks/result"},
    {"GetTaskRequest", "tasks/get"},
    {"ListPromptsRequest", "prompts/list"},
    {"ListResourceTemplatesRequest", "resources/templates/list"},
    {"ListResourcesRequest", "resources/list"},
    {"ListTasksRequest", "tasks/list"},
    {"ListToolsRequest", "tools/list"},
    {"PingRequest", "ping"},
    {"ReadResourceRequest", "resources/read"},
    {"SetLevelRequest", "logging/setLevel"},
    {"SubscribeRequest", "resources/subscribe"},
    {"UnsubscribeRequest", "resources/unsubscribe"},
};

/* How many requests with one id were sent, and answered, since none was open. */
struct id_turns {
    int64_t sent;
    int64_t answered;
};

struct python_state {
    struct buffer unwrapped;
    struct buffer json;

    /* The side whose messages are read, since one process may be both. */
    bool has_requests;
    enum side logger;
    bool has_models; /* the server's chunks repeat them */
    struct table open_ids;

    /* For a server that logs no requests. */
    int64_t running;
    bool overlapped;
};

/* Where the model of a message begins, inside the wrappers that differ by version, or NULL. */
static const char *find_model(struct bytes text)
{
    static const char *const starts[] = {
        "JSONRPCRequest(",
        "JSONRPCResponse(",
        "JSONRPCNotification(",
        "JSONRPCError(",
        "jsonrpc=",
        "method=",
        NULL,
    };

    for (text = bytes_head(text, HEADING_SIZE_LIMIT); text.size; bytes_take(&text, 1)) {
        if (remark_is_among(text, starts))
            return text.data;
    }
    return NULL;
}

/* Takes the line up to the end of its first phrase, since a message may quote another. */
static const struct python_phrase *take_phrase(struct bytes *line)
{
    struct bytes heading = bytes_head(*line, HEADING_SIZE_LIMIT);
    const struct python_phrase *first = NULL;
    const char *start = NULL;

    for (size_t index = 0; index < COUNT_OF(phrases); index++) {
        const char *found = bytes_find(heading, bytes_of(phrases[index].words));

        if (found && (!start || found < start)) {
            first = &phrases[index];
            start = found;
        }
    }

    /* In a quotation, it is another log that holds this one. */
    if (!first || bytes_has_any(bytes_between(line->data, start), "\"{"))
        return NULL;

    *line = bytes_between(start + strlen(first->words), bytes_end(*line));
    return first->meaning != PYTHON_MODEL || find_model(*line) ? first : NULL;
}

static bool is_python_line(struct bytes line)
{
    static const char *const files[] = {"sse.py", "streamable_http.py", NULL};
    bool is_wrapped = wrapped_is_from(line, files);
    const struct python_phrase *phrase = take_phrase(&line);

    return is_wrapped || (phrase && !phrase->is_common &&
                          (phrase->meaning != PYTHON_NOTHING || bytes_contains(line, "Request")));
}

static enum likeness python_recognise(struct bytes head)
{
    return head_has_lines(head, is_python_line) ? LIKENESS_STRONG : LIKENESS_NONE;
}

static struct moment find_time(struct bytes line)
{
    struct moment when = {0};

    for (line = bytes_head(line, HEADING_SIZE_LIMIT); line.size; bytes_cut(&line, ' ')) {
        bytes_skip(&line, "[");
        if (moment_take_date_time(&line, &when))
            break;
    }
    return when;
}

/* Whole messages */

/* Sessions share the log unmarked, so an id that is in use again is another session's. */
static struct bytes find_connection(struct reader *reader, const struct event *event)
{
    struct python_state *state = reader->state;
    struct table *open_ids = &state->open_ids;
    const struct wire *method = wire_get(event->message.value, "method");
    struct bytes id = wire_source(wire_get(event->message.value, "id"));
    bool is_clients = (event->message.from == SIDE_CLIENT) == (method != NULL);
    struct bytes key = arena_printf(&reader->arena, "%d %.*s", is_clients,
                                    BYTES_PRINTF(bytes_head(id, ID_SIZE_LIMIT)));
    struct id_turns *turns = table_get(open_ids, key);

    if (!id.data || (!turns && !method))
        return BYTES_ABSENT;

    if (!turns && wire_is(method, "initialize"))
        table_free(open_ids, free);
    if (!turns && open_ids->count == OPEN_ID_LIMIT)
        free(table_remove(open_ids, open_ids->oldest));
    if (!turns)
        turns = table_put(open_ids, key)->value = memory_new(sizeof *turns);

    int64_t turn = method ? turns->sent++ : turns->answered++;

    if (turns->answered == turns->sent)
        free(table_forget(open_ids, key));
    if (!turn)
        return BYTES_ABSENT;

    reader_gap_once(reader, event->at.line, "unseen",
                    "several sessions share this log, so replies with one id pair in order");
    return arena_printf(&reader->arena, "%" PRId64, turn);
}

/* A client logs no reply that comes as plain JSON, which shows first in its handshake. */
static void read_negotiation(struct reader *reader, uint64_t line)
{
    struct python_state *state = reader->state;

    if (state->has_models || !state->has_requests)
        return;

    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    reader_gap(reader, line, "unseen", BYTES_ABSENT,
               "this server replies with plain JSON, which the client does not log, so a call "
               "that seems unanswered may have been answered");
}

/* A server that logs no requests */

static void read_dispatch(struct reader *reader, const struct event *like, struct bytes type)
{
    struct python_state *state = reader->state;
    struct event event = tool_use_event(reader, like->at.line, like->when);

    event.call.content = CONTENT_OMITTED;
    event.call.method = type = bytes_trim(type);
    for (size_t index = 0; index < COUNT_OF(request_types); index++) {
        if (bytes_is(type, request_types[index].type))
            event.call.method = bytes_of(request_types[index].method);
    }

    state->overlapped = state->running++ > 0;
    tool_uses_queue(reader, BYTES("running"), &event);
}

/* The reply itself comes later if at all, and is known to be a call's only if that ran alone. */
static void read_response(struct reader *reader, const struct event *like)
{
    struct python_state *state = reader->state;
    struct event event;
    struct event earlier;

    if (!tool_uses_take_first(reader, BYTES("running"), &event))
        return;

    bool follows_another = tool_uses_take(reader, BYTES("sent"), &earlier);

    if (follows_another)
        reader_hold(reader, &earlier);

    state->running--;
    event.call.outcome = OUTCOME_ANSWERED;
    event.call.ended = state->overlapped ? (struct moment){0} : like->when;
    if (state->overlapped || follows_another)
        reader_hold(reader, &event);
    else
        tool_uses_begin(reader, BYTES("sent"), &event);
}

static void read_lone_reply(struct reader *reader, const struct event *reply)
{
    const struct wire *message = reply->message.value;
    struct event event = tool_use_event(reader, reply->at.line, reply->when);

    if (wire_get(wire_get(message, "result"), "serverInfo"))
        event.call.method = BYTES("initialize");
    else if (wire_get(message, "method") || !tool_uses_take(reader, BYTES("sent"), &event))
        return;

    event.call.id = wire_get(message, "id");
    event.call.result = wire_get(message, "result");
    event.call.error = wire_get(message, "error");
    event.call.content = reply->message.content;
    event.call.outcome = OUTCOME_UNKNOWN;
    reader_hold(reader, &event);
}

/* The log */

/* `state->json` holds a message, or its start. */
static void read_message(struct reader *reader, struct event *event)
{
    struct python_state *state = reader->state;
    struct bytes text = buffer_bytes(&state->json);

    event->message.value = value_parse(reader, text);
    if (!event->message.value) {
        remark_emit_shortened(reader, event, text, BYTES_ABSENT);
    } else if (state->has_requests) {
        event->message.connection = find_connection(reader, event);
        reader_emit(reader, event);
    } else {
        read_lone_reply(reader, event);
    }
}

/* Leaves in `state->json` the data of the event that a chunk holds. False if it is no message. */
static bool decode_chunk(struct python_state *state, struct bytes literal)
{
    repr_decode_bytes(&state->json, literal);

    const char *data = bytes_find(buffer_bytes(&state->json), BYTES("\ndata: {"));

    if (data)
        buffer_drop(&state->json, (size_t)(data - state->json.data) + strlen("\ndata: "));
    return data && bytes_contains(buffer_bytes(&state->json), "\"jsonrpc\"");
}

static void read_remark(struct reader *reader, struct event *event,
                        const struct python_phrase *phrase, struct bytes text)
{
    struct python_state *state = reader->state;

    buffer_clear(&state->json);
    if (phrase->meaning == PYTHON_MODEL) {
        state->has_models |= phrase->from == SIDE_SERVER;
        repr_model_to_json(&state->json, bytes_between(find_model(text), bytes_end(text)));
        read_message(reader, event);
    } else if (phrase->meaning == PYTHON_BODY) {
        repr_decode_bytes(&state->json, text);
        read_message(reader, event);
    } else if (phrase->meaning == PYTHON_CHUNK && !state->has_models && decode_chunk(state, text)) {
        read_message(reader, event);
    } else if (phrase->meaning == PYTHON_DISPATCH && !state->has_requests) {
        read_dispatch(reader, event, text);
    } else if (phrase->meaning == PYTHON_RESPONSE) {
        read_response(reader, event);
    } else if (phrase->meaning == PYTHON_NEGOTIATED) {
        read_negotiation(reader, event->at.line);
    }
}

static void take_line(struct reader *reader, struct event *event, struct bytes line)
{
    struct python_state *state = reader->state;
    bool is_wrapped = wrapped_take(reader->source, line, &state->unwrapped);
    struct bytes whole = is_wrapped ? buffer_bytes(&state->unwrapped) : line;
    struct bytes text = whole;
    const struct python_phrase *phrase = take_phrase(&text);

    if (!phrase || phrase->meaning == PYTHON_NOTHING)
        return;

    event->when = find_time(bytes_between(whole.data, text.data));
    if (phrase->meaning == PYTHON_UNPARSED) {
        remark_emit_stray(reader, event, BYTES_ABSENT);
        return;
    }

    if (state->has_requests && phrase->logger != state->logger)
        return;
    if (phrase->meaning == PYTHON_BODY ||
        (phrase->meaning == PYTHON_MODEL && phrase->logger == SIDE_CLIENT)) {
        state->has_requests = true;
        state->logger = phrase->logger;
    }

    event->message.from = phrase->from;
    event->message.transport = BYTES("http");
    event->message.content = is_wrapped ? CONTENT_ALTERED : CONTENT_WHOLE;
    read_remark(reader, event, phrase, text);
}

static bool finish(struct reader *reader)
{
    if (!((struct python_state *)reader->state)->has_requests) {
        coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "the Python SDK logs requests only at the level DEBUG, in an HTTP client or an "
                   "HTTP+SSE server; `mcpsift record` has them all");
    }
    return false;
}

static void python_close(struct reader *reader)
{
    struct python_state *state = reader->state;

    buffer_free(&state->unwrapped);
    buffer_free(&state->json);
    table_free(&state->open_ids, free);
}

const struct format python_sdk_format = {
    .name = "python-sdk",
    .summary = "the log of the Python SDK's client or server, at the level DEBUG",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = python_recognise,
    .state_size = sizeof(struct python_state),
    .take_line = take_line,
    .finish = finish,
    .close = python_close,
};
