/* What a run's manifest says. mcpsift-run(5) lists the fields. */
#ifndef CAPTURE_PLAN_MANIFEST_H
#define CAPTURE_PLAN_MANIFEST_H

#include "capture/plan/venue.h"

/* A new array of strings. */
json_t *manifest_words(const struct words *words);

/*
 * Adds the versions of the capture tools to the venue's description, and the digests of `program`,
 * which may be NULL, and of its script. `locate` gives the file on this machine for a path that the
 * server sees, or NULL; without it the two are the same.
 */
struct locator {
    const char *(*locate)(void *owner, const char *path);
    void *owner;
};

void manifest_describe_program(struct venue *venue, struct arena *arena, const char *program,
                               const struct locator *locator);

/* All that is known before the server starts. It also stores the stand-ins and the decoys. */
bool manifest_begin(struct run *run, struct plan *plan, const struct venue *venue, const char *mode,
                    struct error *error);

/* How a server that has been stopped or released ended. */
void manifest_add_ending(struct run *run, const struct server *server);

/* The same for one that a client of its own used, with its last words if it failed. */
void manifest_add_wrapped_ending(struct run *run, const struct plan *plan,
                                 const struct server *server);

/* Tells the user if a run that has been finished was cut short. */
void manifest_tell_cut(const struct plan *plan, const struct run *run);

/* The last lines of its standard error, with $NAME for each secret. The caller frees them. */
char *manifest_tail(const struct plan *plan, const struct server *server);

#endif
