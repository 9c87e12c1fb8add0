/* The facts about what an HTTP request sends, and to whom. */
#ifndef JUDGE_EFFECTS_SENT_H
#define JUDGE_EFFECTS_SENT_H

#include "judge/effects/facts.h"

extern const struct fact sent_facts[];

/* By its host or its path, whatever the policy allows. What a call asked for is none. */
bool sent_is_telemetry(const struct facts *facts);

/* Notes that the request's keys belong where it went. */
void sent_learn_keys(const struct facts *facts);

#endif
