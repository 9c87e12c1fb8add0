/* What `verify` found: what failed, what was proved and what was not. A zeroed struct is empty. */
#ifndef SEAL_PROOF_H
#define SEAL_PROOF_H

#include "base/buffer.h"

enum proof_part {
    PROOF_FAILED,
    PROOF_PROVED,
    PROOF_UNPROVED,
    PROOF_COUNT,
};

struct proof {
    struct buffer sections[PROOF_COUNT];
    bool is_partial; /* the report could not be rebuilt */
};

/* Adds one line, which is escaped for a terminal. */
void proof_add(struct proof *proof, enum proof_part part, const char *format, ...)
    PRINTF_LIKE(3, 4);

static inline bool proof_failed(const struct proof *proof)
{
    return proof->sections[PROOF_FAILED].size > 0;
}

void proof_write(struct buffer *out, const struct proof *proof);
void proof_free(struct proof *proof);

#endif
