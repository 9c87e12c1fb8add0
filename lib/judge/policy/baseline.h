/* The entries of a learned policy, from the effects of compared runs. */
#ifndef JUDGE_POLICY_BASELINE_H
#define JUDGE_POLICY_BASELINE_H

#include "judge/compare/compare.h"
#include "judge/policy.h"
#include "mcpsift/policy.h"

/* The field that marks a target which looked like a placeholder before it was redacted. */
#define LEARN_BRACKETS "own_brackets"

/*
 * Sets `baseline` in `root`, which has its `contract` already, and adds to its `expect` if the
 * options say so. The comparison is of redacted steps, which were judged by `old`.
 */
void baseline_learn(json_t *root, const struct comparison *comparison, const struct policy *old,
                    const struct learn_options *options);

/* A new string: the pattern that matches only `text`, with "*" for each placeholder. */
json_t *learn_pattern(struct bytes text);

#endif
