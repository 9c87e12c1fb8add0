/*
 * The run that is being read. Its things are held with their recorded text and one sighting each,
 * until the run ends and its context is final. Then they are merged into the comparison.
 */
#ifndef JUDGE_COMPARE_DRAFT_H
#define JUDGE_COMPARE_DRAFT_H

#include "base/novelty.h"
#include "judge/compare/compare.h"
#include "judge/compare/values.h"

struct draft {
    struct comparison *comparison;
    struct values *values;
    size_t run;
    struct arena arena;

    struct compared_list contract;
    struct compared_list calls;
    struct compared_list processes;
    struct compared_list effects;
    struct compared_list folds;
    struct compared_list findings;
    struct compared_list gaps;
    struct compared_list notifications;

    struct table by_key;
    struct table calls_by_number;
    struct table recent_overflow; /* the groups of the latest calls past the limit, by number */
    struct table processes_by_pid;
    struct novelty folded_targets;
    struct table counters;
    struct table expectations; /* the task's steps, by request id */
    struct table server_labels;

    /* By phase, verdict, op, and whether a secret is involved. */
    size_t effect_counts[PHASE_UNKNOWN + 1][VERDICT_UNKNOWN + 1][OP_UNKNOWN + 1][2];
    size_t folded_count;
    size_t rule_count;

    struct buffer key;
    struct buffer line;
};

/* draft.c */

void draft_begin(struct draft *draft, struct comparison *comparison, struct values *values);
void draft_free(struct draft *draft);
void draft_take(struct draft *draft, struct step *step);

struct compared_run *draft_run(const struct draft *draft);

/* A key is a row of parts, begun with the type of what it finds. */
void key_begin(struct buffer *key, enum step_type type);
void key_add_text(struct buffer *key, struct bytes text);
void key_add_number(struct buffer *key, uintptr_t number);

/* Counts one more under a key, and returns how many that makes. */
size_t key_count(struct table *counters, struct bytes key);

/* What `draft->key` finds, or NULL. */
struct compared *draft_find(const struct draft *draft);

/* Adds a thing with one empty sighting to `list`, under `draft->key`. */
struct compared *draft_add(struct draft *draft, struct compared_list *list, enum step_type type,
                           struct bytes name);

/* Makes `step` the one that stands for `item`. */
void draft_keep_step(struct draft *draft, struct compared *item, struct step *step);

/* Notes the sources that the step carries. */
void draft_keep_flows(struct compared *item, struct step *step);

/* The fold with this label, in the call or phase of `within`. */
struct compared *draft_fold(struct draft *draft, const struct compared *within, struct bytes label,
                            struct bytes at);

/* Counts one more thing past a limit. Those to review are counted apart. */
void draft_count_past_limit(struct draft *draft, const struct compared *within, const char *what,
                            struct step *step);

/* draft_calls.c */

void draft_take_task(struct draft *draft, const json_t *manifest);
void draft_take_call(struct draft *draft, struct step *step);

/* Sets the call and phase of `item` from an effect or a process. */
void draft_place(struct draft *draft, struct compared *item, struct step *step);

/* draft_effects.c */

void draft_take_effect(struct draft *draft, struct step *step);
void draft_take_process(struct draft *draft, struct step *step);

/* Folds each probe of a path that the same call went on to use. */
void draft_fold_probes(struct draft *draft);

/* Whether `item` should stand for an effect that `other` also describes. */
bool effect_outranks(const struct compared *item, const struct compared *other);

#endif
