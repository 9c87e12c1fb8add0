/*
 * Finds known secrets again: bare, as hex or as base64 at any alignment, in either case, and also
 * when only a long part of one is there. The time does not depend on how many are known.
 * A zeroed struct is empty.
 */
#ifndef REDACT_ECHOES_H
#define REDACT_ECHOES_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"

enum {
    ECHO_MINIMUM = 4,
    /* Anything shorter is found only as a word of its own. */
    ECHO_TELLING = 6,
};

struct secret;

struct echoes {
    struct table pieces;
    struct arena arena;

    /* By a hash of the last bytes of a piece: one bit for each size that such a piece has. */
    uint16_t *filter;

    size_t memory;
    struct buffer scratch;
};

struct echo {
    struct bytes text;
    struct secret *secret;
    bool is_word; /* the secret is an ordinary word or number, so this could be chance */
};

/* `value` has at least ECHO_MINIMUM bytes. */
void echoes_add(struct echoes *echoes, struct bytes value, struct secret *secret);

/* Calls `found` for each echo, in order; they may overlap. With no callback, stops at the first. */
bool echoes_find(const struct echoes *echoes, struct bytes text,
                 void (*found)(void *owner, struct echo echo), void *owner);

/* Leaves it empty. */
void echoes_free(struct echoes *echoes);

#endif
