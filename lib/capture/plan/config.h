/* A server's entry in a client's configuration file. */
#ifndef CAPTURE_PLAN_CONFIG_H
#define CAPTURE_PLAN_CONFIG_H

#include "capture/plan/plan.h"

/* Sets the plan's command or URL, headers and project, and the variables that it lacks. */
bool config_apply(struct plan *plan, struct error *error);

#endif
