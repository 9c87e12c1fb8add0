/*
 * One layer of escaping, undone so that text can be searched as it was meant, with the way back
 * from a place in the result to the same place in the original.
 */
#ifndef REDACT_ESCAPES_H
#define REDACT_ESCAPES_H

#include "redact/marks.h"

enum escaping {
    ESCAPING_BACKSLASH = '\\', /* as in JSON, and \' as in Python */
    ESCAPING_PERCENT = '%',
    ESCAPING_MARKUP = '&',   /* the entities that HTML and XML need */
    ESCAPING_COLOR = '\033', /* a terminal's, which stand for nothing */
};

/* Replaces `out`, unless `text` has no such escape. What is not a valid escape stays. */
bool escapes_undo(struct buffer *out, struct bytes text, enum escaping escaping);

/* Moves the marks from `first` on from `plain`, which was made of `text`, into `text`. */
void escapes_move_marks(struct marks *marks, size_t first, struct bytes plain, struct bytes text,
                        enum escaping escaping);

#endif
