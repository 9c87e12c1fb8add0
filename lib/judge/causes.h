/* The stage that notes on each call which earlier calls led to it. */
#ifndef JUDGE_CAUSES_H
#define JUDGE_CAUSES_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *causes_stage_new(const struct options *options, const struct policy *policy,
                              struct sink *next, struct error *error);

#endif
