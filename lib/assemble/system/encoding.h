/* Undoes the encodings in which a file's bytes are commonly sent, wherever in a text they lie. */
#ifndef ASSEMBLE_SYSTEM_ENCODING_H
#define ASSEMBLE_SYSTEM_ENCODING_H

#include "base/buffer.h"

enum encoding {
    ENCODING_BASE64,
    ENCODING_HEX,
    ENCODING_BASE32,
    ENCODING_URL,
    ENCODING_COUNT,
};

extern const char *const encoding_names[ENCODING_COUNT];

struct decoder {
    int8_t values[ENCODING_URL][256]; /* of each byte as a digit */
    struct buffer digits;
};

/* Makes a zeroed struct ready. */
void decoder_begin(struct decoder *decoder);

/*
 * Replaces `out` with every reading of the stretches of `text` that could be in this encoding, one
 * for each place at which a stretch could begin. It is at most five times as long as `text`.
 */
void decoder_undo(struct decoder *decoder, enum encoding encoding, struct bytes text,
                  struct buffer *out);

#endif
