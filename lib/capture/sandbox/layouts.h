/*
 * How systems, runtimes and packages lay out their files. Paths are absolute, with no link in
 * their directories. The caller frees the items of a list that is returned.
 */
#ifndef CAPTURE_SANDBOX_LAYOUTS_H
#define CAPTURE_SANDBOX_LAYOUTS_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* Ends with NULL. Some may be links, or missing. */
extern const char *const layout_system_directories[];

/* The parts of /etc that programs need and that hold no credentials. */
struct words layout_system_settings(struct arena *arena);

/* The parts of the installation (nvm, pyenv, a virtual environment) that `program` belongs to. */
struct words layout_runtime(struct arena *arena, const char *program, const char *home);

/* The program that a version manager's shim stands for, or `program` itself. */
const char *layout_behind_shim(struct arena *arena, const char *program);

/* The directory that holds a script with its dependencies, or NULL. It never holds the home. */
const char *layout_package(struct arena *arena, const char *script, const char *home);

/* The node_modules directories above `path`. */
struct words layout_shared_modules(struct arena *arena, const char *path);

/* Adds what a checkout has that is its developer's and not the server's. */
void layout_add_private_parts(struct arena *arena, const char *package, struct words *parts);

#endif
