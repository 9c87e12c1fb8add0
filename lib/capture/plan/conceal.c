#include "capture/plan/conceal.h"

#include "base/memory.h"
#include "redact/redact.h"
#include "step/step.h"

/* Steps go in at the entrance, through the redactor, and out at the exit. */
struct concealer {
    struct sink exit;
    struct options options;
    struct scrubber *scrubber;
    struct policy *policy;
    struct sink *redactor; /* NULL under --no-redact */
    struct buffer *answer;
};

struct entrance {
    struct sink sink;
    struct concealer *concealer;
    const struct run *run;
};

static void leave(struct sink *sink, struct step *step)
{
    struct concealer *concealer = (struct concealer *)sink;

    if (concealer->answer)
        buffer_set(concealer->answer, step_text(step, "text"));
}

/* The redactor holds nothing back from a run that is live. */
static void put_live(struct concealer *concealer, struct step *step)
{
    if (step->type == STEP_RUN)
        step_set_boolean(step, "follow", true);
    if (concealer->redactor)
        sink_put(concealer->redactor, step);
}

struct concealer *concealer_new(const struct options *options, struct scrubber *scrubber,
                                struct error *error)
{
    struct concealer *concealer = memory_new(sizeof *concealer);
    struct step run = {0};

    *concealer = (struct concealer){{.put = leave}, .scrubber = scrubber};
    concealer->options.context.policy = options->context.policy;
    concealer->options.redact = options->redact;
    concealer->options.redact.keeps_people = true;
    concealer->policy = policy_load(options->context.policy, error);
    if (concealer->policy && !options->redact.disabled)
        concealer->redactor =
            redact_stage_new(&concealer->options, concealer->policy, &concealer->exit, error);

    if (error_is_set(error)) {
        concealer_free(concealer);
        return NULL;
    }

    step_begin(&run, STEP_RUN, BYTES(""));
    put_live(concealer, &run);
    step_free(&run);
    return concealer;
}

void concealer_free(struct concealer *concealer)
{
    if (!concealer)
        return;

    sink_close(concealer->redactor);
    policy_free(concealer->policy);
    free(concealer);
}

const struct policy *concealer_policy(const struct concealer *concealer)
{
    return concealer->policy;
}

static void enter(struct sink *sink, struct step *step)
{
    struct entrance *entrance = (struct entrance *)sink;

    /*
     * The manifest's last words come first in the steps, and the file that they quote may be read
     * too far below for a later reader to hold them back.
     */
    if (step->type == STEP_END && step_has(step, "secrets")) {
        json_t *notes = step_tree(step, "secrets");

        run_add_known(entrance->run, notes);
        json_decref(notes);
    }

    put_live(entrance->concealer, step);
}

void concealer_read(struct concealer *concealer, const struct run *run)
{
    struct entrance entrance = {{.put = enter}, concealer, run};

    run_read_back(run, &concealer->options, STAGE_EFFECTS, &entrance.sink, &(struct error){0});
}

void concealer_apply(struct concealer *concealer, struct buffer *text)
{
    struct step message = {0};

    scrubber_apply(concealer->scrubber, text->data, text->size);
    step_begin(&message, STEP_GAP, BYTES(""));
    step_set_text(&message, "text", buffer_bytes(text));

    concealer->answer = text;
    put_live(concealer, &message);
    concealer->answer = NULL;
    step_free(&message);
}

void concealer_apply_to_error(struct concealer *concealer, struct error *error)
{
    struct buffer text = {0};

    if (!concealer || !error_is_set(error))
        return;

    buffer_add_string(&text, error->message);
    concealer_apply(concealer, &text);
    snprintf(error->message, sizeof error->message, "%s", buffer_string(&text));
    buffer_free(&text);
}
