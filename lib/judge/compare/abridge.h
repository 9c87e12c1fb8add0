/* Shortening text and JSON for display. */
#ifndef JUDGE_COMPARE_ABRIDGE_H
#define JUDGE_COMPARE_ABRIDGE_H

#include "json/wire.h"

/* Appends the first line in whole words, up to `limit` bytes, and an ellipsis if there is more. */
void abridge_line(struct buffer *out, struct bytes text, size_t limit);

/*
 * Appends JSON with a space after each colon and comma. Strings are cut at `string_limit` bytes,
 * and containers once about `size_limit` bytes are written. Returns whether anything was cut.
 */
bool abridge_json(struct buffer *out, const struct wire *value, size_t string_limit,
                  size_t size_limit);

/* The same for JSON text. Appends nothing if it is not JSON. */
void abridge_json_text(struct buffer *out, struct bytes json, size_t string_limit,
                       size_t size_limit);

#endif
