/* Reading scanned values. */
#include "json/wire.h"

#include <math.h>

#include "base/utf8.h"
#include "json/number.h"
#include "json/quoted.h"

/* Takes one escape and writes the text that it stands for. Returns how many bytes that is. */
static size_t undo_escape(struct bytes *rest, char *out)
{
    int32_t character = quoted_take(rest);

    return utf8_encode(out, quoted_is_surrogate(character) ? UTF8_REPLACEMENT : character);
}

static bool escaped_equals(struct bytes rest, struct bytes text)
{
    while (rest.size) {
        char character[4];
        struct bytes piece = quoted_take_literal(&rest);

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
        return escaped_equals(quoted_inside(string), text);
    return bytes_equal(quoted_inside(string), text);
}

bool wire_equals(const struct wire *value, struct bytes text)
{
    return wire_type_of(value) == WIRE_STRING && string_equals(value, text);
}

const struct wire *wire_member(const struct wire *object, struct bytes key)
{
    const struct wire *found = NULL;

    WIRE_EACH_MEMBER (candidate, object) {
        if (string_equals(candidate, key))
            found = candidate + 1;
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

    struct bytes rest = quoted_inside(value);

    if (!(value->traits & WIRE_ESCAPED))
        return rest;

    /* No escape is shorter than what it stands for. */
    char *text = arena_reserve(arena, rest.size);
    size_t size = 0;

    while (rest.size) {
        struct bytes literal = quoted_take_literal(&rest);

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
