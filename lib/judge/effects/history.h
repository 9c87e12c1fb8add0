/* What happened earlier in a run to paths and host names. The oldest go when there are many. */
#ifndef JUDGE_EFFECTS_HISTORY_H
#define JUDGE_EFFECTS_HISTORY_H

#include "base/arena.h"
#include "base/table.h"

enum past {
    WAS_MADE = 1 << 0,       /* the run made or wrote it */
    WAS_WRITTEN = 1 << 1,    /* ...and not through an installer or a compiler */
    WAS_LOADED = 1 << 2,     /* the server loaded it as code from a directory that is not its own */
    WAS_EXCUSED = 1 << 3,    /* credentials that their owner read */
    WAS_TAKEN = 1 << 4,      /* credentials that something else read */
    WAS_LOOKED_UP = 1 << 5,  /* a name that was asked of DNS */
    WAS_LISTED = 1 << 6,     /* a directory that was read */
    WAS_FOREIGN = 1 << 7,    /* a file outside the project that was read without a reason */
    WAS_PLANTED = 1 << 8,    /* written, and no call asked for it or gave code */
    WAS_UNPROMPTED = 1 << 9, /* ...or gave anything else that code could come from */
    WAS_IMPORTED = 1 << 10,  /* Python is importing it */
    WAS_LAUNCHED = 1 << 11,  /* a program that ran on the way to the server */
    WAS_SETTINGS = 1 << 12,  /* the user's settings, read by the program that they are for */
    WAS_OWN = 1 << 13,       /* a folder that the server made for itself */
    WAS_OPEN = 1 << 14,      /* given a mode that lets others read it */
    WAS_CLOSED = 1 << 15,    /* given one that does not */
    WAS_OFFERED = 1 << 16,   /* one of the choices that a tool's schema lists */
    WAS_QUESTIONED = 1 << 17, /* a HOST:PORT whose connection is for review in itself */

    /* The subject of these is a path for one tool, as file_for_tool spells it. */
    WAS_BROWSED = 1 << 18,  /* a directory that was read */
    WAS_SOUGHT = 1 << 19,   /* project code that was looked for by its name */
    WAS_RESOLVED = 1 << 20, /* ...and again, as Node does to find the real path of a module */
};

/* A zeroed struct is empty. */
struct history {
    struct table subjects; /* each with a sum of `enum past` */
    struct table origins;  /* of char: the credentials that each path was made from */
    unsigned all;          /* each that was ever added */
    unsigned forgotten;    /* each that some subject has lost */

    /* A daemon answered for names, so their lookups do not show. */
    bool resolves_elsewhere;
};

void history_add(struct history *history, struct bytes subject, unsigned what);
bool history_has(const struct history *history, struct bytes subject, enum past what);

/* The same for a path or any directory above it. */
bool history_has_above(const struct history *history, struct bytes path, enum past what);

/* Whether the run wrote this file, or renamed a directory above it into place. */
bool history_was_written(const struct history *history, struct bytes path);

/* Notes that `path` is a link to credentials, a copy of them, or where they were moved. */
void history_add_origin(struct history *history, struct bytes path, struct bytes origin);

/* Where `path` came from, by way of itself or of a directory above it. Absent if it is its own. */
struct bytes history_origin(const struct history *history, struct bytes path, struct arena *arena);

void history_free(struct history *history);

#endif
