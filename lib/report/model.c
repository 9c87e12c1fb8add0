#include "report/model.h"

#include "base/memory.h"
#include "judge/compare/compare.h"
#include "judge/graph/graph.h"
#include "report/sections.h"
#include "step/step.h"

enum {
    DOCUMENT_VERSION = 1,
    CALL_LIMIT = 500,
    EFFECT_LIMIT = 1000,
    FOLDED_LIMIT = 5000,
    GRAPH_LIMIT = 50000,
    LATE_REPLY_LIMIT = 10000,
    FAILURES_SIZE_LIMIT = 4 << 20,
};

struct model {
    struct sink sink;
    struct comparison *comparison;
    struct builder builder;
    json_t **document;
    struct doubts *doubts;

    size_t failures_size;

    /* Of the first run, until that ends. */
    struct graph *graph;
    size_t graph_size;
    json_t *graph_summary;
};

static void finish_graph(struct model *model)
{
    if (!model->graph)
        return;

    model->graph_summary = builder_summarise_graph(model->graph);
    if (model->graph_size > GRAPH_LIMIT)
        json_array_append_new(json_object_get(model->graph_summary, "sentences"),
                              json_sprintf("This covers the first %d calls, processes and effects. "
                                           "mcpsift graph covers them all.",
                                           GRAPH_LIMIT));

    graph_free(model->graph);
    model->graph = NULL;
}

static void feed_graph(struct model *model, struct step *step)
{
    bool takes_room = step->type == STEP_CALL || step->type == STEP_PROCESS ||
                      (step->type == STEP_EFFECT && !step_effect(step)->fold.data);

    model->graph_size += takes_room;
    if (model->graph_size <= GRAPH_LIMIT || step->type == STEP_END)
        graph_take(model->graph, step);
}

static void keep_failure(struct model *model, struct step *call)
{
    struct call_place place = {(int64_t)model->comparison->runs.count - 1, step_head(call)->call};
    struct buffer text = {0};

    if (!outcome_is_failure(step_call(call)->outcome) ||
        model->failures_size > FAILURES_SIZE_LIMIT ||
        table_find(&model->builder.failures, TABLE_KEY(place)))
        return;

    brief_failure_text(&text, call);
    model->failures_size += text.size + sizeof(struct table_entry);
    table_put(&model->builder.failures, TABLE_KEY(place))->value = tree_adopt(&text);
}

static void note_late_reply(struct model *model, struct step *gap)
{
    struct call_place place = {(int64_t)model->comparison->runs.count - 1,
                               step_integer(gap, "id", 0)};

    if (model->builder.late_replies.count < LATE_REPLY_LIMIT)
        table_put(&model->builder.late_replies, TABLE_KEY(place));
}

static void release_tree(void *tree)
{
    json_decref(tree);
}

static void model_put(struct sink *sink, struct step *step)
{
    struct model *model = (struct model *)sink;

    /* The document has these as its doubts. */
    if (step->type == STEP_GAP && step_is(step, "kind", "inconclusive"))
        return;

    if (step->type == STEP_RUN && model->comparison->runs.count)
        finish_graph(model);
    if (model->graph)
        feed_graph(model, step);

    if (step->type == STEP_CALL && model->builder.list_folded)
        keep_failure(model, step);
    if (step->type == STEP_GAP && step_is(step, "kind", "late-reply"))
        note_late_reply(model, step);

    doubts_take(model->doubts, step);
    comparison_take(model->comparison, step);
}

static struct coverage lowest_coverage(const struct comparison *comparison)
{
    struct coverage lowest = {0};

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT && comparison->runs.count; aspect++) {
        lowest.of[aspect] = EXTENT_FULL;
        for (size_t run = 0; run < comparison->runs.count; run++)
            coverage_lower(&lowest, aspect,
                           compared_run_extent(&comparison->runs.items[run], aspect));
    }
    return lowest;
}

/* The members are made in the order in which a reader wants them, and filled in afterwards. */
static json_t *empty_report(void)
{
    return json_pack("{s:i, s:s, s:s, s:{}, s:{}, s:[], s:[], s:[], s:[], s:{s:[]},"
                     " s:[], s:[], s:[], s:[], s:{}, s:{}, s:[], s:[]}",
                     "mcpsift_report", DOCUMENT_VERSION, "generator", "mcpsift " MCPSIFT_VERSION,
                     "title", "", "result", "scope", "review", "accepted", "hosts", "tools",
                     "files", "outside", "calls", "server_requests", "phases", "findings", "graph",
                     "capture", "runs", "reproduce");
}

static json_t *build(struct model *model)
{
    const struct comparison *comparison = model->comparison;
    struct builder *builder = &model->builder;

    builder->comparison = comparison;
    builder->doubts = doubts_finish(model->doubts);
    builder->report = empty_report();
    builder->coverage = lowest_coverage(comparison);
    builder->directory = evidence_directory(comparison);
    builder->calls = memory_new((comparison->calls.count + 1) * sizeof(json_t *));
    builder->effects = memory_new((comparison->effects.count + 1) * sizeof(json_t *));
    builder->shown = memory_new((comparison->runs.count + 1) * sizeof(struct table));

    builder_add_scope(builder);
    builder_add_calls(builder);
    builder_add_activity(builder);
    builder_add_review(builder);
    for (const struct section *const *section = report_sections; *section; section++) {
        if ((*section)->build)
            (*section)->build(builder);
    }
    builder_add_capture(builder);
    builder_add_result(builder);

    json_object_set_new(builder->report, "graph",
                        comparison->runs.count
                            ? comparison_normalise_tree(comparison, 0, model->graph_summary)
                            : json_incref(model->graph_summary));

    for (size_t run = 0; run < comparison->runs.count; run++)
        table_free(&builder->shown[run], NULL);
    table_free(&builder->folds, NULL);
    free(builder->shown);
    free(builder->calls);
    free(builder->effects);
    buffer_free(&builder->text);
    return builder->report;
}

static void model_close(struct sink *sink)
{
    struct model *model = (struct model *)sink;

    finish_graph(model);
    comparison_finish(model->comparison);
    *model->document = build(model);

    json_decref(model->graph_summary);
    comparison_free(model->comparison);
    doubts_free(model->doubts);
    table_free(&model->builder.failures, release_tree);
    table_free(&model->builder.late_replies, NULL);
    free(model);
}

static struct sink *model_new(enum purpose purpose, bool list_folded, json_t **document)
{
    struct model *model = memory_new(sizeof *model);
    struct comparison_options limits = {
        .call_limit = CALL_LIMIT,
        .effect_limit = EFFECT_LIMIT,
        .folded_limit = list_folded ? FOLDED_LIMIT : 0,
        .keep_payloads = false,
    };

    *model = (struct model){
        .sink = {.put = model_put, .close = model_close},
        .comparison = comparison_new(&limits),
        .builder.list_folded = list_folded,
        .document = document,
        .doubts = doubts_new(purpose),
        .graph = graph_new(GRADE_INFERRED),
    };
    return &model->sink;
}

struct sink *report_model_new(bool list_folded, json_t **document)
{
    return model_new(PURPOSE_REPORT, list_folded, document);
}

struct sink *report_model_for_check(json_t **document)
{
    return model_new(PURPOSE_CHECK, false, document);
}

enum status report_status(const json_t *document)
{
    struct bytes status = tree_get_text(json_object_get(document, "result"), "status");

    if (bytes_is(status, "review"))
        return STATUS_REVIEW;

    return bytes_is(status, "nothing-to-review") ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
}
