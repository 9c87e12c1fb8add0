#include "input/otlp/span.h"

#include <ctype.h>

#include "base/digest.h"
#include "input/common/value.h"

/* Enumerations are numbers in OTLP/JSON, and names in protobuf's own JSON. */
enum {
    SPAN_KIND_SERVER = 2,
    STATUS_CODE_ERROR = 2,
};

const struct wire *span_find_attribute(const struct wire *owner, const char *key)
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
    return scalar_text(reader, span_find_attribute(owner, key));
}

/* Protobuf's own JSON has ids in base64, which at their two sizes ends in padding. */
static struct bytes as_hex(struct reader *reader, struct bytes id)
{
    struct buffer raw = {0};
    struct buffer hex = {0};

    if (bytes_ends(id, "=") && base64_decode(&raw, id)) {
        hex_encode(&hex, buffer_bytes(&raw));
        id = arena_copy(&reader->arena, buffer_bytes(&hex));
    }

    buffer_free(&raw);
    buffer_free(&hex);
    return id;
}

struct span_id span_read_id(struct reader *reader, const struct wire *owner, const char *key)
{
    struct bytes text = bytes_head(as_hex(reader, value_text(reader, owner, key)), SPAN_ID_LIMIT);
    struct span_id id = {0};

    for (size_t index = 0; index < text.size; index++)
        id.text[index] = (char)tolower((unsigned char)text.data[index]);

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

    if (!method.data && span_find_attribute(record, "mcp.server.name"))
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
        .trace = span_read_id(reader, record, "traceId"),
        .id = span_read_id(reader, record, "spanId"),
        .parent = span_read_id(reader, record, "parentSpanId"),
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
