/* What the parts of the report's document share while it is built. */
#ifndef REPORT_BUILDER_H
#define REPORT_BUILDER_H

#include "judge/compare/wording.h"
#include "judge/doubts.h"
#include "report/document.h"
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
    struct table failures;

    /* The set of cancelled requests that got a reply all the same, with their id as `call`. */
    struct table late_replies;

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

/* causes.c: finishes a run's graph, and gives the document's `graph`. A new reference. */
struct graph;
json_t *builder_summarise_graph(struct graph *graph);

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

/* Each adds a sentence to the object's `details`. The second moves `builder->text` there. */
#define say_detail(object, ...) say_among(builder_details(object), __VA_ARGS__)
void builder_add_detail(struct builder *builder, json_t *object);
json_t *builder_details(json_t *object);

/* Adds the detail that names the fields of requests, if they have any. */
#define REPORT_FIELDS_OPENING "Its fields: "
void builder_add_fields(const struct builder *builder, json_t *object, const json_t *fields);

/* Adds a detail to `object` for one of the `flows` of a thing's tree, or to the tree for each. */
void builder_add_flow(struct builder *builder, json_t *object, const json_t *flow,
                      const struct compared *item);
void builder_add_flows(struct builder *builder, json_t *tree, const struct compared *item);

/* A run's manifest, or a section of it. NULL if there is none. */
json_t *builder_manifest(const struct builder *builder, size_t run, const char *section);

/* Whether a `context` step took that field from the recording. */
bool context_assumes(const json_t *context, const char *field);

/* Appends recorded text of one run to `builder->text`, normalised. */
void builder_write(struct builder *builder, size_t run, struct bytes text);

/* Adds those of the aspects from `first` on whose coverage is `extent`, if any, as a clause. */
void builder_write_aspects(struct builder *builder, enum aspect first, enum extent extent,
                           const char *ending);

/* Sets a member to a number of seconds, unless that is unknown. */
void builder_set_seconds(json_t *object, const char *key, double seconds);

#endif
