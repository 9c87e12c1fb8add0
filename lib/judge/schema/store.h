/* Many schemas in bounded memory: each is kept as text, and compiled when it is needed. */
#ifndef JUDGE_SCHEMA_STORE_H
#define JUDGE_SCHEMA_STORE_H

#include "base/table.h"
#include "judge/schema/schema.h"

/* A zeroed struct is empty. */
struct schema_store {
    size_t text_size;
    struct table compiled; /* by the address of their slot */
    size_t weight;
    uint64_t uses;
    uint64_t compiled_size; /* of all the text that it ever compiled */
};

/*
 * Replaces the text in `slot`, which the caller owns and does not move. An absent text or null
 * leaves it empty. So does a text past 12 MiB in all, and then the result is false.
 */
bool schema_store_keep(struct schema_store *store, struct buffer *slot, struct bytes text);

/*
 * The schema in a slot that is not empty, which lasts until the store is next used. NULL if it has
 * compiled more than 64 MiB, and 16 KiB for each use.
 */
struct schema *schema_store_compile(struct schema_store *store, const struct buffer *slot);

void schema_store_free(struct schema_store *store);

#endif
