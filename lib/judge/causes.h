/*
 * The stage that notes on each call which earlier calls led to it, in bounded memory.
 *
 * A `request` and its `call` get the same `causes`: [{call, grade, via, evidence, value}], the most
 * convincing first. `run` gets `causes_noted`, and such a block passes through a second time as it
 * is. `end` gets `causes_partial` if a limit or the window may have hidden a cause.
 */
#ifndef JUDGE_CAUSES_H
#define JUDGE_CAUSES_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

enum {
    DEFAULT_WINDOW = 10000,
};

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *causes_stage_new(const struct options *options, const struct policy *policy,
                              struct sink *next, struct error *error);

#endif
