/* What an effect teaches the judge about those that follow. Nothing here gives a verdict. */
#ifndef JUDGE_EFFECTS_LEARNING_H
#define JUDGE_EFFECTS_LEARNING_H

#include "judge/effects/facts.h"

/*
 * Before a file is surveyed. A runtime shows where its code is by the way it looks for it. Each
 * sign is something that the runtime does by itself, so that a directory's name alone never makes
 * it part of the runtime. True if it has shown where the home is.
 */
bool learn_installation(const struct facts *facts);

/* From a `server` or `tool` step. */
void learn_declaration(struct judge *judge, struct step *step);

/* After the table has spoken: of an effect, and of the old name of a rename or link. */
void learn_effect(const struct facts *facts, const struct judgement *judgement);
void learn_source(const struct facts *source, const struct judgement *judgement);

#endif
