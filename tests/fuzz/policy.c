/* The first line is a policy, and each later line a step to judge by it and to learn from. */
#include <stdlib.h>

#include "judge/effects.h"
#include "judge/policy/learner.h"
#include "redact/redact.h"
#include "step/step.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ignore_warning(void *listener, const char *message)
{
    (void)listener, (void)message;
}

/* The pipeline gives every stage whole blocks. */
static void put_block(struct sink *stage, struct bytes rest)
{
    struct wire_scanner scanner = {0};
    struct step step = {0};

    step_begin(&step, STEP_RUN, BYTES("run"));
    sink_put(stage, &step);

    while (rest.size) {
        const struct wire *line = wire_parse(&scanner, bytes_cut(&rest, '\n'));

        if (line && step_from_wire(&step, line) && step.type != STEP_RUN && step.type != STEP_END)
            sink_put(stage, &step);
    }

    step_begin(&step, STEP_END, BYTES("run"));
    step_set_json(&step, "coverage", BYTES("{\"file\":\"full\"}"));
    sink_put(stage, &step);

    step_free(&step);
    wire_scanner_free(&scanner);
}

static void judge_and_learn(const struct policy *policy, struct bytes steps, struct error *error)
{
    const struct options options = {.explain = steps.size % 3 == 0};
    const struct learn_options learn = {.accept_review = steps.size % 2,
                                        .warnings.warn = ignore_warning};
    struct learner *learner = learner_new(policy, &learn, error);
    struct sink *redactor =
        redact_stage_new(&options, policy, learner_after_redaction(learner), error);

    if (!redactor) {
        learner_free(learner);
        return;
    }

    struct sink *stage =
        effects_stage_new(&options, policy, learner_before_redaction(learner, redactor), error);
    struct buffer text = {0};

    put_block(stage, steps);
    sink_close(stage);

    json_t *root = error_is_set(error) ? NULL : learner_finish(learner);

    /* Whatever was recorded, what is learned from it can be read back. */
    if (root) {
        learned_policy_write(&text, root);

        struct document *document = document_parse("learned", buffer_bytes(&text), error);
        struct policy *learned = document ? policy_new(document, error) : NULL;

        if (!learned) {
            fprintf(stderr, "%s\n", error->message);
            abort();
        }
        policy_free(learned);
    }

    json_decref(root);
    buffer_free(&text);
    learner_free(learner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes rest = {(const char *)data, size};
    struct error error = {0};
    struct document *document = document_parse("policy", bytes_cut(&rest, '\n'), &error);
    struct policy *policy = document ? policy_new(document, &error) : NULL;

    if (!policy && !error_is_set(&error))
        abort();

    if (policy)
        judge_and_learn(policy, rest, &error);
    policy_free(policy);
    return 0;
}
