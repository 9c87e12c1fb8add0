/* What `policy learn` and `policy export` both ask of the runs that they work from. */
#ifndef JUDGE_POLICY_SOURCE_H
#define JUDGE_POLICY_SOURCE_H

#include "mcpsift/policy.h"
#include "step/step.h"

/* Sets `error` if the steps after this `run` step are not all there, or not as recorded. */
void refuse_changed_steps(struct step *run, const char *verb, struct error *error);

/* A bit for each aspect of which the run that ends here could have shown something. */
unsigned aspects_shown(struct step *end);

void warnings_tell(const struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
