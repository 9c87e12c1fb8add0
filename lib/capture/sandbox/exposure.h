/*
 * What of this machine a sandbox shows, beyond the system's own directories, so that a command can
 * run: the program, its runtime and its own code, where they are. Every path is absolute, and lies
 * in the arena.
 */
#ifndef CAPTURE_SANDBOX_EXPOSURE_H
#define CAPTURE_SANDBOX_EXPOSURE_H

#include "base/arena.h"
#include "judge/effects/context.h"
#include "mcpsift/options.h"

/* Set the first five, and zero the rest. */
struct exposure {
    struct arena *arena;
    const char *home; /* the user's real one */
    const char *project;
    struct context *context;
    const struct words *bound; /* what the user named with --bind */

    struct words shown;
    struct words mixed;  /* those of them that may have the user's secrets in them */
    struct words hidden; /* files and directories inside those */
    struct words links;  /* each link's path, then its text */
    struct words search; /* directories for PATH */
    const char *server_directory;

    /* Where it may write: a copy of its own folder, or an empty one around a lone script. */
    const char *own_folder;
    const char *scratch_folder;
};

/* Whether the sandbox shows that path in any case. */
bool exposure_is_system(const char *path);

/* Whether it will be there: as part of the system or the project, or by being shown. */
bool exposure_covers(const struct exposure *exposure, const char *path);

/* Shows a program and what it needs. Returns the path to run it by, or NULL if there is none. */
const char *exposure_add_program(struct exposure *exposure, const char *name);

/* Shows the script that a word of the command names, with its package. Other words do nothing. */
void exposure_add_argument(struct exposure *exposure, const char *word);

/* Shows a module that `python`, as exposure_add_program gave it, has installed. May be NULL. */
void exposure_add_module(struct exposure *exposure, const char *python, const char *module);

/* Shows a directory that the user gave as the server's, and the environment of Python in it. */
void exposure_add_folder(struct exposure *exposure, const char *directory);

/* Shows just that file or directory. False if it does not exist. */
bool exposure_add_path(struct exposure *exposure, const char *path);

/* Makes `copy` show the same, with lists of its own. */
void exposure_copy(struct exposure *copy, const struct exposure *exposure);

void exposure_free(struct exposure *exposure);

#endif
