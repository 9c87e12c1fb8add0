/* The entries of a learned policy, from the effects of compared runs. */
#ifndef JUDGE_POLICY_DRAFT_H
#define JUDGE_POLICY_DRAFT_H

#include "judge/compare/compare.h"
#include "judge/policy/model.h"
#include "mcpsift/policy.h"

/*
 * Sets `baseline` in `root`, and adds to its `expect` if the options say so. `names` is what
 * conceal_names gave for the comparison's effects.
 */
void draft_entries(json_t *root, const struct comparison *comparison, const json_t *names,
                   const struct policy *old, const struct learn_options *options);

#endif
