/*
 * A recorded value as steps hold it: strict JSON on one line, with its keys in their order.
 * Numbers that a double cannot hold become strings, invalid text becomes U+FFFD, and the base64 of
 * an image, audio or blob block becomes {"type": "base64", "size": BYTES, "digest": SHA256}.
 */
#ifndef JSON_PAYLOAD_H
#define JSON_PAYLOAD_H

#include "json/wire.h"

/* The value's own text if that will do, or else text in `scratch`, which is overwritten. */
struct bytes payload_text(const struct wire *value, struct buffer *scratch);

#endif
