/* Code points in text that may not be valid. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buffer.h"

enum {
    UTF8_INVALID = -1,
    UTF8_REPLACEMENT = 0xFFFD,
};

/* Whether `byte` can only be a later part of a character. */
static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* Takes one code point from `rest`, which is not empty. An invalid byte is taken alone. */
int32_t utf8_take(struct bytes *rest);

/* Writes one to four bytes and returns how many. */
size_t utf8_encode(char *out, int32_t code_point);
void utf8_add(struct buffer *out, int32_t code_point);

/* Controls, bidi marks, tags and the like: what hides or moves text, or drives a terminal. */
bool utf8_is_invisible(int32_t code_point);

/* The longest prefix of at most `size` bytes that does not end inside a character. */
struct bytes utf8_head(struct bytes text, size_t size);

/* The number of terminal columns that escaped text takes. */
size_t utf8_width(struct bytes text);

#endif
