/*
 * What of this machine a sandbox shows, beyond the system's own directories, so that a command can
 * run: the program, its runtime and its package, read-only and where they are. Every path is
 * absolute, and lies in the arena.
 */
#ifndef CAPTURE_SANDBOX_EXPOSURE_H
#define CAPTURE_SANDBOX_EXPOSURE_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* Set the first three, and zero the rest. */
struct exposure {
    struct arena *arena;
    const char *home; /* the user's real one */
    const char *project;

    struct words shown;
    struct words hidden; /* files and directories inside those */
    struct words links;  /* each link's path, then its text */
    struct words search; /* directories for PATH */
    const char *server_directory;
};

/* Whether the sandbox shows that path in any case. */
bool exposure_is_system(const char *path);

/* Whether it will be there: as part of the system or the project, or by being shown. */
bool exposure_covers(const struct exposure *exposure, const char *path);

/* Shows a program and what it needs. Returns the path to run it by, or NULL if there is none. */
const char *exposure_add_program(struct exposure *exposure, const char *name);

/* Shows the script that a word of the command names, with its package. Other words do nothing. */
void exposure_add_argument(struct exposure *exposure, const char *word);

/* Shows just that file or directory. False if it does not exist. */
bool exposure_add_path(struct exposure *exposure, const char *path);

/* Makes `copy` show the same, with lists of its own. */
void exposure_copy(struct exposure *copy, const struct exposure *exposure);

void exposure_free(struct exposure *exposure);

#endif
