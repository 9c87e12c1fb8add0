/*
 * Comparing what a server declares by what it means. The order of keys never counts, nor does the
 * order of the schema arrays that are sets: required, enum, type, allOf, anyOf, oneOf and the like.
 */
#ifndef JUDGE_CONTRACT_H
#define JUDGE_CONTRACT_H

#include "step/step.h"

/*
 * The fields that are the contract in a step of this type, ending with NULL. They leave out the
 * name that it is listed under. Empty for all but `server`, `tool`, `prompt` and `resource`.
 */
const char *const *contract_fields(enum step_type type);

/* What a person calls the item. */
struct bytes contract_name(struct step *step);

/* One of those fields with its sets in order, a new reference. NULL if the step lacks it. */
json_t *contract_field(const struct step *step, const char *name);

/* All of them, as an object. A new reference. */
json_t *contract_declared(const struct step *step);

/*
 * The prose in such an object, by where it stands: "description", or "options.depth" for that of a
 * parameter. A new reference.
 */
json_t *contract_texts(const json_t *declared);

/* Equal digests mean an equal contract. */
struct digest contract_digest(const struct step *step);

#endif
