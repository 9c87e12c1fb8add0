#include "input/otlp/span.h"

#include "base/ascii.h"
#include "base/digest.h"
#include "base/escape.h"
#include "input/common/value.h"

/* Enumerations are numbers in OTLP/JSON, and names in protobuf's own JSON. */
enum {
    SPAN_KIND_SERVER = 2,
    STATUS_CODE_ERROR = 2,
};

/* An attribute's AnyValue, or NULL. */
static const struct wire *find_attribute(const struct wire *owner, const char *key)
{
    const struct wire *attributes = wire_get(owner, "attributes");

    WIRE_EACH_ELEMENT (attribute, attributes) {
        if (wire_is(wire_get(attribute, "key"), key))
            return wire_get(attribute, "value");
    }
    return NULL;
}

static struct bytes scalar_text(struct reader *reader, const struct wire *any)
{
    const struct wire *integer = wire_get(any, "intValue");

    if (wire_type_of(integer) == WIRE_NUMBER)
        return wire_source(integer);
    return wire_text(integer ? integer : wire_get(any, "stringValue"), &reader->arena);
}

struct bytes span_attribute(struct reader *reader, const struct wire *owner, const char *key)
{
    return scalar_text(reader, find_attribute(owner, key));
}

/* Protobuf's own JSON has ids in base64, which at their two sizes ends in padding. */
static struct bytes as_hex(struct reader *reader, struct bytes id)
{
    struct buffer raw = {0};
    struct buffer hex = {0};

    if (bytes_ends(id, "=") && base64_decode(&raw, id))
        hex_encode(&hex, buffer_bytes(&raw));
    buffer_free(&raw);
    return hex.data ? arena_adopt(&reader->arena, &hex) : id;
}

static struct span_id read_id(struct reader *reader, const struct wire *owner, const char *key)
{
    struct bytes text = bytes_head(as_hex(reader, value_text(reader, owner, key)), SPAN_ID_LIMIT);
    struct span_id id = {0};

    for (size_t index = 0; index < text.size; index++)
        id.text[index] = to_lower(text.data[index]);

    /* All zeros is the invalid id. */
    return id.text[strspn(id.text, "0")] ? id : (struct span_id){0};
}

static struct moment read_time(struct reader *reader, const struct wire *record, const char *key)
{
    struct moment moment = value_moment(reader, wire_get(record, key));

    return moment.nanoseconds ? moment : (struct moment){0};
}

/* Codex's spans have the attributes of any remote call, and the name of an MCP server. */
static struct bytes find_method(struct reader *reader, const struct wire *record)
{
    struct bytes method = span_attribute(reader, record, "mcp.method.name");

    if (!method.data && find_attribute(record, "mcp.server.name"))
        return span_attribute(reader, record, "rpc.method");
    return method;
}

/* Drafts of the conventions had another attribute, and the span's name has the tool too. */
static struct bytes find_tool(struct reader *reader, const struct wire *record)
{
    static const char *const keys[] = {"gen_ai.tool.name", "mcp.tool.name", "tool.name"};
    struct bytes name = value_text(reader, record, "name");

    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        struct bytes tool = span_attribute(reader, record, keys[index]);

        if (tool.size)
            return tool;
    }
    return bytes_skip(&name, "tools/call ") ? name : BYTES_ABSENT;
}

static const struct wire *find_failure(const struct wire *record)
{
    const struct wire *status = wire_get(record, "status");
    bool failed = value_integer(status, "code", 0) == STATUS_CODE_ERROR ||
                  wire_is(wire_get(status, "code"), "STATUS_CODE_ERROR");

    return failed ? status : NULL;
}

struct span span_read(struct reader *reader, const struct wire *record)
{
    return (struct span){
        .record = record,
        .trace = read_id(reader, record, "traceId"),
        .id = read_id(reader, record, "spanId"),
        .parent = read_id(reader, record, "parentSpanId"),
        .start = read_time(reader, record, "startTimeUnixNano"),
        .end = read_time(reader, record, "endTimeUnixNano"),
        .is_receiver = value_integer(record, "kind", 0) == SPAN_KIND_SERVER ||
                       wire_is(wire_get(record, "kind"), "SPAN_KIND_SERVER"),
        .method = find_method(reader, record),
        .failure = find_failure(record),
        .tool = find_tool(reader, record),
        .request_id = span_attribute(reader, record, "jsonrpc.request.id"),
        .session = span_attribute(reader, record, "mcp.session.id"),
    };
}

/* The calls and notifications that spans stand for */

