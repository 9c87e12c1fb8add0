/*
 * The memory of inference.h: a map from a value's hash to where it came from. A result has a value
 * for every few dozen bytes, so this allocates nothing for each and keeps no order among them. It
 * has two generations. What is met again moves to the young one, and when that is full or older
 * than the window, the old one is forgotten.
 */
#ifndef JUDGE_GRAPH_ORIGINS_H
#define JUDGE_GRAPH_ORIGINS_H

#include "mcpsift/bytes.h"

enum {
    ORIGINS_REMEMBERED = 100000, /* at least, and at most twice that */
    PLACE_SIZE = 48,
};

struct value_origin {
    uint64_t hash;
    int64_t call;      /* whose result showed it first; 0 if the client had it by itself */
    int64_t serial;    /* given when it first links two calls */
    int64_t last_seen; /* on the clock below */
    double time;
    bool used;
    bool is_tail;
    bool is_identifier;
    bool shown_again; /* by another result, before the client used it */
    char place[PLACE_SIZE];
};

struct generation {
    struct value_origin *items;
    size_t count;
    size_t capacity;

    /* Open addressing. A slot is zero, or an item's place from 1 under some bits of its hash. */
    uint32_t *slots;
    size_t slot_count;
};

/* Zero it, then set `window`. */
struct origins {
    int64_t window; /* a value that has not been met for more ticks than this is forgotten */
    int64_t clock;
    int64_t young_since;
    struct generation young;
    struct generation old;
    bool has_forgotten;
};

/*
 * The origin for a keyed hash, which lasts until the next call. One that is new or forgotten
 * is blank, and sets `is_new`.
 */
struct value_origin *origins_put(struct origins *origins, uint64_t hash, bool *is_new);

void origins_tick(struct origins *origins);
void origins_free(struct origins *origins);

#endif
