/* Arguments, answers and declarations, held once for each meaning. */
#ifndef JUDGE_COMPARE_VALUES_H
#define JUDGE_COMPARE_VALUES_H

#include "judge/compare/compared.h"
#include "judge/compare/places.h"

struct values;

/* Without `keep_payloads`, arguments are abridged and only small results are kept. */
struct values *values_new(bool keep_payloads);
void values_free(struct values *values);

/* Frees what is needed only to take more. */
void values_close(struct values *values);

/* Each returns an object that lasts as long as `values`. Equal meanings give the same object. */
const struct compared_value *values_take_input(struct values *values, const struct places *places,
                                               struct step *call);
const struct compared_value *values_take_answer(struct values *values, const struct places *places,
                                                struct step *call);
const struct compared_value *values_take_contract(struct values *values,
                                                  const struct places *places, struct step *step);

/*
 * For a call that is about to lose its result or error: if that names a place of the run, sets
 * `portable_digest`, by which it is still known to mean the same as in another place.
 */
void values_note_meaning(struct values *values, const struct places *places, struct step *call);

/* An answer that stands for any with this outcome. */
const struct compared_value *values_of_outcome(struct values *values, enum outcome outcome);

#endif
