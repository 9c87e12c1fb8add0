/* The ids that group calls and audit records. They group, and are never evidence of a cause. */
#ifndef STEP_CORRELATION_H
#define STEP_CORRELATION_H

#include "step/step.h"

/*
 * Whether the step has `id` under a key such as `correlation_id` or `X-Correlation-ID`, at any
 * depth and also in JSON that is itself a string, or as the trace id of its trace context.
 */
bool correlation_holds(struct step *step, struct bytes id);

#endif
