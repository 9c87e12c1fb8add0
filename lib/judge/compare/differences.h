/* A comparison as the lines of `diff --format json`, which mcpsift-diff(1) describes. */
#ifndef JUDGE_COMPARE_DIFFERENCES_H
#define JUDGE_COMPARE_DIFFERENCES_H

#include "judge/compare/compared.h"

/* How a thing compares. */
enum standing {
    STANDING_FOLDED, /* noise or an input, which is never a difference */
    STANDING_UNSEEN, /* the runs that lack it could not have shown it */
    STANDING_SAME,
    STANDING_ALIKE,    /* a call that is the same but for times and ids */
    STANDING_UNSTEADY, /* it varies within a set of runs, but not between the sets */
    STANDING_DIFFERENT,
};

struct rating {
    enum standing standing;
    bool result_differs; /* of a call */
};

/* Each takes a declaration, a call or an effect. The line is a new reference. */
struct rating differences_rate(const struct comparison *comparison, const struct compared *item);
json_t *differences_line(const struct comparison *comparison, const struct compared *item);

/* A new array of sentences on what weakens the comparison. */
json_t *differences_warnings(const struct comparison *comparison, size_t changed_inputs);

#endif
