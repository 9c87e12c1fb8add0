/* Compressed bodies. A secret inside one would be stored, unless it is opened first. */
#ifndef CAPTURE_NETWORK_CODINGS_H
#define CAPTURE_NETWORK_CODINGS_H

#include "capture/network/exchange.h"
#include "capture/run/scrubber.h"

/*
 * Undoes the codings that Content-Encoding names, and gzip or zstd that it does not, keeping
 * BODY_LIMIT bytes at most. False, with the body emptied, if this build does not know a coding.
 */
bool codings_undo(struct web_message *message);

/* Replaces the secrets in gzip and zlib data within a body, raw or in base64. */
void codings_scrub_within(struct buffer *body, struct scrubber *scrubber);

#endif
