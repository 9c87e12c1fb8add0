/* The characters of a scanned string, one at a time. */
#ifndef JSON_QUOTED_H
#define JSON_QUOTED_H

#include "json/wire.h"

/* What lies between a string's quotes. */
static inline struct bytes quoted_inside(const struct wire *string)
{
    return (struct bytes){string->data + 1, string->size - 2};
}

static inline bool quoted_is_surrogate(int32_t character)
{
    return character >= 0xD800 && character <= 0xDFFF;
}

/*
 * Takes one character from such text, which the scanner has accepted: a code point, a lone
 * surrogate, or for an invalid byte that byte's value negated.
 */
int32_t quoted_take(struct bytes *rest);

/* Takes the bytes before the next backslash. */
struct bytes quoted_take_literal(struct bytes *rest);

/* Appends the string, with its quotes, as escape_json would write its text. */
void quoted_write_strict(struct buffer *out, const struct wire *string);

/* Orders two strings by their UTF-16 code units, as RFC 8785 orders keys. */
int quoted_compare(const struct wire *left, const struct wire *right);

#endif
