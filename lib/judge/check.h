/*
 * The stage that applies the rules. Each finding follows the step that made it certain, and what
 * could not be checked is a gap of kind `unchecked`. It holds no step back, and remembers at most
 * `window` things of each kind.
 *
 * A block that was checked before passes through as it is, so its findings outlast redaction,
 * unless the options ask for a window or for another policy.
 */
#ifndef JUDGE_CHECK_H
#define JUDGE_CHECK_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *check_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error);

#endif
