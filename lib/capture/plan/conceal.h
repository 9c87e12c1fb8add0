/*
 * What the recorder tells the user may quote a server, and often lands in a CI log. So it goes the
 * way of a report: through a redactor that has seen the run.
 */
#ifndef CAPTURE_PLAN_CONCEAL_H
#define CAPTURE_PLAN_CONCEAL_H

#include "base/buffer.h"
#include "capture/run/run.h"
#include "judge/policy.h"
#include "mcpsift/options.h"

struct concealer;

/* Borrows its arguments. NULL with `error` set if the options' policy or key has a mistake. */
struct concealer *concealer_new(const struct options *options, struct scrubber *scrubber,
                                struct error *error);
void concealer_free(struct concealer *concealer);

/* The policy that it read. */
const struct policy *concealer_policy(const struct concealer *concealer);

/* Learns the secrets of a finished run. */
void concealer_read(struct concealer *concealer, const struct run *run);

void concealer_apply(struct concealer *concealer, struct buffer *text);

/* The same for an error's message. `concealer` may be NULL. */
void concealer_apply_to_error(struct concealer *concealer, struct error *error);

#endif
