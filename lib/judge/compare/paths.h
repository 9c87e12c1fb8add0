/* Where two JSON values differ. JSON inside a string is looked into as well. */
#ifndef JUDGE_COMPARE_PATHS_H
#define JUDGE_COMPARE_PATHS_H

#include "judge/compare/compare.h"

/*
 * Adds to the object `found` a member {"left", "right"} for each path that differs, such as
 * $.content[0].text, up to a limit. A value that one side lacks is absent, and long ones are cut
 * to the part that differs.
 */
void paths_compare(json_t *found, const char *root, json_t *left, json_t *right);

enum part {
    PART_INPUT,
    PART_ANSWER,
};

/* How the arguments or the answers of one thing compare across its runs. */
struct divergence {
    /* An array of {"path", "left", "right"}, which the caller releases. */
    json_t *paths;

    /* They differ between runs or, if there are two sets, between the sets. */
    bool differs;

    /* They differ within a set. Such paths are no difference between the sets. */
    bool unsteady;
};

struct divergence paths_diverge(const struct comparison *comparison, const struct compared *item,
                                enum part part);

/* Appends `$.path: "left" -> "right"` for one element of such an array. */
void paths_describe(struct buffer *out, const json_t *difference, const char *name_key);

#endif
