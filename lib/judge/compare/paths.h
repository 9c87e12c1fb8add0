/* Where two JSON values differ. JSON inside a string is looked into as well. */
#ifndef JUDGE_COMPARE_PATHS_H
#define JUDGE_COMPARE_PATHS_H

#include "json/tree.h"

struct path_difference {
    uint64_t place;   /* a hash of the whole path */
    struct bytes key; /* the last key on it */

    /* NULL on a side that lacks it. */
    const json_t *left;
    const json_t *right;
};

/* Returns the object in which to note the difference, or NULL. */
typedef json_t *path_sorter(void *context, const struct path_difference *difference);

/*
 * Shows every difference to `sort`. It is noted as a member {"left", "right"} under a path such as
 * $.content[0].text, up to a limit for each object. Long values are cut to the part that differs.
 * If `sort` is NULL, they are all noted in `context`.
 */
void paths_walk(const char *root, json_t *left, json_t *right, path_sorter *sort, void *context);

/* Appends `NAME: "left" -> "right"` for such a member, to which `name_key` has been added. */
void paths_describe(struct buffer *out, const json_t *difference, const char *name_key);

#endif
