/* The ordered table that gives every verdict: the built-in rows, and the user's among them. */
#ifndef JUDGE_EFFECTS_VERDICTS_H
#define JUDGE_EFFECTS_VERDICTS_H

#include "judge/effects/facts.h"

/* From the `terms`, `advice` and `verdicts` of both documents, of which `user` may be NULL. */
struct verdict_table *verdicts_read(const struct document *builtin, const struct document *user,
                                    struct error *error);
void verdicts_free(struct verdict_table *table);

/* By the first row that fits. */
struct judgement verdicts_decide(const struct verdict_table *table, struct facts *facts);

/* Sets the fields of the effect's step that say what was decided. */
void verdicts_write(const struct judgement *judgement, const struct facts *facts);

/* Adds the facts that hold, and the row as the policy has it. */
void verdicts_explain(const struct verdict_table *table, const struct judgement *judgement,
                      struct facts *facts);

/* Removes all that those two set. */
void verdicts_erase(struct step *step);

#endif