/* The one or two spans of a call. */
struct sides {
    struct reader *reader;
    const struct span *first;
    const struct span *twin;
};

/* Writes an AnyValue as plain JSON. The scanner's limit on nesting bounds the recursion. */
static void write_any(struct buffer *out, const struct wire *any)
{
    static const char *const plain_keys[] = {
        "stringValue", "boolValue", "doubleValue", "bytesValue", NULL,
    };
    const struct wire *members = wire_get(any, "kvlistValue");
    const struct wire *elements = wire_get(any, "arrayValue");
    const struct wire *values = wire_get(members ? members : elements, "values");
    const struct wire *plain = wire_get_any(any, plain_keys);

    if (wire_get(any, "intValue")) {
        buffer_add_integer(out, value_integer(any, "intValue", 0));
        return;
    }
    if (!members && !elements) {
        buffer_add(out, plain ? wire_source(plain) : BYTES("null"));
        return;
    }

    buffer_add_byte(out, members ? '{' : '[');
    WIRE_EACH_ELEMENT (value, values) {
        if (value != values + 1)
            buffer_add_byte(out, ',');
        if (members) {
            buffer_add(out, wire_source(wire_get(value, "key")));
            buffer_add_byte(out, ':');
        }
        write_any(out, members ? wire_get(value, "value") : value);
    }
    buffer_add_byte(out, members ? '}' : ']');
}

static const struct wire *either_attribute(const struct sides *sides, const char *key)
{
    const struct wire *any = find_attribute(sides->first->record, key);

    return any || !sides->twin ? any : find_attribute(sides->twin->record, key);
}

static struct bytes either_text(const struct sides *sides, const char *key)
{
    struct bytes text = span_attribute(sides->reader, sides->first->record, key);

    return text.data || !sides->twin ? text
                                     : span_attribute(sides->reader, sides->twin->record, key);
}

/* A payload is structured, or else JSON in a string. */
static const struct wire *either_payload(const struct sides *sides, const char *key)
{
    const struct wire *any = either_attribute(sides, key);
    struct buffer json = {0};

    if (!any)
        return NULL;

    write_any(&json, any);
    return value_unwrap(sides->reader, value_adopt(sides->reader, &json));
}

/* The types of failure that leave a request without a reply. The last is Codex's. */
static const char *const unanswered_types[] = {"timeout", "connection_error", "mcp_request", NULL};

/* The Python and TypeScript SDKs' words. In the receiver's span they would be of another call. */
static bool gave_up_waiting(const struct span *span)
{
    struct bytes message = wire_source(wire_get(span->failure, "message"));

    return !span->is_receiver && (bytes_contains(message, "Timed out while waiting for response") ||
                                  bytes_contains(message, "Request timed out"));
}

/* For a failure that has no JSON-RPC code. Its type is free text, often an exception's name. */
static enum outcome outcome_of_failure(struct bytes type, struct bytes method)
{
    if (bytes_contains(type, "ancel"))
        return OUTCOME_CANCELLED;
    if (bytes_among(type, unanswered_types))
        return OUTCOME_UNANSWERED;
    return bytes_is(method, "tools/call") ? OUTCOME_TOOL_ERROR : OUTCOME_PROTOCOL_ERROR;
}

/* The JSON-RPC error code, or 0. */
static int64_t find_code(const struct sides *sides)
{
    static const char *const keys[] = {
        "rpc.response.status_code",
        "rpc.jsonrpc.error_code",
        "error.type",
    };
    int64_t code;

    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        if (bytes_to_integer(either_text(sides, keys[index]), &code) && code)
            return code;
    }
    return 0;
}

static void read_outcome(const struct sides *sides, struct call_event *call)
{
    const struct span *first = sides->first;
    const struct wire *failure =
        first->failure || !sides->twin ? first->failure : sides->twin->failure;
    struct bytes type = either_text(sides, "error.type");
    int64_t code = find_code(sides);

    call->result = either_payload(sides, "gen_ai.tool.call.result");
    call->content = call->result ? CONTENT_ALTERED : CONTENT_OMITTED;

    if (gave_up_waiting(first) && !(sides->twin && sides->twin->failure)) {
        call->outcome = OUTCOME_UNANSWERED;
        call->error_type = BYTES("timeout");
    } else if (code) {
        call->outcome = OUTCOME_PROTOCOL_ERROR;
        call->content = CONTENT_ALTERED;
        call->error =
            value_error(sides->reader, code, value_text(sides->reader, failure, "message"));
    } else if (type.size || failure) {
        call->outcome = outcome_of_failure(type, call->method);
        call->error_type = type;
    } else {
        call->outcome = call->result ? OUTCOME_UNKNOWN : OUTCOME_OK;
    }
}

