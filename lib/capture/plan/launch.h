/* Where and how a plan's server runs: as the caller has it, or as an audit arranged it. */
#ifndef CAPTURE_PLAN_LAUNCH_H
#define CAPTURE_PLAN_LAUNCH_H

#include "capture/plan/plan.h"
#include "capture/process/server.h"

/* Text lies in the plan's arena. What is not known is NULL. */
struct launch {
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

    /* If its `network` is set; and the files that hold its certificate. */
    struct stand_in_options stand_in;
    struct words trusted_files;

    /* What the manifest says of it, beyond the above. */
    json_t *description;

    /* Each decoy's path and text. */
    json_t *decoy_texts;

    /* Adds sentences to `advice` on how these surroundings may have caused a failure. */
    void (*advise)(void *owner, const struct launch *launch, const char *failure, json_t *advice);
    void *owner;
};

/* The caller's own environment and files. Free the launch in any case. */
bool launch_open_here(struct launch *launch, struct plan *plan, bool traced, struct error *error);
void launch_free(struct launch *launch);

/* The value of a variable of the environment, or NULL. */
const char *launch_get(const struct launch *launch, struct bytes name);

/* Sets one. */
void launch_set(struct launch *launch, struct arena *arena, const char *name, const char *value);
void launch_set_all(struct launch *launch, struct arena *arena, json_t *variables);

/*
 * Adds the versions of the capture tools to the launch's description, and the digests of `program`,
 * which may be NULL, and of its script. `locate` gives the file on this machine for a path that the
 * server sees, or NULL; without it the two are the same.
 */
struct locator {
    const char *(*locate)(void *owner, const char *path);
    void *owner;
};

void launch_describe_program(struct launch *launch, struct arena *arena, const char *program,
                             const struct locator *locator);

/* Fills in the command, surroundings and strace of `options`, and starts it. NULL on failure. */
struct server_process *launch_start(struct launch *launch, struct server_options options,
                                    struct run *run, struct error *error);

#endif
