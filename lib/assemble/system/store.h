/*
 * Text from files, indexed by some of its stretches. A search looks up every stretch of its
 * own text, and compares the bytes around each hit, so it never reports a mere collision.
 */
#ifndef ASSEMBLE_SYSTEM_STORE_H
#define ASSEMBLE_SYSTEM_STORE_H

#include "base/table.h"
#include "input/event.h"

/* Bytes from `source` that turned up somewhere else. */
struct flow {
    struct bytes source;
    struct place read_at;
    struct place sent_at;
    const char *encoding;
};

struct flow_list {
    struct flow *items;
    size_t count;
    size_t capacity;
};

struct store_settings {
    size_t gram;       /* the size of the stretches that are indexed: 8 to 24 */
    size_t dense_size; /* a longer read is indexed only here and there */
    size_t size_limit;
    bool is_all_secret; /* it holds nothing but secrets */
};

/* A zeroed struct with its settings is empty. */
struct store {
    const struct store_settings *settings;

    struct buffer text;
    struct table sources; /* by path */
    struct table digests; /* to the piece that has those bytes of that source */
    struct arena arena;
    struct store_piece *last_piece;
    size_t overhead;

    uint64_t *filter; /* a bit for each gram, which keeps most of a search inside the cache */
    uint32_t *heads;
    unsigned head_bits;
    struct {
        struct store_anchor *items;
        size_t count;
        size_t capacity;
    } anchors;
};

struct store_search {
    uint64_t serial;
    struct place sent_at;
    const char *encoding;
    struct flow_list found;
};

void store_add(struct store *store, struct bytes path, struct bytes data, struct place at,
               bool continued);
bool store_is_full(const struct store *store);

/* Adds the sources that `text` holds and that this search has not found yet. */
void store_search(struct store *store, struct bytes text, struct store_search *search);

/* Frees all that it holds. */
void store_clear(struct store *store);

#endif
