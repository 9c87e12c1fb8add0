/* How the `code` of two manifests differs. */
#ifndef JUDGE_COMPARE_CODE_H
#define JUDGE_COMPARE_CODE_H

#include <jansson.h>

/*
 * A new object with `files` and `dependencies`, each a list of phrases, or NULL if the code is not
 * known to differ. What only one side loaded does not show that, since a task decides what is
 * loaded.
 */
json_t *code_changes(const json_t *left, const json_t *right);

#endif
