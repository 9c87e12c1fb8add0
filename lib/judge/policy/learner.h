/*
 * Turns judged steps into a policy: the contract that was declared, and the effects seen. A policy
 * is made to be committed, so all its text comes from redacted steps. Its digests are of what was
 * recorded, so the learner has a sink on each side of the redactor.
 */
#ifndef JUDGE_POLICY_LEARNER_H
#define JUDGE_POLICY_LEARNER_H

#include "judge/policy.h"
#include "mcpsift/policy.h"
#include "mcpsift/sink.h"

struct learner;

/* Borrows its arguments. `old` is the policy by which the steps were judged. */
struct learner *learner_new(const struct policy *old, const struct learn_options *options,
                            struct error *error);
void learner_free(struct learner *learner);

/* Closing them does not free the learner. */
struct sink *learner_before_redaction(struct learner *learner, struct sink *redactor);
struct sink *learner_after_redaction(struct learner *learner);

/* The policy, a new reference. NULL, after a warning, if the runs are not fit to learn from. */
json_t *learner_finish(struct learner *learner);

/* The first section in which a person wrote something in `other` that `learned` lacks, or NULL. */
const char *learned_policy_lacks(const json_t *learned, const struct policy *other);

void learned_policy_write(struct buffer *out, json_t *root);

#endif
