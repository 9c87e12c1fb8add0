/* The work of the policy tool. It is here because it runs the pipeline. */
#include "base/file.h"
#include "judge/check.h"
#include "judge/policy/learner.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/policy.h"
#include "redact/redact.h"

enum status policy_print_builtin(FILE *stream, struct error *error)
{
    return file_print(stream, policy_builtin_text(), error) ? STATUS_CLEAN : STATUS_TROUBLE;
}

enum status policy_check_file(const char *path, struct error *error)
{
    struct policy *policy = policy_load(path, error);
    const struct options options = {0};
    struct sink nowhere = {0};

    /* These stages read their own sections when they are made. */
    if (policy) {
        sink_close(check_stage_new(&options, policy, &nowhere, error));
        sink_close(redact_stage_new(&options, policy, &nowhere, error));
    }

    policy_free(policy);
    return error_is_set(error) ? STATUS_TROUBLE : STATUS_CLEAN;
}

enum status policy_learn(const struct options *options, const struct words *operands,
                         const struct learn_options *learn, FILE *stream, struct error *error)
{
    struct policy *old = policy_load(options->context.policy, error);

    if (!old)
        return STATUS_TROUBLE;

    struct learner *learner = learner_new(old, learn, redact_stage_new, error);
    enum status status =
        pipeline_run(options, operands, STAGE_EFFECTS, learner_sink(learner), error);
    struct buffer text = {0};

    if (status != STATUS_TROUBLE)
        status = learner_write(learner, &text) ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
    if (error_is_set(error))
        status = STATUS_TROUBLE;

    if (status == STATUS_CLEAN &&
        !(learn->output ? file_replace(learn->output, buffer_bytes(&text), 0644, error)
                        : file_print(stream, buffer_bytes(&text), error)))
        status = STATUS_TROUBLE;

    buffer_free(&text);
    learner_free(learner);
    policy_free(old);
    return status;
}
