/* Makes a list of learned entries short enough to review. */
#ifndef JUDGE_POLICY_CONDENSE_H
#define JUDGE_POLICY_CONDENSE_H

#include "json/tree.h"

/* Sorts them and drops repeats, so that the order of events does not change the file. */
void entries_tidy(json_t *entries);

/* The same, with one pattern for many files. An entry with a note stays as it is. */
void entries_condense(json_t *entries);

#endif
