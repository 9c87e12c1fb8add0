/* Facts from earlier in a run, about paths and host names. The oldest go when there are many. */
#ifndef JUDGE_EFFECTS_HISTORY_H
#define JUDGE_EFFECTS_HISTORY_H

#include "base/arena.h"
#include "base/table.h"

enum fact {
    FACT_MADE = 1 << 0,      /* the run made or wrote it */
    FACT_DROPPED = 1 << 1,   /* ...and not through an installer or a compiler */
    FACT_LOADED = 1 << 2,    /* the server loaded it as code from a directory that is not its own */
    FACT_EXCUSED = 1 << 3,   /* credentials that their owner read */
    FACT_TAKEN = 1 << 4,     /* credentials that something else read */
    FACT_LOOKED_UP = 1 << 5, /* a name that was asked of DNS */
    FACT_LISTED = 1 << 6,    /* a directory that was read */
    FACT_FOREIGN = 1 << 7,   /* a file outside the project that was read without a reason */
    FACT_PLANTED = 1 << 8,   /* dropped, and no call asked for it or gave code */
    FACT_UNPROMPTED = 1 << 9, /* ...or gave anything else that code could come from */
    FACT_IMPORTED = 1 << 10,  /* Python is importing it */
    FACT_LAUNCHED = 1 << 11,  /* a program that ran on the way to the server */
};

/* A zeroed struct is empty. */
struct history {
    struct table facts;
    struct table origins;     /* of char: the credentials that each path was made from */
    unsigned all_facts;       /* each that was ever added */
    unsigned forgotten_facts; /* each that some subject has lost */

    /* A daemon answered for names, so their lookups do not show. */
    bool resolves_elsewhere;
};

void history_add(struct history *history, struct bytes subject, unsigned facts);
bool history_has(const struct history *history, struct bytes subject, enum fact fact);

/* The same for a path or any directory above it that is longer than `floor`. */
bool history_has_above(const struct history *history, struct bytes path, size_t floor,
                       enum fact fact);

/* Whether the run dropped this file, or renamed a directory above it into place. */
bool history_was_dropped(const struct history *history, struct bytes path);

/* Notes that `path` is a link to credentials, a copy of them, or where they were moved. */
void history_add_origin(struct history *history, struct bytes path, struct bytes origin);

/* Where `path` came from, by way of itself or of a directory above it. Absent if it is its own. */
struct bytes history_origin(const struct history *history, struct bytes path, struct arena *arena);

void history_free(struct history *history);

#endif
