/*
 * Looking at the start of a recording to tell its format. The server under audit writes part of a
 * bare transcript, so no format is chosen on text inside a message or on a few lines among many.
 */
#ifndef INPUT_COMMON_HEAD_H
#define INPUT_COMMON_HEAD_H

#include "json/wire.h"

/*
 * Whether some of the JSON records in `head` fit, and bare JSON-RPC messages are rare beside them.
 * Records are values that start a line, or the elements of an array that does. One that is cut
 * or damaged counts as far as it goes.
 */
bool head_has_records(struct bytes head, bool (*fits)(const struct wire *record));

/* Whether the first value is an object that fits. */
bool head_opens_with(struct bytes head, bool (*fits)(const struct wire *record));

/* Whether more lines fit than are bare JSON-RPC messages. */
bool head_has_lines(struct bytes head, bool (*fits)(struct bytes line));

#endif
