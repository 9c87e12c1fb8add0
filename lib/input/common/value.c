#include "input/common/value.h"

#include <inttypes.h>
#include <math.h>

#include "base/escape.h"

/* About thirty years. */
#define LONGEST_DURATION 1e18

struct bytes value_text(struct reader *reader, const struct wire *object, const char *key)
{
    return wire_text(wire_get(object, key), &reader->arena);
}

bool value_is_true(const struct wire *object, const char *key)
{
    return wire_type_of(wire_get(object, key)) == WIRE_TRUE;
}

/* Protobuf's JSON writes numbers as strings, and so do some exports. */
static bool read_number(const struct wire *value, double *number)
{
    if (wire_type_of(value) != WIRE_STRING)
        return wire_real(value, number);

    struct wire_scanner scanner = {0};
    bool found = wire_real(wire_parse(&scanner, wire_inside(value)), number);

    wire_scanner_free(&scanner);
    return found;
}

int64_t value_integer(const struct wire *object, const char *key, int64_t otherwise)
{
    struct bytes digits = wire_source(wire_get(object, key));
    int64_t number;

    bytes_skip(&digits, "\"");
    if (!bytes_take_integer(&digits, &number))
        return otherwise;

    /* A data frame turns 12 into 12.0. */
    bytes_skip(&digits, ".0");
    return !digits.size || bytes_is(digits, "\"") ? number : otherwise;
}

bool value_among(const struct wire *value, const char *const *strings)
{
    while (*strings && !wire_is(value, *strings))
        strings++;
    return *strings != NULL;
}

struct moment value_moment(struct reader *reader, const struct wire *value)
{
    struct bytes text =
        wire_type_of(value) == WIRE_STRING ? wire_text(value, &reader->arena) : wire_source(value);
    struct moment moment;
    double count;

    if (moment_parse(text, &moment))
        return moment;

    /* Some JSON writers give a large number an exponent. */
    if (wire_real(value, &count) &&
        moment_parse(arena_printf(&reader->arena, "%.6f", count), &moment))
        return moment;

    return (struct moment){0};
}

struct moment value_time(struct reader *reader, const struct wire *value, uint64_t line)
{
    struct moment moment = value_moment(reader, value);

    if (wire_is_set(value) && moment.clock == CLOCK_KIND_NONE)
        reader_gap(reader, line, "not-understood", BYTES_ABSENT,
                   "a time is neither ISO 8601 nor a count since the epoch, and is left out");
    return moment;
}

bool value_duration(const struct wire *value, int64_t unit, int64_t *nanoseconds)
{
    double count;

    if (!read_number(value, &count) || !(count >= 0 && count * (double)unit < LONGEST_DURATION))
        return false;

    *nanoseconds = llround(count * (double)unit);
    return true;
}

const struct wire *value_parse(struct reader *reader, struct bytes text)
{
    const struct wire *value = wire_parse(&reader->scanner, text);

    if (!value)
        return NULL;

    size_t size = value->extent * sizeof *value;

    return memcpy(arena_new(&reader->arena, size), value, size);
}

const struct wire *value_adopt(struct reader *reader, struct buffer *json)
{
    return value_parse(reader, arena_adopt(&reader->arena, json));
}

const struct wire *value_unwrap(struct reader *reader, const struct wire *value)
{
    if (wire_type_of(value) != WIRE_STRING)
        return value;

    const struct wire *inner = value_parse(reader, wire_text(value, &reader->arena));

    return inner ? inner : value;
}

const struct wire *value_error(struct reader *reader, int64_t code, struct bytes message)
{
    struct buffer json = {0};

    value_add_json(&json, "code", arena_printf(&reader->arena, "%" PRId64, code));
    value_add_text(&json, "message", message);
    return value_close(reader, &json);
}

const struct wire *value_printed_error(struct reader *reader, struct bytes text, const char *lead)
{
    struct bytes rest = bytes_after(text, lead);
    int64_t code;

    if (!bytes_take_integer(&rest, &code) || !bytes_skip(&rest, ": "))
        return NULL;
    return value_error(reader, code, rest);
}

static void add_key(struct buffer *json, const char *key)
{
    buffer_add_byte(json, json->size ? ',' : '{');
    escape_json(json, bytes_of(key));
    buffer_add_byte(json, ':');
}

void value_add_json(struct buffer *json, const char *key, struct bytes value)
{
    if (!value.data)
        return;

    add_key(json, key);
    buffer_add(json, value);
}

void value_add_text(struct buffer *json, const char *key, struct bytes text)
{
    if (!text.data)
        return;

    add_key(json, key);
    escape_json(json, text);
}

const struct wire *value_close(struct reader *reader, struct buffer *json)
{
    if (!json->size)
        return NULL;

    buffer_add_byte(json, '}');
    return value_adopt(reader, json);
}
