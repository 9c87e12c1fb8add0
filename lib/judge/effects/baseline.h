/* What the user's policy says of one server: its `expect`, `baseline` and `contract` sections. */
#ifndef JUDGE_EFFECTS_BASELINE_H
#define JUDGE_EFFECTS_BASELINE_H

#include "judge/effects/judge.h"

/* It lasts for all the runs of a stream. */
struct baseline;

/* Findings and the steps given to baseline_pass go to `next`. */
struct baseline *baseline_new(const struct policy *policy, struct sink *next);
void baseline_free(struct baseline *baseline);

void baseline_begin(struct baseline *baseline, struct step *run);
void baseline_take_context(struct baseline *baseline, struct step *context);

/* Gives the policy the last word on an effect, and writes the judgement into its step. */
void baseline_judge(struct baseline *baseline, struct judge *judge, const struct effect *effect,
                    struct judgement *judgement);

/* Passes a step on, with a finding after it if it departs from the contract. */
void baseline_pass(struct baseline *baseline, struct step *step);

/* Reports what the contract has lost. True if some entry has not been matched so far. */
bool baseline_end(struct baseline *baseline);

/* Reports those entries, in the block that is open. */
void baseline_note_unused(struct baseline *baseline);

/* Whether the step is a finding of the kind that is made here. */
bool baseline_is_finding(struct step *step);

/* Whether a baseline has to list an effect that is not for review. */
bool baseline_covers(enum operation op, bool folded, bool bookkeeping);

#endif
