/* What the readers of a policy's sections share. Each returns false after setting the error. */
#ifndef JUDGE_POLICY_READING_H
#define JUDGE_POLICY_READING_H

#include "judge/policy/model.h"

struct reading {
    struct policy *policy;
    const struct document *document;
    struct error *error;
};

/* Calls `read` on each element of a top-level list, if the document has that list. */
bool reading_take_each(struct reading *reading, const char *key,
                       bool (*read)(struct reading *reading, const json_t *object));

/* Sets a bit for each word under `key`, by its place among `names`. */
bool reading_take_words(struct reading *reading, const json_t *object, const char *key,
                        const char *const *names, unsigned *bits);

/* Refuses a pattern that no recorded path could match. */
bool reading_check_path(struct reading *reading, const json_t *object, const char *key,
                        struct bytes pattern);

#endif
