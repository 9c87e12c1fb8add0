/* Which installed package a file belongs to, as npm and Python's installers recorded it. */
#ifndef CAPTURE_AUDIT_PACKAGES_H
#define CAPTURE_AUDIT_PACKAGES_H

#include "base/table.h"
#include "capture/plan/launch.h"

/* What is not known is absent. */
struct package {
    struct bytes root; /* its files are named from here */
    struct bytes name;
    struct bytes version;
    struct bytes integrity;
};

/* Set the first two. Paths are as the server sees them. */
struct packages {
    struct arena *arena;
    struct locator locator;

    struct table by_root;
    struct table by_file; /* for each site-packages that has been read */
    json_t *locks;        /* npm's, by directory */
};

/* NULL for a file that no installer put there. */
const struct package *packages_owner(struct packages *packages, struct bytes path);

/* The package whose own folder this is, with whatever its package.json says. */
const struct package *packages_at(struct packages *packages, struct bytes root);

void packages_free(struct packages *packages);

#endif
