/* What a run's manifest says. mcpsift-run(5) lists the fields. */
#ifndef CAPTURE_PLAN_MANIFEST_H
#define CAPTURE_PLAN_MANIFEST_H

#include "capture/plan/plan.h"
#include "capture/process/server.h"

/* A new array of strings. */
json_t *manifest_words(const struct words *words);

/* All that is known before the server starts. It also stores the stand-ins and the decoys. */
bool manifest_begin(struct run *run, struct plan *plan, const struct launch *launch,
                    const char *mode, struct error *error);

/* How a server that has been stopped or released ended. */
json_t *manifest_ending(const struct server_process *server);
void manifest_add_ending(struct run *run, const struct server_process *server);

/* Says what went wrong, and then how the server ended unless its `status` is 0. */
void manifest_add_problem(struct run *run, const char *problem, int status);

/* Says what the server called itself. Either may be absent. */
void manifest_add_identity(struct run *run, struct bytes name, struct bytes version);

/* Tells the user if a run that has been finished was cut short. */
void manifest_tell_cut(const struct plan *plan, const struct run *run);

/* The last lines of its standard error, with $NAME for each secret. The caller frees them. */
char *manifest_tail(const struct plan *plan, const struct server_process *server);

#endif
