#include "mcpsift/pipeline.h"

#include <unistd.h>

#include "pipeline/ahead.h"
#include "pipeline/progress.h"
#include "pipeline/stages.h"

/* The first sink of every pipeline. */
struct entrance {
    struct sink sink;
    struct progress progress;
    bool is_right;
};

static void enter(struct sink *sink, struct step *step)
{
    struct entrance *entrance = (struct entrance *)sink;

    if (step->type == STEP_RUN) {
        step_remove(step, "side");
        if (entrance->is_right)
            step_set_string(step, "side", "right");
    }

    progress_note(&entrance->progress, step);
    sink_put(sink->next, step);
}

/* Returns whether anything was recorded. */
static bool read_runs(const struct plan *plan, const struct input_options *options,
                      struct entrance *entrance, struct error *error)
{
    struct ahead *ahead = ahead_start(plan, options);
    bool has_content = false;

    /* In a shell pipeline only the tool that reads the files shows progress. */
    if (!options->follow && strcmp(plan->items[0].name, "-") != 0)
        entrance->progress = progress_begin(&entrance->sink, plan->count);

    for (size_t index = 0; index < plan->count && !error_is_set(error); index++) {
        entrance->is_right = plan->items[index].is_right;
        entrance->progress.run = index + 1;
        has_content |= ahead_take(ahead, &entrance->sink, error) == RUN_RECORDED;
    }

    progress_end(&entrance->progress);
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

    bool has_content =
        plan.count && !error_is_set(error) && read_runs(&plan, &options->input, &entrance, error);

    sink_close(&entrance.sink);
    plan_free(&plan);
    policy_free(policy);

    if (error_is_set(error))
        return STATUS_TROUBLE;
    return has_content ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
}
