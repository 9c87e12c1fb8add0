/*
 * Nine in ten steps of a trace are effects that a report only counts. This stage spares the later
 * ones that work: of a series with one label, phase and call, it passes on only the first, whose
 * `folded_targets` are the hashes of all their targets. Those mean nothing outside this process.
 */
#ifndef JUDGE_COMPARE_TALLY_H
#define JUDGE_COMPARE_TALLY_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Returns `next` itself if the user has rules, since those may ask about any effect. */
struct sink *tally_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error);

/* The hash by which a target is counted. */
uint64_t tally_hash(struct bytes target);

/* Takes the next hash from the JSON of `folded_targets`. False at its end. */
bool tally_take_hash(struct bytes *rest, uint64_t *hash);

#endif
