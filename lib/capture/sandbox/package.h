/*
 * Which files are a server's own. A manifest near a script is no evidence, since people drop
 * scripts into their repositories and their downloads. A manifest that names the script is, and so
 * is an import. Paths are as in layouts.h.
 */
#ifndef CAPTURE_SANDBOX_PACKAGE_H
#define CAPTURE_SANDBOX_PACKAGE_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* The outermost node_modules that holds `script`, or NULL. */
const char *package_modules_around(struct arena *arena, const char *script);

/* The front of the path that is the folder of a package in some node_modules, or absent. */
struct bytes package_installed_around(const char *path);

/* Takes apart the name of a NAME-VERSION.dist-info. False for any other. */
bool package_read_label(struct bytes folder, struct bytes *name, struct bytes *version);

/* As Python compares the names of packages. */
bool package_is_same_name(struct bytes left, struct bytes right);

/* The nearest of the three directories above `script` that has a manifest, or NULL. */
const char *package_near(struct arena *arena, const char *script, const char *home);

/* Whether a manifest in `directory` gives `script` as its program, or as a part of its code. */
bool package_names(struct arena *arena, const char *directory, const char *script);

/* The code within `boundary` that a script imports, directly or not. Some are directories. */
struct words package_imports(struct arena *arena, const char *script, const char *boundary);

/* The module that a Python package's command starts, or NULL for any other script. */
const char *package_entry_module(struct arena *arena, const char *script);

/* The directories of source that were installed, as editable, into `site_packages`. */
struct words package_editable_sources(struct arena *arena, const char *site_packages);

#endif
