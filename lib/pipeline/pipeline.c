#include "mcpsift/pipeline.h"

#include <unistd.h>

#include "pipeline/ahead.h"
#include "pipeline/progress.h"
#include "pipeline/sorter.h"
#include "pipeline/stages.h"
#include "step/step.h"

/* The first sink of every pipeline. It adds what only the plan knows. */
struct entrance {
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

static void enter_run(const struct entrance *entrance, struct step *run)
{
    step_remove(run, "side");
    if (entrance->run->is_right)
        step_set_string(run, "side", "right");

    if (entrance->is_first_block) {
        extend_field(run, "merged", entrance->run->merged);
        extend_field(run, "skipped", entrance->run->skipped);
        extend_field(run, "unread", entrance->run->unread);
    }
}

static void admit_unread(const struct entrance *entrance, struct step *end)
{
    struct step gap = {0};
    size_t index;
    const json_t *file;

    json_array_foreach (entrance->run->unread, index, file) {
        step_begin(&gap, STEP_GAP, step_head(end)->run);
        step_set_string(&gap, "kind", "unseen");
        step_set_text(&gap, "message",
                      arena_printf(&gap.arena, "%s could not be read, since %s",
                                   tree_get_text(file, "name").data,
                                   tree_get_text(file, "reason").data));
        step_set_integer(&gap, "count", 1);
        sink_put(entrance->sink.next, &gap);
    }
    step_free(&gap);
}

static void enter(struct sink *sink, struct step *step)
{
    struct entrance *entrance = (struct entrance *)sink;

    if (step->type == STEP_RUN)
        enter_run(entrance, step);

    if (step->type == STEP_END && entrance->is_first_block) {
        admit_unread(entrance, step);
        entrance->is_first_block = false;
    }

    progress_note(&entrance->progress, step);
    sink_put(sink->next, step);
}

/* Returns whether anything was recorded. */
static bool read_runs(const struct plan *plan, const struct input_options *options,
                      const struct policy *policy, struct entrance *entrance, struct error *error)
{
    struct ahead *ahead = ahead_start(plan, options);
    struct file_sorter *sorter = sorter_new(policy);
    bool has_content = false;

    /* In a shell pipeline only the tool that reads the files shows progress. */
    if (!options->follow && strcmp(plan->items[0].items[0].name, "-") != 0)
        entrance->progress = progress_begin(&entrance->sink, plan->count);

    for (size_t index = 0; index < plan->count && !error_is_set(error); index++) {
        entrance->run = &plan->items[index];
        entrance->is_first_block = true;
        entrance->progress.run = index + 1;
        has_content |= ahead_take(ahead, sorter, &entrance->sink, error) == RUN_RECORDED;
    }

    progress_end(&entrance->progress);
    sorter_free(sorter);
    ahead_free(ahead);
    return has_content;
}

enum status pipeline_run(const struct options *options, const struct words *operands,
                         unsigned stages, struct sink *sink, struct error *error)
{
    struct policy *policy = stages ? policy_load(options->context.policy, error) : NULL;
    struct entrance entrance = {
        .sink = {.put = enter, .next = stages_add(options, policy, stages, sink, error)},
    };
    struct plan plan = {0};

    if ((!operands || !operands->count) && isatty(STDIN_FILENO))
        error_set(error, "name a recording, or pipe one in; --help says more");
    if (!error_is_set(error))
        plan_make(&plan, &options->input, operands, error);
    if (options->input.follow && plan.count > 1)
        error_set(error, "--follow reads one run; add --merge if these files make up one");

    bool has_content = plan.count && !error_is_set(error) &&
                       read_runs(&plan, &options->input, policy, &entrance, error);

    sink_close(&entrance.sink);
    plan_free(&plan);
    policy_free(policy);

    if (error_is_set(error))
        return STATUS_TROUBLE;
    return has_content ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
}
