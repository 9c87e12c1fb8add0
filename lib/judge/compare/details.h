/*
 * How an effect was done, where the same op on the same target can be done in several ways: the
 * mode of a new file, appending, why a change failed, the arguments of a program, or what a request
 * holds. A sighting has its details as lines of text.
 */
#ifndef JUDGE_COMPARE_DETAILS_H
#define JUDGE_COMPARE_DETAILS_H

#include "judge/compare/divergence.h"
#include "judge/compare/places.h"
#include "step/step.h"

/* Appends those of one step. */
void details_write(struct buffer *out, const struct places *places, const struct compared *effect,
                   const struct effect *recorded);

/* Returns the lines of both, each once. The text is `known` or lies in `arena`. */
struct bytes details_join(struct arena *arena, struct bytes known, struct bytes more);

/* Nothing is ever incidental in the result. */
struct divergence details_compare(const struct comparison *comparison,
                                  const struct compared *effect);

#endif
