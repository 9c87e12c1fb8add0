/* Hex and base64, where a format says that one is used. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/buffer.h"

/* These append to `out`. Hex is in lower case. */
void hex_encode(struct buffer *out, struct bytes span);
void base64_encode(struct buffer *out, struct bytes span);

/* False, with `out` as it was, unless `text` is padded standard base64. */
bool base64_decode(struct buffer *out, struct bytes text);

/* Writes two digits for each byte, and no NUL. */
void hex_spell(char *out, struct bytes span);

/* 0 to 15, or -1. */
int hex_digit_value(char digit);

/* The number that so many hex digits at the front of `text` spell, or -1. At most seven. */
int32_t hex_read(struct bytes text, size_t digits);

#endif
