/* Where and how a plan's server runs: as the caller has it, or as an audit arranged it. */
#ifndef CAPTURE_PLAN_VENUE_H
#define CAPTURE_PLAN_VENUE_H

#include "capture/plan/plan.h"
#include "capture/process/server.h"

/* Text lies in the plan's arena. What is not known is NULL. */
struct venue {
    struct words command;
    struct words environment;
    const char *bubblewrap;
    struct buffer bubblewrap_options;
    const char *strace; /* NULL if it is not traced */

    const char *directory;
    const char *project;
    const char *home;
    const char *server_directory;
    bool own_network;
    struct limits limits; /* they apply if `disk` is set */

    /* What the manifest says of it, beyond the above. */
    json_t *description;

    /* Each decoy's path and text. */
    json_t *decoy_texts;

    /* Adds sentences to `advice` on how these surroundings may have caused a failure. */
    void (*advise)(void *owner, const struct venue *venue, const char *failure, json_t *advice);
    void *owner;
};

/* The caller's own environment and files. Free the venue in any case. */
bool venue_open_here(struct venue *venue, struct plan *plan, bool traced, struct error *error);
void venue_free(struct venue *venue);

/* The value of a variable of the environment, or NULL. */
const char *venue_get(const struct venue *venue, struct bytes name);

/* Sets one. */
void venue_set(struct venue *venue, struct arena *arena, const char *name, const char *value);
void venue_set_all(struct venue *venue, struct arena *arena, json_t *variables);

/* Fills in the command, surroundings and strace of `options`, and starts it. NULL on failure. */
struct server *venue_start(struct venue *venue, struct server_options options, struct run *run,
                           struct error *error);

#endif
