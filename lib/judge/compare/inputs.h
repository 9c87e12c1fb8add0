/* What was changed between two sets of runs: the server, its settings, or what it was sent. */
#ifndef JUDGE_COMPARE_INPUTS_H
#define JUDGE_COMPARE_INPUTS_H

#include "judge/compare/compare.h"

/*
 * A new array with {"type": "change", "what", "left", "right"} for each input that differs. It is
 * empty unless the comparison has two sets of runs.
 */
json_t *inputs_changed(const struct comparison *comparison);

#endif
