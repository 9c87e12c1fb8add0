/* The stage that applies the rules and adds their findings. */
#ifndef JUDGE_CHECK_H
#define JUDGE_CHECK_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *check_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error);

#endif
