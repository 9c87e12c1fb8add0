/* A comparison as the lines of `diff --format json`, which mcpsift-diff(1) describes. */
#ifndef JUDGE_COMPARE_DIFFERENCES_H
#define JUDGE_COMPARE_DIFFERENCES_H

#include "judge/compare/compare.h"

/* How a thing compares. */
enum standing {
    STANDING_FOLDED, /* noise or an input, which is never a difference */
    STANDING_SAME,
    STANDING_ALIKE,    /* a call that is the same but for times and ids */
    STANDING_UNSTEADY, /* it varies within a set of runs, but not between the sets */
    STANDING_DIFFERENT,
};

enum standing differences_judge_effect(const struct comparison *comparison,
                                       const struct compared *effect);

/*
 * The line for a declaration, call or effect, a new reference. It is NULL if `standing`, which is
 * set, comes out below `least`.
 */
json_t *differences_line(const struct comparison *comparison, const struct compared *item,
                         enum standing least, enum standing *standing);

/* A new array of sentences on what weakens the comparison. */
json_t *differences_warnings(const struct comparison *comparison, size_t changed_inputs);

#endif
