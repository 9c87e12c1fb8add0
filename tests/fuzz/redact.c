/* Whatever a string holds, the step that leaves redaction is still JSON. */
#include <stdlib.h>

#include "redact/redact.h"
#include "step/step.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_json(struct sink *sink, struct step *step)
{
    struct buffer line = {0};

    (void)sink;
    step_write(&line, step);

    json_t *tree = json_loadb(line.data, line.size, JSON_ALLOW_NUL, NULL);

    if (!tree)
        abort();

    json_decref(tree);
    buffer_free(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct policy *policy;
    struct bytes text = {(const char *)data, size};
    struct error error = {0};
    struct sink end = {.put = require_json};
    struct step step = {0};

    if (!policy)
        policy = policy_load(NULL, &error);

    struct sink *stage = redact_stage_new(&(struct options){0}, policy, &end, &error);

    step_begin(&step, STEP_EFFECT, BYTES("run"));
    step_set_string(&step, "op", "lookup");
    step_set_text(&step, "target", text);
    if (size % 4 == 0)
        step_set_json(&step, "carries", BYTES("[\"$KEY\"]"));

    sink_put(stage, &step);
    sink_close(stage);
    step_free(&step);
    return 0;
}
