/*
 * Tells hashes that are new from those seen lately, in a megabyte at most. After 65,536 distinct
 * ones it forgets them all. The hashes must be keyed, as table_hash's are. A zeroed struct is
 * empty.
 */
#ifndef BASE_NOVELTY_H
#define BASE_NOVELTY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct novelty {
    uint64_t *slots; /* zero where free */
    size_t capacity;
    size_t count;
};

/* Remembers the hash, and returns whether it was new. */
bool novelty_add(struct novelty *novelty, uint64_t hash);
bool novelty_has(const struct novelty *novelty, uint64_t hash);
void novelty_free(struct novelty *novelty);

#endif
