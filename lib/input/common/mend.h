/* JSON of which only the start is left. */
#ifndef INPUT_COMMON_MEND_H
#define INPUT_COMMON_MEND_H

#include "base/buffer.h"

/*
 * Replaces `out` with the object or array that `text` begins, closed where the text stops. A cut
 * string keeps its start; a cut key or number is left out. Only the nesting is checked, so the
 * result is for the scanner to judge. False if `text` begins no container or nests too deeply.
 */
bool mend_cut_json(struct buffer *out, struct bytes text);

#endif
