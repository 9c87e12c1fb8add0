/* What the parts of the report's document share while it is built. */
#ifndef REPORT_BUILDER_H
#define REPORT_BUILDER_H

#include "judge/compare/wording.h"
#include "judge/doubts.h"
#include "step/brief.h"

struct call_place {
    int64_t run;
    int64_t call;
};

struct builder {
    const struct comparison *comparison;
    bool list_folded;
    json_t *report;
    const json_t *doubts;

    /* With `list_folded`: a struct call_place -> all that the call said when it failed. */
    const struct table *failures;

    /* The set of cancelled requests that got a reply all the same, with their id as `call`. */
    const struct table *late_replies;

    /* The lowest of any run. */
    struct coverage coverage;
    struct bytes directory;

    /* The objects of calls, of phases and of effects that are shown, by index. Borrowed. */
    json_t **calls;
    json_t *phases[PHASE_UNKNOWN + 1];
    json_t **effects;

    /* For each run, the set of FILE:LINE that the report shows. */
    struct table *shown;

    /* The objects of folds, by their list and label. Borrowed. */
    struct table folds;

    struct buffer text;
};

/* The parts that depend on each other, in sections/ and review/, in the order in which they run. */
void builder_add_scope(struct builder *builder);
void builder_add_calls(struct builder *builder);
void builder_add_activity(struct builder *builder);
void builder_add_review(struct builder *builder);
void builder_add_capture(struct builder *builder);
void builder_add_result(struct builder *builder);

/* facts.c: adds to the scope what the manifest and the context say. */
void builder_add_facts(struct builder *builder, json_t *scope);

/* activity.c: the "processes", "effects" or "folded" of the call or phase in which a thing lies. */
json_t *builder_list_for(struct builder *builder, const struct compared *item, const char *key);

/* folds.c */
void builder_add_folds(struct builder *builder);

/* Lists an effect under the fold with this label, and with `counts` also adds it to the count. */
void builder_fold_effect(struct builder *builder, const struct compared *effect, struct bytes label,
                         bool counts);

/* Gives each fold of a call or phase its `text`, and appends them all in words. */
void builder_write_folds(struct builder *builder, const json_t *holder);

/* processes.c */
void builder_add_processes(struct builder *builder);

/* Whether in some run it ended, and neither with status 0 nor because the recorder stopped it. */
bool builder_ended_badly(const struct builder *builder, const struct compared *process);

/* Appends how it ended, with the number of runs for each way if there are several. */
void builder_write_endings(struct builder *builder, const struct compared *process);

/* builder.c */

/* The thing's step with its `sightings`, whose lines count as shown. A new reference. */
json_t *builder_claim(struct builder *builder, const struct compared *item, char letter,
                      size_t number);

/* Moves `builder->text` to the end of the object's `details`. */
void builder_add_detail(struct builder *builder, json_t *object);

/* Adds a detail to `object` for one of the `flows` of a thing's tree, or to the tree for each. */
void builder_add_flow(struct builder *builder, json_t *object, const json_t *flow,
                      const struct compared *item);
void builder_add_flows(struct builder *builder, json_t *tree, const struct compared *item);

/* Adds a text that is not empty, or each of an array, to an object that serves as a set. */
void builder_add_to_set(json_t *set, struct bytes text);
void builder_add_all_to_set(json_t *set, const json_t *strings);

/* The keys of an object that serves as a set, as an array. Takes over the set. */
json_t *builder_list_set(json_t *set);

/* A run's manifest, or a section of it. NULL if there is none. */
json_t *builder_manifest(const struct builder *builder, size_t run, const char *section);

/* Whether a `context` step took that field from the recording. */
bool context_assumes(const json_t *context, const char *field);

/* Appends recorded text of one run to `builder->text`, normalised. */
void builder_write(struct builder *builder, size_t run, struct bytes text);

/* Appends FILE:LINE, or a run's name, without the directory that all recordings share. */
void builder_write_place(struct builder *builder, struct bytes at);

/* Whether any kind of effect could have been seen. */
bool builder_sees_effects(const struct builder *builder);

/* Appends the aspects from `first` on whose coverage is `extent`, and returns how many. */
size_t builder_write_aspects(struct builder *builder, enum aspect first, enum extent extent);

#endif
