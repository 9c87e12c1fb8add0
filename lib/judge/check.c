#include "judge/check.h"

#include "base/memory.h"
#include "judge/causes.h"
#include "judge/rules/checker.h"

enum block_state {
    BETWEEN_BLOCKS,
    CHECKING,
    PASSING,
};

struct check_stage {
    struct sink sink;
    struct settings settings;
    long window;
    bool has_policy;
    struct digest policy_digest;

    enum block_state state;
    struct checker checker;
    struct step finding;
};

static void pass_on_findings(struct check_stage *stage)
{
    struct bytes rest = buffer_bytes(&stage->checker.found);

    while (rest.size) {
        step_unpack(&stage->finding, &rest);
        sink_put(stage->sink.next, &stage->finding);
    }

    buffer_clear(&stage->checker.found);
}

static void finish_block(struct check_stage *stage, bool is_cut)
{
    if (stage->state == CHECKING) {
        stage->checker.is_cut = is_cut;
        checker_finish(&stage->checker);
        pass_on_findings(stage);
        checker_free(&stage->checker);
    }

    stage->state = BETWEEN_BLOCKS;
}

static void begin_checking(struct check_stage *stage, struct step *first)
{
    stage->state = CHECKING;
    stage->checker = (struct checker){
        .settings = &stage->settings,
        .window = stage->window ? (size_t)stage->window : DEFAULT_WINDOW,
        .window_is_deadline = stage->window != 0,
    };
    checker_begin(&stage->checker, first);
}

static void begin_block(struct check_stage *stage, struct step *run)
{
    const char *stamp = stage->has_policy ? stage->policy_digest.hex : "built-in";
    bool is_checked = stage->has_policy ? step_is(run, "checked", stamp) : step_has(run, "checked");

    finish_block(stage, true);

    if (is_checked && !stage->window) {
        stage->state = PASSING;
    } else {
        begin_checking(stage, run);
        step_set_string(run, "checked", stamp);
    }
}

/* Gives a finding of an earlier stage the level that the policy asks for. False to drop it. */
static bool adopt_finding(const struct check_stage *stage, struct step *finding)
{
    const struct rule *rule = rule_find(step_text(finding, "rule"));
    enum level level = rule ? stage->settings.levels[rule - rule_catalog] : LEVEL_ERROR;

    if (rule && level != rule->level)
        step_set_string(finding, "level", level_names[level]);

    return level != LEVEL_OFF;
}

static void check_step(struct check_stage *stage, struct step *step)
{
    /* A filter such as grep may have left steps without their `run`. */
    if (stage->state == BETWEEN_BLOCKS)
        begin_checking(stage, step);

    if ((step->type == STEP_FINDING || step->type == STEP_GAP) && step_is(step, "stage", "check"))
        return;

    if (step->type == STEP_FINDING) {
        if (adopt_finding(stage, step))
            sink_put(stage->sink.next, step);
        return;
    }

    /* The next stage may change the step, so the rules read it first. */
    checker_take(&stage->checker, step);
    sink_put(stage->sink.next, step);
    pass_on_findings(stage);
}

static void put(struct sink *sink, struct step *step)
{
    struct check_stage *stage = (struct check_stage *)sink;

    if (step->type == STEP_RUN) {
        begin_block(stage, step);
    } else if (step->type == STEP_END) {
        stage->checker.has_lost_causes = step_boolean(step, "causes_partial", false);
        finish_block(stage, step_boolean(step, "cut", false));
    } else if (step->type == STEP_GAP && step_is(step, "kind", "inconclusive")) {
        /* Each tool has doubts of its own, so those of an earlier `check` go no further. */
        return;
    } else if (stage->state != PASSING) {
        check_step(stage, step);
        return;
    }

    sink_put(sink->next, step);
}

static void close_stage(struct sink *sink)
{
    struct check_stage *stage = (struct check_stage *)sink;

    finish_block(stage, true);
    settings_free(&stage->settings);
    step_free(&stage->finding);
    free(stage);
}

struct sink *check_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error)
{
    const struct document *document = policy_user_document(policy);
    struct check_stage *stage = memory_new(sizeof *stage);

    stage->sink = (struct sink){.put = put, .close = close_stage, .next = next};
    stage->window = options->window;
    stage->has_policy = document != NULL;

    if (document)
        stage->policy_digest = tree_digest(document_root(document));

    if (!settings_read(&stage->settings, policy, error)) {
        close_stage(&stage->sink);
        return NULL;
    }

    return &stage->sink;
}
