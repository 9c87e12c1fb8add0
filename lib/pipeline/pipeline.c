#include "mcpsift/pipeline.h"

#include <unistd.h>

#include "pipeline/run.h"
#include "pipeline/stages.h"
#include "step/step.h"

/* The first sink of every pipeline. */
struct entrance {
    struct sink sink;
    bool is_right;
};

static void enter(struct sink *sink, struct step *step)
{
    if (step->type == STEP_RUN) {
        step_remove(step, "side");
        if (((struct entrance *)sink)->is_right)
            step_set_string(step, "side", "right");
    }
    sink_put(sink->next, step);
}

enum status pipeline_run(const struct options *options, const struct words *operands,
                         unsigned stages, struct sink *sink, struct error *error)
{
    struct policy *policy = stages ? policy_load(options->context.policy, error) : NULL;
    struct entrance entrance = {
        .sink = {.put = enter, .next = stages_add(options, policy, stages, sink, error)},
    };
    struct plan plan = {0};
    bool has_content = false;

    if ((!operands || !operands->count) && isatty(STDIN_FILENO))
        error_set(error, "name a recording, or pipe one in; --help says more");
    if (!error_is_set(error))
        plan_make(&plan, &options->input, operands, error);
    if (options->input.follow && plan.count > 1)
        error_set(error, "--follow reads one run; add --merge if these files make up one");

    for (size_t index = 0; index < plan.count && !error_is_set(error); index++) {
        entrance.is_right = plan.items[index].is_right;
        has_content |= run_read(&plan.items[index], &options->input, &entrance.sink, error);
    }

    sink_close(&entrance.sink);
    plan_free(&plan);
    policy_free(policy);

    if (error_is_set(error))
        return STATUS_TROUBLE;
    return has_content ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
}
