/* What stands for a redacted value: `[KIND-N]`, or `[KIND-HEX]` when made with a key. */
#ifndef STEP_PLACEHOLDER_H
#define STEP_PLACEHOLDER_H

#include "mcpsift/bytes.h"

enum {
    PLACEHOLDER_KIND_LIMIT = 32,
    PLACEHOLDER_KEYED_DIGITS = 12,
    PLACEHOLDER_LIMIT = PLACEHOLDER_KIND_LIMIT + PLACEHOLDER_KEYED_DIGITS + 3,
};

/* Three lower-case letters, then such letters, digits and hyphens. */
bool placeholder_is_kind(struct bytes kind);

/* The placeholder with which `text` begins, brackets included, or an absent span. */
struct bytes placeholder_at(struct bytes text);

/* The first one anywhere in `text`, or an absent span. */
struct bytes placeholder_find(struct bytes text);

static inline bool placeholder_in(struct bytes text)
{
    return placeholder_find(text).data != NULL;
}

/* The two halves of a placeholder that one of the above found. */
struct bytes placeholder_kind(struct bytes placeholder);
struct bytes placeholder_mark(struct bytes placeholder);

#endif
