/* What was changed between two sets of runs: the server, its settings, or what it was sent. */
#ifndef JUDGE_COMPARE_INPUTS_H
#define JUDGE_COMPARE_INPUTS_H

#include "judge/compare/compared.h"

/* `change` is {"type": "change", "what", "left", "right"}, and is only lent. */
typedef void input_visitor(void *context, const json_t *change);

/*
 * Shows each input that differs to `visit`, which may be NULL, and returns how many there are.
 * There is none unless the comparison has two sets of runs.
 */
size_t inputs_visit(const struct comparison *comparison, input_visitor *visit, void *context);

#endif
