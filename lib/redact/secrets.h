/*
 * The values found so far and their placeholders. Equal values share one, across all the runs that
 * pass one stage. Memory is bounded: what has not been seen for longest is forgotten, and gets a
 * new number if it comes back. A zeroed struct is ready.
 */
#ifndef REDACT_SECRETS_H
#define REDACT_SECRETS_H

#include <jansson.h>

#include "base/searcher.h"

enum secret_trait {
    SECRET_SPREADS = 1 << 0,   /* replace it wherever else it appears */
    SECRET_BY_SHAPE = 1 << 1,  /* its kind is certain, and wins over one read from a name */
    SECRET_UNCOUNTED = 1 << 2, /* a digest, which only stands for a secret that was counted */
    SECRET_KNOWN = 1 << 3,     /* no guess: it spreads even if short, and outlasts a flood */
};

struct secrets {
    struct bytes key; /* borrowed; absent for numbered placeholders */
    struct table by_value;
    struct searcher searcher; /* of those that spread */

    size_t spreading_memory;
    size_t local_memory;
    bool forgot; /* some secret is no longer looked for */
    struct secret *overflow;

    struct table kinds;
    uint64_t block;

    /* Those of the latest runs, and the placeholders of stand-ins by their names. */
    struct {
        struct secret **items;
        size_t count;
        size_t capacity;
    } known;
    struct table stand_ins;
};

/* `kind` is borrowed. The result lasts until secrets_trim or secrets_make_room. */
struct secret *secrets_add(struct secrets *secrets, struct bytes value, const char *kind,
                           unsigned traits);

/* The secret with that value, if it spreads. Else NULL. */
struct secret *secrets_find(const struct secrets *secrets, struct bytes value);

struct bytes secret_value(const struct secret *secret);
const char *secret_kind(const struct secret *secret);
bool secret_is_known(const struct secret *secret);

/* Each recording has its own stand-in for a variable. Those of one name share a placeholder. */
void secrets_stand_for(struct secrets *secrets, struct secret *secret, struct bytes name);

/* The known secret whose first bytes end `text`, which was cut there. `size` is how many. */
struct secret *secrets_find_cut(const struct secrets *secrets, struct bytes text, size_t *size);

/* Lets all but the latest known secrets of earlier runs be forgotten like any other. */
void secrets_begin_run(struct secrets *secrets);

/* Numbers the secret if this is its first use, and counts it for the current block. */
struct bytes secrets_placeholder(struct secrets *secrets, struct secret *secret);

/* Keeps new numbers clear of a placeholder that the input already has. */
void secrets_reserve(struct secrets *secrets, struct bytes placeholder);

/* Adds the number of distinct values of each kind in this block to `counts`, and starts anew. */
void secrets_end_block(struct secrets *secrets, json_t *counts);

/* Forgets old secrets that do not spread, if they are past their budget. */
void secrets_trim(struct secrets *secrets);

/* Whether either budget is spent, and the forgetting of old secrets of both sorts. */
bool secrets_are_full(const struct secrets *secrets);
void secrets_make_room(struct secrets *secrets);

void secrets_free(struct secrets *secrets);

#endif
