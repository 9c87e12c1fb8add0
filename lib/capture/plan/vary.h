/* The one change between the two sets of runs of an audit. */
#ifndef CAPTURE_PLAN_VARY_H
#define CAPTURE_PLAN_VARY_H

#include "capture/plan/plan.h"

/* What the sandbox lets a server do. */
struct permissions {
    bool network;
    bool read_only;
    struct words binds;
    bool is_setup; /* which has the network, and is not trusted with the user's secrets for that */
};

/* Applies KIND:CHANGE, as mcpsift-audit(1) describes it. A change that changes nothing fails. */
bool vary_apply(const char *text, struct plan *plan, struct permissions *permissions,
                struct error *error);

#endif
