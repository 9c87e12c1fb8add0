/* For tests: from the text of a recording to the text of its steps, with no file between. */
#ifndef SUPPORT_RECORDING_H
#define SUPPORT_RECORDING_H

#include "base/buffer.h"
#include "mcpsift/sink.h"

/* A sink that appends each step's line to `out`. */
struct sink *collector_new(struct buffer *out);

/*
 * Reads `text` as the file "input", in the named format or in the one that it looks like, through
 * `stages` into `sink`, which is closed. False after an error.
 */
bool recording_read(struct bytes text, const char *format, unsigned stages, struct sink *sink);

#endif
