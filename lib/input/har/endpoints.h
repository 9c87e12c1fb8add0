/*
 * Names for the servers and sessions behind URLs. A path, a query or a session id may be a
 * credential, so no name holds one. A zeroed struct is ready.
 */
#ifndef INPUT_HAR_ENDPOINTS_H
#define INPUT_HAR_ENDPOINTS_H

#include "base/arena.h"
#include "base/digest.h"
#include "base/table.h"
#include "base/url.h"

struct endpoints {
    struct table labels; /* by the digest of host and path */
    struct table hosts;  /* how many endpoints each has */
    struct arena arena;
};

/* The host, and for its further paths HOST#2 and so on. Absent if there is no host. */
struct bytes endpoints_label(struct endpoints *endpoints, struct url url);

/* What tells one client's messages from another's: a session header, or an id in the query. */
struct digest endpoints_connection(struct url url, struct bytes session);

void endpoints_free(struct endpoints *endpoints);

#endif
