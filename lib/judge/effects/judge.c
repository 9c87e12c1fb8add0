#include "judge/effects/judge.h"

#include <stdarg.h>

#include "judge/effects/process.h"

static const char *const quoted_classes[] = {
    [CLASS_PROJECT] = QUOTED("project"),   [CLASS_RUNTIME] = QUOTED("runtime"),
    [CLASS_CACHE] = QUOTED("cache"),       [CLASS_EXTERNAL] = QUOTED("external"),
    [CLASS_SERVICE] = QUOTED("service"),   [CLASS_LOCALHOST] = QUOTED("localhost"),
    [CLASS_PROVIDER] = QUOTED("provider"), [CLASS_UNEXPLAINED] = QUOTED("unexplained"),
};

static const char *const quoted_verdicts[] = {
    [VERDICT_NECESSARY] = QUOTED("necessary"),
    [VERDICT_PLAUSIBLE] = QUOTED("plausible"),
    [VERDICT_REVIEW] = QUOTED("review"),
};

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
    processes_free(judge);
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
    effect->process = process_of_effect(judge, effect);
}

struct judgement judge_effect(struct judge *judge, const struct effect *effect)
{
    struct judgement judgement = {.class = CLASS_EXTERNAL};

    if (effect->op == OP_UNKNOWN || !effect->target.size) {
        judgement_flag(&judgement, "the recording does not say what was done to what",
                       "Read the line in the recording.");
        return judgement;
    }

    mentions_update(&judge->mentions);
    return operation_is_network(effect->op) ? judge_network(judge, effect)
                                            : judge_file(judge, effect);
}

static void set_mark(struct step *step, const char *name, bool on)
{
    if (on)
        step_set_boolean(step, name, true);
}

void judgement_write(const struct judgement *judgement, struct step *step)
{
    step_lend(step, BYTES("class"), bytes_of(quoted_classes[judgement->class]));
    step_lend(step, BYTES("verdict"), bytes_of(quoted_verdicts[judgement->verdict]));
    step_set_string(step, "reason", judgement->reason);
    step_lend(step, BYTES("fold"), bytes_of(judgement->fold));
    step_set_string(step, "next", judgement->next);
    set_mark(step, "sensitive", judgement->sensitive);
    set_mark(step, "bookkeeping", judgement->bookkeeping);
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

const char *effect_words(const struct effect *effect, const char *format, ...)
{
    char words[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);

    return arena_copy(&effect->step->arena, bytes_of(words)).data;
}

bool judgement_accept(struct judgement *judgement, enum verdict verdict, const char *reason,
                      const char *fold)
{
    judgement->verdict = verdict;
    judgement->reason = reason;
    judgement->fold = fold;
    judgement->next = NULL;
    return true;
}

bool judgement_flag(struct judgement *judgement, const char *reason, const char *next)
{
    judgement_accept(judgement, VERDICT_REVIEW, reason, NULL);
    judgement->next = next;
    judgement->bookkeeping = false;
    return true;
}
