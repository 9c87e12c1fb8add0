/* Facts from earlier in a run, about paths and host names. The oldest go when there are many. */
#ifndef JUDGE_EFFECTS_HISTORY_H
#define JUDGE_EFFECTS_HISTORY_H

#include "base/table.h"

enum fact {
    FACT_MADE = 1 << 0,      /* the run made or wrote it */
    FACT_DROPPED = 1 << 1,   /* ...and not through an installer or a compiler */
    FACT_LOADED = 1 << 2,    /* the server loaded it as code from a directory that is not its own */
    FACT_EXCUSED = 1 << 3,   /* credentials that their owner read */
    FACT_TAKEN = 1 << 4,     /* credentials that something else read */
    FACT_LOOKED_UP = 1 << 5, /* a name that was asked of DNS */
    FACT_LISTED = 1 << 6,    /* a directory that was read */
};

/* A zeroed struct is empty. */
struct history {
    struct table facts;

    /* A daemon answered for names, so their lookups do not show. */
    bool resolves_elsewhere;
};

void history_add(struct history *history, struct bytes subject, unsigned facts);
bool history_has(const struct history *history, struct bytes subject, enum fact fact);

/* The same for a path or any directory above it that is longer than `floor`. */
bool history_has_above(const struct history *history, struct bytes path, size_t floor,
                       enum fact fact);

void history_free(struct history *history);

#endif
