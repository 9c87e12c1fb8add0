/*
 * Any number of runs, compared by what they mean. Steps go in, and out comes each distinct call,
 * effect and so on, with the runs that have it. Places, process ids, ephemeral ports and random
 * names are normalised. Time and memory grow in proportion to the number of runs.
 */
#ifndef JUDGE_COMPARE_COMPARE_H
#define JUDGE_COMPARE_COMPARE_H

#include "judge/compare/compared.h"

struct comparison *comparison_new(const struct comparison_options *options);
void comparison_free(struct comparison *comparison);

/* Takes a step that has passed the effects stage. It may change the step. */
void comparison_take(struct comparison *comparison, struct step *step);

/* Aligns random names across the runs. No step may follow. */
void comparison_finish(struct comparison *comparison);

#endif
