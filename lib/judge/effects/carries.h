/* Which of the flows that `steps` noted matter: those of credentials, secrets and stray reads. */
#ifndef JUDGE_EFFECTS_CARRIES_H
#define JUDGE_EFFECTS_CARRIES_H

#include "judge/effects/facts.h"

/* Leaves only the sensitive sources in a step's `carries` and `flows`, and says what they are. */
enum carried_kind carries_sift(struct judge *judge, struct step *step);

#endif
