/* A text for a schema's `pattern`. */
#ifndef CAPTURE_MADE_UP_REGEX_H
#define CAPTURE_MADE_UP_REGEX_H

#include "base/buffer.h"

/*
 * Appends a text that the ECMAScript `pattern` is likely to match: look-arounds and references
 * back are passed over, so the caller checks. Where a character is free it comes from `filler`,
 * and a repeat that is free has `stretch` more than its fewest rounds.
 */
void regex_write_sample(struct buffer *out, struct bytes pattern, struct bytes filler,
                        size_t stretch);

#endif
