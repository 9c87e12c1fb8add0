/*
 * Which files are a server's own. A manifest near a script is no evidence, since people drop
 * scripts into their repositories and their downloads. A manifest that names the script is, and so
 * is an import. Paths are as in layouts.h.
 */
#ifndef CAPTURE_SANDBOX_PACKAGE_H
#define CAPTURE_SANDBOX_PACKAGE_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* The outermost node_modules that holds `script`, and the package in which it lies. Else NULL. */
const char *package_modules_around(struct arena *arena, const char *script);
const char *package_installed_around(struct arena *arena, const char *script);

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
