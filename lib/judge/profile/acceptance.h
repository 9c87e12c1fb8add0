/*
 * Which effects a policy accepts by the fingerprint of their item. Items exist only in the report
 * on all the runs, so this reads that report's document.
 */
#ifndef JUDGE_PROFILE_ACCEPTANCE_H
#define JUDGE_PROFILE_ACCEPTANCE_H

#include "step/vocabulary.h"
#include "json/tree.h"

/* `target` is redacted, and written from $PROJECT, $HOME or $SERVER. */
bool acceptance_covers(const json_t *report, enum operation op, struct bytes target);

#endif
