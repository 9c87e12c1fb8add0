/* Which of the flows that `steps` noted matter: those of credentials, secrets and stray reads. */
#ifndef JUDGE_EFFECTS_CARRIES_H
#define JUDGE_EFFECTS_CARRIES_H

#include "judge/effects/judge.h"

enum cargo {
    CARGO_NONE,
    CARGO_OWN,     /* a secret that the server was given, or credentials that their owner read */
    CARGO_FOREIGN, /* a file outside the project that was read without a reason */
    CARGO_TAKEN,   /* other credentials */
};

/* Leaves only the sensitive sources in a step's `carries` and `flows`, and says what they are. */
enum cargo carries_sift(struct judge *judge, struct step *step);

/* Makes the verdict on an effect fit what it carries, and notes a copy of credentials. */
void carries_judge(struct judge *judge, enum cargo cargo, const struct effect *effect,
                   struct judgement *judgement);

#endif
