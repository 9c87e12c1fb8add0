/* Adds each finished run to the comparison, finding the counterpart of each of its things. */
#ifndef JUDGE_COMPARE_MERGE_H
#define JUDGE_COMPARE_MERGE_H

#include "judge/compare/draft.h"

struct merger {
    struct comparison *comparison;
    struct draft draft; /* of the run that is being read */
    bool is_last_run;

    /* What the comparison's things point to. */
    struct arena arena;
    struct packer packer;
    struct values *values;

    /* How they are found again. */
    struct table by_key;
    struct hash_map calls_by_key;
    struct table owners;

    /* While a run is merged: how often each key came, and what its calls and processes became. */
    struct hash_map occurrences;
    struct table server_names; /* by label */
    struct compared **merged_calls;
    struct compared **merged_processes;

    struct buffer key;
    struct buffer text;
};

/* Empties the draft into the comparison. */
void merge_run(struct merger *merger);

/* After the last run: effects whose random names were aligned become one. */
void merge_aligned_effects(struct merger *merger);

/* The rest is what merge.c and merge_calls.c share. */

void merge_calls(struct merger *merger);

/* Each adds to `key`: how often that has come in this run, and what the server is known by. */
void merge_count_key(struct merger *merger);
void merge_add_server(struct merger *merger, struct bytes server);

/* A copy of a thing of the draft, with no sighting, at the end of `list`. */
struct compared *merge_adopt(struct merger *merger, struct compared_list *list,
                             const struct compared *drafted);

/* Gives `item` the sighting and the flows of `drafted`. */
void merge_sighting(struct merger *merger, struct compared *item, const struct compared *drafted);

#endif
