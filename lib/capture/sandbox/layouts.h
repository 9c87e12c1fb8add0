/*
 * How systems, runtimes and packages lay out their files. Paths are absolute, with no link in
 * their directories. A list that is returned lies in the arena, and ends with NULL.
 */
#ifndef CAPTURE_SANDBOX_LAYOUTS_H
#define CAPTURE_SANDBOX_LAYOUTS_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* Ends with NULL. Some may be links, or missing. */
extern const char *const layout_system_directories[];

/* What a glob with braces matches in `directory`, and whether it matches anything. */
const char *const *layout_matches(struct arena *arena, const char *directory, const char *pattern);
bool layout_has(struct arena *arena, const char *directory, const char *pattern);

bool layout_holds_home(const char *directory, const char *home);

/* The parts of /etc that programs need and that hold no credentials. */
const char *const *layout_system_settings(struct arena *arena);

/*
 * Adds the settings of programs that are scripts, such as /etc/chromium.d, without which those
 * fail. A user may put a key there, so only files that are still as dpkg installed them are added.
 * `root` is "" for this machine's.
 */
void layout_add_shipped_settings(struct arena *arena, const char *root, struct words *files);

/* The parts of the installation (nvm, pyenv, a virtual environment) that `program` belongs to. */
const char *const *layout_runtime(struct arena *arena, const char *program, const char *home);

/* What the "#!" line names: a path, or a name that `env` looks for. NULL if there is none. */
const char *layout_interpreter(struct arena *arena, const char *script);

/* The program that a version manager's shim stands for, or `program` itself. */
const char *layout_behind_shim(struct arena *arena, const char *program);

/* Whether it is a node_modules or an environment of Python's: other people's code. */
bool layout_holds_dependencies(struct arena *arena, const char *directory);

/* That, or another place where no user keeps a file of their own. */
bool layout_holds_no_settings(struct arena *arena, const char *directory);

/* The node_modules directories above `path`. */
const char *const *layout_shared_modules(struct arena *arena, const char *path);

/* Adds what a checkout has that is its developer's and not the server's. */
void layout_add_private_parts(struct arena *arena, const char *package, struct words *parts);

#endif
