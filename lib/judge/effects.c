#include "judge/effects.h"

#include "base/memory.h"
#include "judge/effects/baseline.h"
#include "judge/effects/carries.h"
#include "judge/effects/process.h"

enum block_state {
    BLOCK_NONE,
    BLOCK_OPENED, /* the step after `run` will show whether the block was judged before */
    BLOCK_JUDGING,
    BLOCK_PASSING,
};

struct effects_stage {
    struct sink sink;
    const struct options *options;
    const struct policy *policy;

    enum block_state state;
    struct buffer run;
    bool redacted;
    struct judge judge;
    struct baseline *baseline;

    struct step context_step;

    /* Notes on the policy go in the last block, so an `end` waits to see what follows it. */
    struct step held_end;
    bool holds_end;
};

/* What this stage adds to an effect. */
static const char *const judged_fields[] = {
    "class",       "verdict", "reason",      "fold", "next", "sensitive",
    "bookkeeping", "policy",  "policy_line", "note", NULL,
};

static void pass(struct effects_stage *stage, struct step *step)
{
    sink_put(stage->sink.next, step);
}

static void announce_context(struct effects_stage *stage)
{
    struct context *context = &stage->judge.context;

    if (!context->changed || stage->state != BLOCK_JUDGING)
        return;

    context->changed = false;
    step_begin(&stage->context_step, STEP_CONTEXT, buffer_bytes(&stage->run));
    context_write(context, &stage->context_step);
    baseline_take_context(stage->baseline, &stage->context_step);
    pass(stage, &stage->context_step);
}

static void fill_project(struct effects_stage *stage, struct step *step)
{
    static const char *const fields[] = {"target",  "named", "source", "temporary",
                                         "program", "exe",   "cwd"};
    const struct context *context = &stage->judge.context;

    /* This runs for every effect, and few hold the word. */
    for (size_t index = 0; index < step->count; index++) {
        if (step->items[index].json.size < 2 || step->items[index].json.data[1] != '$')
            continue;

        for (size_t field = 0; field < COUNT_OF(fields); field++) {
            if (bytes_is(step->items[index].name, fields[field]))
                step_set_text(step, fields[field],
                              context_fill(context, step_text(step, fields[field]), &step->arena));
        }
    }
}

/* Returns false if the step has nothing left to say. */
static bool take_effect(struct effects_stage *stage, struct step *step)
{
    struct judge *judge = &stage->judge;
    struct effect effect;

    if (step_has(step, "verdict"))
        for (const char *const *field = judged_fields; *field; field++)
            step_remove(step, *field);

    fill_project(stage, step);
    effect_read(&effect, judge, step);

    bool carried = step_has(step, "carries");
    enum cargo cargo = carried ? carries_sift(judge, step) : CARGO_NONE;

    /* Standard error shows only for what it carries. */
    if (carried && cargo == CARGO_NONE && bytes_is(effect.target, "/dev/stderr"))
        return false;

    struct judgement judgement = judge_effect(judge, &effect);

    carries_judge(judge, cargo, &effect, &judgement);
    announce_context(stage);
    baseline_judge(stage->baseline, judge, &effect, &judgement);
    return true;
}

static void judge_step(struct effects_stage *stage, struct step *step)
{
    if (step->type == STEP_CONTEXT || baseline_is_finding(step))
        return;

    if (step->type == STEP_PROCESS) {
        fill_project(stage, step);
        processes_take(&stage->judge, step);
    } else if (step->type == STEP_REQUEST || step->type == STEP_CALL) {
        mentions_take_call(&stage->judge.mentions, step);
    }

    if (step->type != STEP_EFFECT)
        carries_sift(&stage->judge, step);
    else if (!take_effect(stage, step))
        return;

    announce_context(stage);
    baseline_pass(stage->baseline, step);
}

static bool has_verdict(struct step *step)
{
    return vocabulary_find(verdict_names, step_text(step, "verdict")) != VERDICT_UNKNOWN;
}

static void close_block(struct effects_stage *stage)
{
    if (stage->state != BLOCK_NONE)
        judge_free(&stage->judge);
    stage->state = BLOCK_NONE;
}

static void open_block(struct effects_stage *stage, struct step *run)
{
    close_block(stage);
    stage->state = BLOCK_OPENED;
    stage->redacted = step_has(run, "redaction");
    buffer_set(&stage->run, step_text(run, "run"));
    judge_begin(&stage->judge, stage->policy, &stage->options->context, run);
    baseline_begin(stage->baseline, run);
}

/* Verdicts that were given in the same context stand, since redaction may since have hidden why. */
static void settle_block(struct effects_stage *stage, struct step *second)
{
    struct context *context = &stage->judge.context;

    stage->state = BLOCK_JUDGING;

    if (second->type == STEP_CONTEXT) {
        json_t *earlier = step_to_tree(second);

        if (context_is_in_step(context, earlier, stage->redacted))
            stage->state = BLOCK_PASSING;

        context_adopt(context, earlier, stage->redacted);
        json_decref(earlier);
    }

    judge_prepare(&stage->judge);
    announce_context(stage);
}

static void release_end(struct effects_stage *stage)
{
    if (stage->holds_end)
        pass(stage, &stage->held_end);
    stage->holds_end = false;
}

static void take_end(struct effects_stage *stage, struct step *end)
{
    if (stage->state == BLOCK_JUDGING && baseline_end(stage->baseline)) {
        step_copy(&stage->held_end, end);
        stage->holds_end = true;
    } else {
        pass(stage, end);
    }
    close_block(stage);
}

static void put(struct sink *sink, struct step *step)
{
    struct effects_stage *stage = (struct effects_stage *)sink;

    release_end(stage);

    if (step->type == STEP_RUN || stage->state == BLOCK_NONE)
        open_block(stage, step);

    if (step->type == STEP_RUN) {
        pass(stage, step);
        return;
    }

    if (stage->state == BLOCK_OPENED)
        settle_block(stage, step);

    if (step->type == STEP_END)
        take_end(stage, step);
    else if (stage->state == BLOCK_JUDGING || (step->type == STEP_EFFECT && !has_verdict(step)))
        judge_step(stage, step);
    else
        pass(stage, step);
}

static void close_stage(struct sink *sink)
{
    struct effects_stage *stage = (struct effects_stage *)sink;

    if (stage->holds_end)
        baseline_note_unused(stage->baseline);
    release_end(stage);
    close_block(stage);

    baseline_free(stage->baseline);
    step_free(&stage->held_end);
    step_free(&stage->context_step);
    buffer_free(&stage->run);
    free(stage);
}

struct sink *effects_stage_new(const struct options *options, const struct policy *policy,
                               struct sink *next, struct error *error)
{
    if (!context_check_options(&options->context, error))
        return NULL;

    struct effects_stage *stage = memory_new(sizeof *stage);

    stage->sink = (struct sink){.put = put, .close = close_stage, .next = next};
    stage->options = options;
    stage->policy = policy;
    stage->baseline = baseline_new(policy, next);
    return &stage->sink;
}
