/* The only ways out for recorded text, one for each output language. Each appends to `out`. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/buffer.h"

/* One line of visible text: controls, invisible characters and invalid bytes become escapes. */
void escape_terminal(struct buffer *out, struct bytes text);

/* One word for a shell, quoted only if need be, and itself safe on a terminal. */
void escape_shell(struct buffer *out, struct bytes text);

/* One cell of a CSV file, on one line, that no spreadsheet takes for a formula. */
void escape_csv(struct buffer *out, struct bytes text);

/* A JSON string with its quotes. Invalid bytes become U+FFFD and invisible characters \uXXXX. */
void escape_json(struct buffer *out, struct bytes text);

/* One code point as it appears inside such a string. */
void escape_json_code_point(struct buffer *out, int32_t code_point);

/* How many bytes at the start of `text` are ASCII that such a string holds as it is. */
size_t escape_json_plain_prefix(struct bytes text);

#endif