/* Spans keep no params but for these. */
static const struct wire *read_params(const struct sides *sides)
{
    struct buffer json = {0};

    value_add_text(&json, "uri", either_text(sides, "mcp.resource.uri"));
    value_add_text(&json, "name", either_text(sides, "gen_ai.prompt.name"));
    return value_close(sides->reader, &json);
}

static void add_id(struct buffer *json, const char *key, const struct span_id *id)
{
    if (id->text[0])
        value_add_text(json, key, bytes_of(id->text));
}

static const struct wire *read_trace_context(struct reader *reader, const struct span *span)
{
    const struct wire *links = wire_get(span->record, "links");
    struct buffer json = {0};

    add_id(&json, "trace_id", &span->trace);
    add_id(&json, "span_id", &span->id);
    add_id(&json, "parent_span_id", &span->parent);

    WIRE_EACH_ELEMENT (link, links) {
        struct span_id id = read_id(reader, link, "spanId");

        if (link == links + 1)
            value_add_json(&json, "span_links", BYTES("["));
        escape_json(&json, bytes_of(id.text));
        buffer_add_byte(&json, wire_after(links, link) ? ',' : ']');
    }
    return value_close(reader, &json);
}

/* The server's own span names its service. A client's knows at most an address. */
static struct bytes find_label(const struct sides *sides, enum side from)
{
    const struct span *first = sides->first;
    const struct span *receiver = first->is_receiver ? first : sides->twin;
    const struct span *sender = first->is_receiver ? NULL : first;
    const struct span *own = from == SIDE_SERVER ? sender : receiver;
    struct bytes name = either_text(sides, "mcp.server.name");

    /* One service may hold several servers. */
    if (!name.size)
        name = either_text(sides, "fastmcp.server.name");
    if (name.size)
        return name;
    if (own && own->service.size)
        return own->service;

    struct bytes address = either_text(sides, "server.address");
    struct bytes port = either_text(sides, "server.port");

    if (!address.size || !port.size)
        return address;
    return arena_printf(&sides->reader->arena, "%.*s:%.*s", BYTES_PRINTF(address),
                        BYTES_PRINTF(port));
}

static struct bytes find_transport(const struct sides *sides)
{
    if (bytes_is(either_text(sides, "network.transport"), "pipe") ||
        bytes_is(either_text(sides, "mcp.transport"), "stdio"))
        return BYTES("stdio");
    return bytes_is(either_text(sides, "network.protocol.name"), "http") ? BYTES("http")
                                                                         : BYTES_ABSENT;
}

static void describe_notification(const struct sides *sides, struct message_event *message)
{
    struct buffer json = {0};

    value_add_text(&json, "jsonrpc", BYTES("2.0"));
    value_add_text(&json, "method", sides->first->method);

    message->value = value_close(sides->reader, &json);
    message->content = CONTENT_OMITTED;
    message->from = method_sender(sides->first->method);
    message->server = find_label(sides, message->from);
    message->transport = find_transport(sides);
}

static void describe_call(const struct sides *sides, struct call_event *call)
{
    struct bytes method = sides->first->method;
    bool is_tool = bytes_is(method, "tools/call");

    call->from = method_sender(method) == SIDE_SERVER ? SIDE_SERVER : SIDE_CLIENT;
    call->server = find_label(sides, call->from);
    call->transport = find_transport(sides);
    call->method = method;
    call->tool = sides->first->tool.size || !sides->twin ? sides->first->tool : sides->twin->tool;
    call->id = wire_get(either_attribute(sides, "jsonrpc.request.id"), "stringValue");
    call->ended = sides->first->end;
    call->fields = read_trace_context(sides->reader, sides->first);

    /* An exporter's limit on length leaves a string that is no longer JSON. */
    call->arguments =
        is_tool ? either_payload(sides, "gen_ai.tool.call.arguments") : read_params(sides);
    call->arguments_altered = !is_tool || wire_type_of(call->arguments) != WIRE_OBJECT;
    read_outcome(sides, call);
}

void span_emit(struct reader *reader, const struct span *span, const struct span *twin)
{
    struct sides sides = {reader, span, twin};
    bool is_notification = bytes_starts(span->method, "notifications/");
    struct event event =
        reader_event(reader, is_notification ? EVENT_MESSAGE : EVENT_CALL, span->line);

    event.when = span->start;
    if (is_notification)
        describe_notification(&sides, &event.message);
    else
        describe_call(&sides, &event.call);
    reader_emit(reader, &event);
}
