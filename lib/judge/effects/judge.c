#include "judge/effects/judge.h"

void judge_begin(struct judge *judge, const struct policy *policy,
                 const struct context_options *options, struct step *run)
{
    *judge = (struct judge){.manifest = step_tree(run, "manifest")};
    judge->mentions.context = &judge->context;
    judge->installation.context = &judge->context;
    context_begin(&judge->context, policy, options, json_object_get(judge->manifest, "context"));
}

void judge_prepare(struct judge *judge)
{
    struct context *context = &judge->context;

    context_assume_working_directory(context, tree_get_text(judge->manifest, "directory"));
    installation_add_above(&judge->installation, context_get(context, DIRECTORY_PROJECT));
    if (context->given[DIRECTORY_SERVER])
        installation_add_server(&judge->installation, context_get(context, DIRECTORY_SERVER));

    mentions_take_settings(&judge->mentions, json_object_get(judge->manifest, "environment"));
    mentions_take_command_line(&judge->mentions, json_object_get(judge->manifest, "command"));
}

void judge_free(struct judge *judge)
{
    history_free(&judge->history);
    installation_free(&judge->installation);
    mentions_free(&judge->mentions);
    context_free(&judge->context);
    json_decref(judge->manifest);
    buffer_free(&judge->text);
    wire_scanner_free(&judge->scanner);
}

enum phase phase_of_step(struct step *step)
{
    unsigned phase = vocabulary_find(phase_names, step_text(step, "phase"));

    return phase < PHASE_UNKNOWN ? phase : PHASE_UNKNOWN;
}

static void add_call(struct effect *effect, int64_t call)
{
    if (call > 0 && effect->call_count < EFFECT_CALL_LIMIT)
        effect->calls[effect->call_count++] = call;
}

static void read_calls(struct effect *effect, struct judge *judge)
{
    if (effect->phase == PHASE_CALL)
        add_call(effect, step_integer(effect->step, "call", 0));

    /* Work that a call set going may outlast its reply. */
    if (effect->phase == PHASE_IDLE)
        add_call(effect, step_integer(effect->step, "after", 0));

    if (effect->phase != PHASE_AMBIGUOUS)
        return;

    const struct wire *calls = step_wire(effect->step, "calls", &judge->scanner);
    int64_t call;

    WIRE_EACH_ELEMENT (element, calls) {
        if (wire_integer(element, &call))
            add_call(effect, call);
    }
}

void effect_read(struct effect *effect, struct judge *judge, struct step *step)
{
    effect->step = step;
    effect->op = vocabulary_find(operation_names, step_text(step, "op"));
    effect->phase = phase_of_step(step);
    effect->target = step_text(step, "target");
    effect->named = step_text(step, "named");
    effect->ok = step_boolean(step, "ok", true);
    effect->error = effect->ok ? BYTES_ABSENT : step_text(step, "errno");
    effect->directory = step_boolean(step, "directory", false);
    effect->call_count = 0;
    read_calls(effect, judge);
}

bool effect_is_of_call(const struct effect *effect, int64_t call)
{
    for (size_t index = 0; index < effect->call_count; index++) {
        if (effect->calls[index] == call)
            return true;
    }

    return false;
}

const struct mention *effect_find_mention(struct judge *judge, const struct effect *effect,
                                          enum mention_kind kind, struct bytes text)
{
    const struct mention *mention = mentions_find(&judge->mentions, kind, text);

    return mention && effect_is_of_call(effect, mention->call) ? mention : NULL;
}
