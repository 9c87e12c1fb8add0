/*
 * The run that is being read. Its things are held with their recorded text and one sighting each,
 * until the run ends and its context is final. Then they are merged into the comparison.
 */
#ifndef JUDGE_COMPARE_DRAFT_H
#define JUDGE_COMPARE_DRAFT_H

#include "base/hash_map.h"
#include "judge/compare/key.h"
#include "judge/compare/packing.h"
#include "judge/compare/values.h"
#include "step/step.h"

/* Each has its own allowance of effects, so that a flood of a cheaper kind cannot use it up. */
enum priority {
    PRIORITY_TRIED,
    PRIORITY_PLAIN,
    PRIORITY_SECRET_TRIED,
    PRIORITY_SECRET,
    PRIORITY_CARRIED,
    PRIORITY_COUNT,
};

/* What many calls have in common. Equal ones are one object. */
struct callee {
    enum call_kind kind;
    enum side from;
    struct bytes server;
    struct bytes tool;
    struct bytes method;
};

/* A run may have so many calls that each is held in as little as it can be made again from. */
struct drafted_call {
    const struct callee *callee;
    size_t index;
    int64_t number;
    int64_t count;
    struct bytes line;
    const struct compared_value *input;
    const struct compared_value *answer;
    const json_t *unmet;
    bool sent_request;

    /* What other things of the draft have as their `call`. It holds only the index and the flows.
     */
    struct compared *handle;
};

/* Room for a call as other things of the draft are. Zero it first, and free its step. */
struct expanded_call {
    struct compared item;
    struct sighting sighting;
    struct step step;
};

struct draft {
    struct comparison *comparison;
    struct values *values;
    struct packer *packer;
    struct compared_run *run; /* NULL between runs */
    size_t number;            /* its place among the runs */
    struct arena arena;

    struct {
        struct drafted_call **items;
        size_t count;
        size_t capacity;
    } calls;
    struct compared_list contract;
    struct compared_list processes;
    struct compared_list effects;
    struct compared_list folds;
    struct compared_list findings;
    struct compared_list gaps;
    struct compared_list notifications;

    struct table by_key;
    struct hash_map calls_by_number;
    struct table recent_overflow; /* the groups of the latest calls past the limit, by number */
    struct process_table family;
    struct hash_map counted; /* what the folds have counted */
    struct table counters;
    struct table expectations;  /* the task's steps, by merged server and request id */
    struct table server_labels; /* each with its declaration, if it has one */
    struct table merged_servers;

    size_t effect_counts[PHASE_UNKNOWN + 1][VERDICT_UNKNOWN + 1][OP_UNKNOWN + 1][PRIORITY_COUNT];
    size_t shown_count;
    size_t folded_count;
    size_t rule_count;

    struct buffer key;
    struct buffer line;
};

/* Begins the comparison's last run. */
void draft_begin(struct draft *draft, struct comparison *comparison, struct values *values,
                 struct packer *packer);
void draft_take(struct draft *draft, struct step *step);
void draft_free(struct draft *draft);

/* The label of a server that was recorded apart and merged. Empty for any other. */
struct bytes draft_merged_server(const struct draft *draft, struct bytes label);

void draft_expand_call(const struct draft *draft, const struct drafted_call *call,
                       struct expanded_call *expanded);

/* Folds each probe of a path that the same call went on to use. */
void draft_fold_probes(struct draft *draft);

/* Whether `item` should stand for an effect that `other` also describes. */
bool effect_outranks(const struct compared *item, const struct compared *other);

/* The rest is what draft.c, draft_calls.c and draft_effects.c share. */

/* What `draft->key` finds, or NULL. */
struct compared *draft_find(const struct draft *draft);

/* Adds a thing with one empty sighting to `list`, under `draft->key`. */
struct compared *draft_add(struct draft *draft, struct compared_list *list, enum step_type type,
                           struct bytes name);

/* Drops the step's payloads, notes its time for the run, and returns it packed. */
struct bytes draft_pack_step(struct draft *draft, struct step *step, enum phase phase);

/* Sets where and when from the step. */
void draft_read_sighting(const struct draft *draft, struct sighting *sighting,
                         const struct step *step);

/* Makes `step` the one that stands for `item`. */
void draft_keep_step(struct draft *draft, struct compared *item, struct step *step);

/* Notes the sources that the step carries. */
void draft_keep_flows(struct draft *draft, struct compared *item, struct step *step);

/* A step's `count`, or 1 if that makes no sense. */
static inline int64_t draft_count_of(int64_t count)
{
    return count > 0 && count <= INT32_MAX ? count : 1;
}

/*
 * Counts one more thing past a limit, in the call or phase of `within`, and apart if that is to be
 * reviewed. Things of one `identity` count once, unless it is absent.
 */
void draft_count_past_limit(struct draft *draft, const struct compared *within, const char *what,
                            struct bytes identity, struct step *step);

/* The handle of a call that is kept by itself, or NULL. */
const struct compared *draft_call_numbered(struct draft *draft, int64_t number);

/* Sets the server, call and phase of `item` from an effect or a process. */
void draft_place(struct draft *draft, struct compared *item, struct step *step);

void draft_take_task(struct draft *draft, struct bytes server, const json_t *manifest);
void draft_take_call(struct draft *draft, struct step *step);
void draft_take_effect(struct draft *draft, struct step *step);

#endif
