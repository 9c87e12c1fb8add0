/* How the arguments or the answers of one thing compare across its runs. */
#ifndef JUDGE_COMPARE_DIVERGENCE_H
#define JUDGE_COMPARE_DIVERGENCE_H

#include "judge/compare/compared.h"

enum part {
    PART_INPUT,
    PART_ANSWER,
};

struct divergence {
    /* Arrays of {"path", "left", "right"}: what differs, and what does so only incidentally. */
    json_t *paths;
    json_t *incidental;

    /* They differ between runs or, if there are two sets, between the sets. */
    bool differs;

    /* They differ within a set. Such paths are no difference between the sets. */
    bool unsteady;
};

struct divergence divergence_find(const struct comparison *comparison, const struct compared *item,
                                  enum part part);
void divergence_free(struct divergence *divergence);

/* Whether two sets of runs have a variant in common, which is a key of both tables. */
bool divergence_sets_overlap(const struct table *left, const struct table *right);

/* Whether two calls of one run got the same answer, but for what is incidental. */
bool divergence_answers_alike(const struct comparison *comparison, const struct compared *first,
                              const struct compared *second);

#endif
