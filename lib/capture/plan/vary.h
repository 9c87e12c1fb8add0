/* The one change between the two sets of runs of an audit. */
#ifndef CAPTURE_PLAN_VARY_H
#define CAPTURE_PLAN_VARY_H

#include "capture/plan/permissions.h"

/* Applies KIND:CHANGE, as mcpsift-audit(1) describes it. A change that changes nothing fails. */
bool vary_apply(const char *text, struct plan *plan, struct permissions *permissions,
                struct error *error);

/* The part of that change that concerns the task, once the plan has all of it. */
bool vary_task(const char *text, struct plan *plan, struct error *error);

#endif
