/* What the user's policy says of one server: its `expect`, `baseline` and `contract` sections. */
#ifndef JUDGE_EFFECTS_EXPECTATIONS_H
#define JUDGE_EFFECTS_EXPECTATIONS_H

#include "judge/effects/facts.h"

/* It lasts for all the runs of a stream. */
struct expectations;

/* Findings and the steps given to expectations_pass go to `next`. */
struct expectations *expectations_new(const struct policy *policy, struct sink *next);
void expectations_free(struct expectations *expectations);

void expectations_begin(struct expectations *expectations, struct step *run);
void expectations_take_context(struct expectations *expectations, struct step *context);

/*
 * The entry that lists an effect, or NULL. Each that fits it counts as used from then on. If only
 * a request's fields or values keep one from fitting, `unlisted` names them.
 */
const struct policy_entry *expectations_find_entry(struct expectations *expectations,
                                                   const struct facts *facts,
                                                   struct bytes *unlisted);

/* Passes a step on, with a finding after it if it departs from the contract. */
void expectations_pass(struct expectations *expectations, struct step *step);

/* Reports what the contract has lost. True if some entry has not been matched so far. */
bool expectations_end(struct expectations *expectations);

/* Reports those entries, in the block that is open. */
void expectations_note_unused(struct expectations *expectations);

/* Whether the step is a finding of the kind that is made here. */
bool expectations_is_finding(struct step *step);

#endif
