/* The work of the policy tool. It is here because it runs the pipeline. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "judge/check.h"
#include "judge/policy/learner.h"
#include "judge/profile/exporter.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/policy.h"
#include "mcpsift/report.h"
#include "redact/redact.h"
#include "report/model.h"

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

/* The policy that the output would replace. NULL if there is none, or on an error. */
static struct policy *load_replaced(const char *path, struct error *error)
{
    struct stat status;
    struct error cause = {0};

    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;

    struct policy *policy = policy_load(path, &cause);

    if (!policy)
        error_set(error, "will not replace %s, which is no valid policy: %s", path, cause.message);
    return policy;
}

/* NULL if there is an error, or nothing to learn. */
static json_t *learn_from(const struct options *options, const struct words *operands,
                          const struct learn_options *learn, struct error *error)
{
    struct policy *old = policy_load(options->context.policy, error);

    if (!old)
        return NULL;

    struct learner *learner = learner_new(old, learn, error);
    struct sink *redactor = redact_stage_new(options, old, learner_after_redaction(learner), error);

    if (redactor)
        pipeline_run(options, operands, STAGE_EFFECTS, learner_before_redaction(learner, redactor),
                     error);

    json_t *learned = error_is_set(error) ? NULL : learner_finish(learner);

    learner_free(learner);
    policy_free(old);
    return learned;
}

/* A policy may be a link to a shared one, or private because its patterns are secrets. */
static void replace_file(const char *path, struct bytes text, struct error *error)
{
    struct stat status;
    char *real = realpath(path, NULL);
    bool exists = real && stat(real, &status) == 0;

    file_replace(exists ? real : path, text, exists ? status.st_mode & 0777 : 0644, error);
    free(real);
}

static void write_text(struct bytes text, const char *path, FILE *stream, struct error *error)
{
    if (path)
        replace_file(path, text, error);
    else
        file_print(stream, text, error);
}

static void write_learned(json_t *learned, const char *path, FILE *stream, struct error *error)
{
    struct buffer text = {0};

    learned_policy_write(&text, learned);
    write_text(buffer_bytes(&text), path, stream, error);
    buffer_free(&text);
}

enum status policy_learn(const struct options *options, const struct words *operands,
                         const struct learn_options *learn, FILE *stream, struct error *error)
{
    struct policy *replaced = load_replaced(learn->output, error);
    struct options renewing = *options;

    if (replaced && !options->context.policy)
        renewing.context.policy = learn->output;

    json_t *learned = error_is_set(error) ? NULL : learn_from(&renewing, operands, learn, error);
    enum status status = learned ? STATUS_CLEAN : STATUS_INCONCLUSIVE;
    bool replaces_another = replaced && !file_is_same(renewing.context.policy, learn->output);
    const char *lost = learned && replaces_another ? learned_policy_lacks(learned, replaced) : NULL;

    if (lost)
        error_set(error,
                  "will not replace %s, whose \"%s\" has what %s lacks; move that there, or renew "
                  "the file without --policy",
                  learn->output, lost, options->context.policy);
    else if (learned)
        write_learned(learned, learn->output, stream, error);

    json_decref(learned);
    policy_free(replaced);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}

/* `learn` takes -o for the policy, so the same option is easily given to `export`. */
static bool would_replace_policy(const char *path)
{
    struct error cause = {0};
    struct policy *policy = load_replaced(path, &cause);
    bool is_policy = policy != NULL;

    policy_free(policy);
    return is_policy;
}

enum status policy_export(const struct options *options, const struct words *operands,
                          const struct export_options *export, FILE *stream, struct error *error)
{
    if (would_replace_policy(export->output)) {
        error_set(error, "will not replace %s, which is a policy; give it with --policy",
                  export->output);
        return STATUS_TROUBLE;
    }

    struct policy *policy = policy_load(options->context.policy, error);

    if (!policy)
        return STATUS_TROUBLE;

    struct exporter *exporter = exporter_new(policy, export, error);
    json_t *report = NULL;
    struct sink *last = exporter_after_redaction(exporter, report_model_new(false, &report));
    struct sink *redactor = redact_stage_new(options, policy, last, error);
    struct buffer text = {0};

    if (redactor)
        pipeline_run(options, operands, REPORT_STAGES & ~STAGE_REDACT,
                     exporter_before_redaction(exporter, redactor), error);
    else
        sink_close(last);

    enum status status =
        error_is_set(error) ? STATUS_TROUBLE : exporter_finish(exporter, report, &text);

    if (text.size)
        write_text(buffer_bytes(&text), export->output, stream, error);

    buffer_free(&text);
    json_decref(report);
    exporter_free(exporter);
    policy_free(policy);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}
