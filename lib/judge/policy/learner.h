/* Turns judged steps into a policy: the contract that was declared, and the effects seen. */
#ifndef JUDGE_POLICY_LEARNER_H
#define JUDGE_POLICY_LEARNER_H

#include "judge/policy/conceal.h"
#include "mcpsift/policy.h"
#include "mcpsift/sink.h"

struct learner;

/* Borrows its arguments. `old` is the policy by which the steps were judged. */
struct learner *learner_new(const struct policy *old, const struct learn_options *options,
                            redactor_maker *make_redactor, struct error *error);
void learner_free(struct learner *learner);

/* Closing it does not free the learner. */
struct sink *learner_sink(struct learner *learner);

/* Appends the policy. False if the steps showed nothing to learn from. */
bool learner_write(struct learner *learner, struct buffer *out);

#endif
