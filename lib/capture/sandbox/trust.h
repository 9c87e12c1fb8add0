/* How the programs in a sandbox come to trust the stand-in's certificate authority. */
#ifndef CAPTURE_SANDBOX_TRUST_H
#define CAPTURE_SANDBOX_TRUST_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* Where a sandbox has the certificate. */
#define TRUST_FILE "/etc/ssl/stand-in.crt"

/* Each is set to that file. Ends with NULL. */
extern const char *const trust_variables[];

/*
 * Adds the bundles of certificates under `directory` that a program may read whatever the variables
 * say: the system's, a Python's own, and certifi's. Each is a path with no link in it.
 */
void trust_find_bundles(struct arena *arena, const char *directory, struct words *bundles);

#endif
