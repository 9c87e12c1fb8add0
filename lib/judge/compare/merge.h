/* Adds each finished run to the comparison, finding the counterpart of each of its things. */
#ifndef JUDGE_COMPARE_MERGE_H
#define JUDGE_COMPARE_MERGE_H

#include "judge/compare/draft.h"
#include "judge/compare/incidental.h"
#include "judge/compare/names.h"

struct comparison_state {
    struct arena arena;
    struct table by_key;
    struct hash_map calls_by_key;
    struct table owners;
    struct packer packer;
    struct values *values;
    struct names *names;
    struct incidental *incidental;
    struct draft draft;
    bool reading;

    /* While a run is merged: how often each key came, and what its calls and processes became. */
    struct hash_map occurrences;
    struct table server_names; /* by label */
    struct compared **merged_calls;
    struct compared **merged_processes;

    struct buffer key;
    struct buffer text;
};

/* merge.c */

void merge_run(struct comparison *comparison);

/* The key of an effect in a call of the comparison. */
void merge_make_effect_key(struct buffer *key, const struct compared *effect,
                           const struct compared *call);

/* Adds to the key how often it has come in this run. */
void merge_count_key(struct comparison_state *state);

/* Adds what the server is known by to the key, unless the run has only one server. */
void merge_add_server(struct comparison_state *state, struct bytes server);

/* merge_item.c */

/* What the call of a thing of the draft became, or NULL if it is in none. */
struct compared *merge_call_of(const struct comparison_state *state,
                               const struct compared *drafted);

/* A copy of a thing of the draft, with no sighting, at the end of `list`. */
struct compared *merge_adopt(struct comparison *comparison, struct compared_list *list,
                             const struct compared *drafted);

/* Gives `item` the sighting and the flows of `drafted`. */
void merge_sighting(struct comparison *comparison, struct compared *item,
                    const struct compared *drafted);

/* The gravest judgement of an effect stands for it, with the evidence of that run. */
void merge_judgement(struct comparison *comparison, struct compared *item,
                     const struct compared *other);

/* Gives `item` all that `other` has. Its sightings are then in any order, until they are ordered.
 */
void merge_absorb(struct comparison *comparison, struct compared *item, struct compared *other);
void merge_order_sightings(struct comparison *comparison, struct compared *item);

/* merge_aligned.c */

void merge_aligned_effects(struct comparison *comparison);

/* merge_calls.c */

void merge_calls(struct comparison *comparison);

#endif
