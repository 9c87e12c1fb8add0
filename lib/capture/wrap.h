/* Runs in which somebody else is the client. */
#ifndef CAPTURE_WRAP_H
#define CAPTURE_WRAP_H

#include <signal.h>

#include "capture/plan/plan.h"

/*
 * Gives the server our standard streams and our signals until it ends. `mask` is the one that it
 * inherits. Returns its status as wait gives it, or -1 with `error` set if it never ran.
 */
int wrap_stdio(struct plan *plan, struct launch *launch, struct run *run, const sigset_t *mask,
               struct error *error);

/* Serves as a proxy on `port` until a signal arrives or the server ends. */
bool wrap_http(struct plan *plan, struct launch *launch, struct run *run, const char *port,
               struct error *error);

#endif
