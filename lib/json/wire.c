/* Reading scanned values. */
#include "json/wire.h"

#include <math.h>

#include "base/encoding.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "json/number.h"

/* The characters of a string */

/* The unit of a \uXXXX escape at the front, or -1. */
static int32_t peek_unit(struct bytes text)
{
    return bytes_skip(&text, "\\u") ? hex_read(text, 4) : -1;
}

static int32_t take_escape(struct bytes *rest)
{
    static const char controls[128] = {
        ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t',
    };
    int32_t unit = peek_unit(*rest);

    if (unit < 0) {
        int letter = rest->data[1] & 0x7F;

        *rest = bytes_from(*rest, 2);
        return controls[letter] ? controls[letter] : letter;
    }

    *rest = bytes_from(*rest, 6);

    int32_t low = unit >= 0xD800 && unit < 0xDC00 ? peek_unit(*rest) : -1;

    if (low < 0xDC00 || low > 0xDFFF)
        return unit;

    *rest = bytes_from(*rest, 6);
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

int32_t wire_take_character(struct bytes *rest)
{
    unsigned char first = (unsigned char)rest->data[0];

    if (first == '\\')
        return take_escape(rest);

    int32_t code_point = utf8_take(rest);

    return code_point == UTF8_INVALID ? -first : code_point;
}

/* Takes the bytes before the next backslash. */
static struct bytes take_literal(struct bytes *rest)
{
    const char *backslash = memchr(rest->data, '\\', rest->size);
    struct bytes literal = backslash ? bytes_between(rest->data, backslash) : *rest;

    *rest = bytes_from(*rest, literal.size);
    return literal;
}

void wire_write_strict(struct buffer *out, const struct wire *string)
{
    if (!(string->traits & (WIRE_RESPELT | WIRE_INVISIBLE | WIRE_INVALID_TEXT))) {
        buffer_add(out, wire_source(string));
        return;
    }

    buffer_add_byte(out, '"');
    for (struct bytes rest = wire_inside(string); rest.size;) {
        size_t plain = escape_json_plain_prefix(rest);

        buffer_add(out, bytes_head(rest, plain));
        rest = bytes_from(rest, plain);
        if (rest.size)
            escape_json_code_point(out, wire_take_character(&rest));
    }
    buffer_add_byte(out, '"');
}

/* The first UTF-16 unit above the second. Invalid bytes come after all text. */
static int64_t rank_of(int32_t character)
{
    if (character < 0)
        return (INT64_C(1) << 32) - character;
    if (character <= 0xFFFF)
        return (int64_t)character << 16;

    int64_t offset = character - 0x10000;

    return (0xD800 + (offset >> 10)) << 16 | (0xDC00 + (offset & 0x3FF));
}

int wire_compare(const struct wire *left, const struct wire *right)
{
    struct bytes left_text = wire_inside(left);
    struct bytes right_text = wire_inside(right);

    if (!((left->traits | right->traits) & (WIRE_ESCAPED | WIRE_NOT_ASCII))) {
        /* An empty key's first byte is its closing quote, which must not decide. */
        if (left_text.size && right_text.size && left_text.data[0] != right_text.data[0])
            return left_text.data[0] - right_text.data[0];
        return bytes_compare(left_text, right_text);
    }

    while (left_text.size && right_text.size) {
        int64_t left_rank = rank_of(wire_take_character(&left_text));
        int64_t right_rank = rank_of(wire_take_character(&right_text));

        if (left_rank != right_rank)
            return left_rank < right_rank ? -1 : 1;
    }
    return (left_text.size > 0) - (right_text.size > 0);
}

/* Values */

/* Takes one escape and writes the text that it stands for. Returns how many bytes that is. */
static size_t undo_escape(struct bytes *rest, char *out)
{
    int32_t character = wire_take_character(rest);

    return utf8_encode(out, wire_is_surrogate(character) ? UTF8_REPLACEMENT : character);
}

static bool escaped_equals(struct bytes rest, struct bytes text)
{
    while (rest.size) {
        char character[4];
        struct bytes piece = take_literal(&rest);

        if (!piece.size)
            piece = (struct bytes){character, undo_escape(&rest, character)};
        if (!bytes_equal(piece, bytes_head(text, piece.size)))
            return false;
        text = bytes_from(text, piece.size);
    }
    return text.size == 0;
}

static inline bool string_equals(const struct wire *string, struct bytes text)
{
    if (string->traits & WIRE_ESCAPED)
        return escaped_equals(wire_inside(string), text);
    return bytes_equal(wire_inside(string), text);
}

bool wire_equals(const struct wire *value, struct bytes text)
{
    return wire_type_of(value) == WIRE_STRING && string_equals(value, text);
}

const struct wire *wire_member(const struct wire *object, struct bytes key)
{
    const struct wire *found = NULL;

    WIRE_EACH_MEMBER (candidate, object) {
        if (!string_equals(candidate, key))
            continue;
        found = candidate + 1;
        if (!(object->traits & WIRE_SIMILAR_KEYS))
            break;
    }
    return found;
}

const struct wire *wire_get_any(const struct wire *object, const char *const *keys)
{
    for (; *keys; keys++) {
        const struct wire *value = wire_get(object, *keys);

        if (wire_is_set(value))
            return value;
    }
    return NULL;
}

struct bytes wire_text(const struct wire *value, struct arena *arena)
{
    if (wire_type_of(value) != WIRE_STRING)
        return BYTES_ABSENT;

    struct bytes rest = wire_inside(value);

    if (!(value->traits & WIRE_ESCAPED))
        return rest;

    /* No escape is shorter than what it stands for. */
    char *text = arena_reserve(arena, rest.size);
    size_t size = 0;

    while (rest.size) {
        struct bytes literal = take_literal(&rest);

        memcpy(text + size, literal.data, literal.size);
        size += literal.size;
        if (rest.size)
            size += undo_escape(&rest, text + size);
    }
    return (struct bytes){text, size};
}

bool wire_integer(const struct wire *value, int64_t *number)
{
    return wire_type_of(value) == WIRE_NUMBER && bytes_to_integer(wire_source(value), number);
}

bool wire_real(const struct wire *value, double *number)
{
    double real = wire_type_of(value) == WIRE_NUMBER ? number_value(wire_source(value)) : NAN;

    if (!isfinite(real))
        return false;

    *number = real;
    return true;
}

const struct wire *wire_copy(const struct wire *value, struct arena *arena)
{
    if (!value)
        return NULL;

    const char *text = arena_copy(arena, wire_source(value)).data;
    struct wire *copy = arena_new(arena, value->extent * sizeof *copy);

    for (size_t index = 0; index < value->extent; index++) {
        copy[index] = value[index];
        copy[index].data = text + (value[index].data - value->data);
    }
    return copy;
}
