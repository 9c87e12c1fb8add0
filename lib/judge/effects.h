/* The stage that gives each effect its class, verdict and reason. */
#ifndef JUDGE_EFFECTS_H
#define JUDGE_EFFECTS_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *effects_stage_new(const struct options *options, const struct policy *policy,
                               struct sink *next, struct error *error);

#endif
