/*
 * Tells the assembler which files to follow, from the built-in policy, and which text holds a
 * secret. A user's policy has no say, since steps must be the same whatever they are later judged
 * by.
 */
#ifndef PIPELINE_SORTER_H
#define PIPELINE_SORTER_H

#include "assemble/assemble.h"
#include "judge/policy.h"

/*
 * For one thread. It borrows `policy` if that is the built-in one alone, and otherwise loads its
 * own when it is first asked. `policy` may be NULL.
 */
struct file_sorter *sorter_new(const struct policy *policy);
void sorter_free(struct file_sorter *sorter);

#endif
