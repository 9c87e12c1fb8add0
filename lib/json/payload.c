#include "json/payload.h"

#include "base/digest.h"
#include "base/escape.h"
#include "json/number.h"

/* What makes a value's own text unfit for a step, whatever else it holds. */
#define UNFIT (WIRE_RESPELT | WIRE_INVISIBLE | WIRE_INVALID_TEXT | WIRE_SPACED)

static bool is_inexact_number(const struct wire *value)
{
    struct number_text room;

    return value->type == WIRE_NUMBER && value->traits & WIRE_LONG_NUMBER &&
           !number_respell(wire_source(value), &room).data;
}

/* The member that holds base64, in MCP's image, audio and blob blocks. */
static const struct wire *base64_member(const struct wire *object)
{
    /* Each kind has a member that says so beside the data. */
    if (object->count < 2 || !(object->traits & WIRE_LONG_STRING))
        return NULL;

    const struct wire *type = wire_get(object, "type");
    const struct wire *member = NULL;

    if (wire_is(type, "image") || wire_is(type, "audio"))
        member = wire_get(object, "data");
    else if (!type && wire_get(object, "uri"))
        member = wire_get(object, "blob");

    return wire_type_of(member) == WIRE_STRING && member->traits & WIRE_LONG_STRING ? member : NULL;
}

/* False, with nothing written, if the string is not base64 after all. */
static bool write_base64_summary(struct buffer *out, const struct wire *string)
{
    struct arena arena = {0};
    struct buffer data = {0};
    bool decoded = base64_decode(&data, wire_text(string, &arena));

    if (decoded)
        buffer_printf(out, "{\"type\":\"base64\",\"size\":%zu,\"digest\":\"%s\"}", data.size,
                      digest_of(buffer_bytes(&data)).hex);

    buffer_free(&data);
    arena_free(&arena);
    return decoded;
}

static void write_value(struct buffer *out, const struct wire *value);

static void write_object(struct buffer *out, const struct wire *object)
{
    const struct wire *base64 = base64_member(object);

    buffer_add_byte(out, '{');
    WIRE_EACH_MEMBER (key, object) {
        if (key != object + 1)
            buffer_add_byte(out, ',');
        wire_write_strict(out, key);
        buffer_add_byte(out, ':');
        if (key + 1 != base64 || !write_base64_summary(out, key + 1))
            write_value(out, key + 1);
    }
    buffer_add_byte(out, '}');
}

static void write_array(struct buffer *out, const struct wire *array)
{
    buffer_add_byte(out, '[');
    WIRE_EACH_ELEMENT (element, array) {
        if (element != array + 1)
            buffer_add_byte(out, ',');
        write_value(out, element);
    }
    buffer_add_byte(out, ']');
}

static void write_value(struct buffer *out, const struct wire *value)
{
    if (value->type == WIRE_STRING)
        wire_write_strict(out, value);
    else if (value->type == WIRE_OBJECT)
        write_object(out, value);
    else if (value->type == WIRE_ARRAY)
        write_array(out, value);
    else if (is_inexact_number(value))
        escape_json(out, wire_source(value));
    else
        buffer_add(out, wire_source(value));
}

static bool is_fit(const struct wire *value)
{
    if (value->traits & UNFIT)
        return false;
    if (!(value->traits & (WIRE_LONG_NUMBER | WIRE_LONG_STRING)))
        return true;

    for (size_t index = 0; index < value->extent; index++) {
        if (value[index].type == WIRE_OBJECT ? base64_member(&value[index]) != NULL
                                             : is_inexact_number(&value[index]))
            return false;
    }
    return true;
}

struct bytes payload_text(const struct wire *value, struct buffer *scratch)
{
    if (!value || is_fit(value))
        return wire_source(value);

    buffer_clear(scratch);
    write_value(scratch, value);
    return buffer_bytes(scratch);
}
