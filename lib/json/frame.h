/* Splits a line that was on the wire into JSON values and whatever else is there. */
#ifndef JSON_FRAME_H
#define JSON_FRAME_H

#include "json/wire.h"

/* Either a value, or text that is none, with the kind of gap that it makes and the cause. */
struct frame {
    const struct wire *value;
    struct bytes text;
    const char *kind;
    const char *cause;
};

/*
 * Takes the next frame from `rest`, or returns false after white space or a framing header.
 * Text that is no value runs to the end of the line: a client would have dropped a message
 * glued behind it too, and a log line that quotes a message must not pass for one.
 */
bool frame_take(struct bytes *rest, struct wire_scanner *scanner, struct frame *frame);

/* Whether text that could not be read was a message, as opposed to a banner or a log line. */
bool frame_hides_a_message(const struct frame *frame);

/* The length that a "Content-Length: N" line announces, or -1 for any other line. */
int64_t frame_announced_length(struct bytes line);

#endif
