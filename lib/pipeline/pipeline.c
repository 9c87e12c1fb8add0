#include "mcpsift/pipeline.h"

#include <unistd.h>

#include "pipeline/ahead.h"
#include "pipeline/progress.h"
#include "pipeline/sorter.h"
#include "pipeline/stages.h"
#include "step/step.h"

/* The first sink of every pipeline. It adds what only the plan knows. */
struct first_stage {
    struct sink sink;
    struct progress progress;
    const struct planned_run *run;
    bool is_first_block; /* a step stream may have many */
};

/* A step stream has what was known when it was written. */
static void extend_field(struct step *run, const char *name, json_t *elements)
{
    if (!elements)
        return;

    json_t *earlier = step_tree(run, name);

    step_set_tree(run, name, json_array_extend(earlier, elements) == 0 ? earlier : elements);
    json_decref(earlier);
}

static void enter_run(const struct first_stage *first, struct step *run)
{
    step_remove(run, "side");
    if (first->run->is_right)
        step_set_string(run, "side", "right");

    if (first->is_first_block) {
        extend_field(run, "merged", first->run->merged);
        extend_field(run, "skipped", first->run->skipped);
        extend_field(run, "unread", first->run->unread);
    }
}

static void admit_unread(const struct first_stage *first, struct step *end)
{
    struct step gap = {0};

    TREE_EACH (file, first->run->unread) {
        step_begin(&gap, STEP_GAP, step_head(end)->run);
        step_set_string(&gap, "kind", "unseen");
        step_set_text(&gap, "message",
                      arena_printf(&gap.arena, "%s could not be read, since %s",
                                   tree_get_text(file, "name").data,
                                   tree_get_text(file, "reason").data));
        step_set_integer(&gap, "count", 1);
        sink_put(first->sink.next, &gap);
    }
    step_free(&gap);
}

static void enter(struct sink *sink, struct step *step)
{
    struct first_stage *first = (struct first_stage *)sink;

    if (step->type == STEP_RUN)
        enter_run(first, step);

    if (step->type == STEP_END && first->is_first_block) {
        admit_unread(first, step);
        first->is_first_block = false;
    }

    progress_note(&first->progress, step);
    sink_put(sink->next, step);
}

/* Returns whether anything was recorded. */
static bool read_runs(const struct run_plan *plan, const struct input_options *options,
                      const struct policy *policy, struct first_stage *first, struct error *error)
{
    struct ahead *ahead = ahead_start(plan, options);
    struct file_sorter *sorter = sorter_new(policy);
    bool has_content = false;

    /* In a shell pipeline only the tool that reads the files shows progress. */
    if (!options->follow && strcmp(plan->items[0].items[0].name, "-") != 0)
        first->progress = progress_begin(&first->sink, plan->count);

    for (size_t index = 0; index < plan->count && !error_is_set(error); index++) {
        first->run = &plan->items[index];
        first->is_first_block = true;
        first->progress.run = index + 1;
        has_content |= ahead_take(ahead, sorter, &first->sink, error) == RUN_RECORDED;
    }

    progress_end(&first->progress);
    sorter_free(sorter);
    ahead_free(ahead);
    return has_content;
}

enum status pipeline_run(const struct options *options, const struct words *operands,
                         unsigned stages, struct sink *sink, struct error *error)
{
    struct policy *policy = stages ? policy_load(options->context.policy, error) : NULL;
    struct first_stage first = {
        .sink = {.put = enter, .next = stages_add(options, policy, stages, sink, error)},
    };
    struct run_plan plan = {0};

    if ((!operands || !operands->count) && isatty(STDIN_FILENO))
        error_set(error, "name a recording, or pipe one in; --help says more");
    if (!error_is_set(error))
        plan_make(&plan, &options->input, operands, error);
    if (options->input.follow && plan.count > 1)
        error_set(error, "--follow reads one run; add --merge if these files make up one");

    bool has_content = plan.count && !error_is_set(error) &&
                       read_runs(&plan, &options->input, policy, &first, error);

    sink_close(&first.sink);
    plan_free(&plan);
    policy_free(policy);

    if (error_is_set(error))
        return STATUS_TROUBLE;
    return has_content ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
}
