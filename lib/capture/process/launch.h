/* Where and how a server runs: as the caller has it, or as an audit arranged it. */
#ifndef CAPTURE_PROCESS_LAUNCH_H
#define CAPTURE_PROCESS_LAUNCH_H

#include "base/arena.h"
#include "capture/network/stand_in.h"
#include "capture/process/descendants.h"

/* Text lies in the plan's arena. What is not known is NULL. */
struct launch {
    struct words command;
    struct words environment;
    const char *strace; /* NULL if it is not traced */

    /* bubblewrap's path, or NULL. Its options, each ending in NUL, then set all else. */
    const char *bubblewrap;
    struct buffer bubblewrap_options;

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

void launch_free(struct launch *launch);

/* The value of a variable of the environment, or NULL. */
const char *launch_get(const struct launch *launch, struct bytes name);

void launch_set(struct launch *launch, struct arena *arena, const char *name, const char *value);
void launch_set_all(struct launch *launch, struct arena *arena, json_t *variables);

/* Gives the file on this machine for a path that the server sees, or NULL. */
struct locator {
    const char *(*locate)(void *owner, const char *path);
    void *owner;
};

/*
 * Adds the versions of the capture tools to the launch's description, and the digests of `program`,
 * which may be NULL, and of its script. With no locator, the server sees this machine's files.
 */
void launch_describe_program(struct launch *launch, struct arena *arena, const char *program,
                             const struct locator *locator);

/* Why capture does not work on this machine, and what to do about it. */

/* Each returns the program's path, or NULL with the remedy in `error`. */
const char *diagnosis_find_strace(struct arena *arena, struct error *error);
const char *diagnosis_find_bubblewrap(struct arena *arena, struct error *error);

/* The version that one of them states, or NULL. */
const char *diagnosis_version(struct arena *arena, const char *program);

/* Sets the error for a program that never started, from its standard error. Returns false. */
bool diagnosis_explain(struct bytes complaint, struct error *error);

#endif
