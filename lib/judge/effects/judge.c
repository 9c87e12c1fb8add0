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
    mentions_take_settings(&judge->mentions,
                           json_object_get(json_object_get(judge->manifest, "setup"), "files"));
    mentions_take_command_line(&judge->mentions, json_object_get(judge->manifest, "command"));
}

void judge_free(struct judge *judge)
{
    process_table_free(&judge->actors);
    history_free(&judge->history);
    buffer_free(&judge->parties.server_name);
    table_free(&judge->parties.domains, free);
    table_free(&judge->parties.descriptions, free);
    table_free(&judge->parties.key_holders, free);
    installation_free(&judge->installation);
    mentions_free(&judge->mentions);
    context_free(&judge->context);
    json_decref(judge->manifest);
    buffer_free(&judge->text);
    wire_scanner_free(&judge->scanner);
}

static void add_call(struct judge *judge, int64_t call)
{
    if (call > 0 && judge->call_count < EFFECT_CALL_LIMIT)
        judge->calls[judge->call_count++] = call;
}

void judge_turn_to(struct judge *judge, const struct effect *effect)
{
    const struct step_head *head = &effect->head;

    mentions_update(&judge->mentions);
    judge->call_count = 0;

    if (head->phase == PHASE_CALL)
        add_call(judge, head->call);

    /* Work that a call set going may outlast its reply. */
    if (head->phase == PHASE_IDLE)
        add_call(judge, head->after);

    if (head->phase != PHASE_AMBIGUOUS)
        return;

    const struct wire *calls = wire_parse(&judge->scanner, head->calls);
    int64_t call;

    WIRE_EACH_ELEMENT (element, calls) {
        if (wire_integer(element, &call))
            add_call(judge, call);
    }
}

bool judge_is_of_call(const struct judge *judge, int64_t call)
{
    for (size_t index = 0; index < judge->call_count; index++) {
        if (judge->calls[index] == call)
            return true;
    }

    return false;
}

const struct mention *judge_find_mention(struct judge *judge, enum mention_kind kind,
                                         struct bytes text)
{
    const struct mention *mention = mentions_find(&judge->mentions, kind, text);

    return mention && judge_is_of_call(judge, mention->call) ? mention : NULL;
}
