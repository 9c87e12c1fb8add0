/* What the server did that needs review. */
#include "base/path.h"
#include "judge/compare/names.h"
#include "report/sections/reviewer.h"
#include "step/outcome.h"

enum {
    NAME_LIMIT = 80,
};

static enum gravity gravity_of(const struct compared *effect, const json_t *tree)
{
    if (effect->flows)
        return GRAVITY_FLOW;
    if (json_is_true(json_object_get(tree, "sensitive")))
        return effect->ok ? GRAVITY_SENSITIVE : GRAVITY_SENSITIVE_TRIED;

    return operation_has(effect->op, OPERATION_CHANGES) ? GRAVITY_CHANGE : GRAVITY_EFFECT;
}

/* Only what would be the same in another recording, since the fingerprint comes from this. */
static void write_identity(struct builder *builder, const struct compared *effect)
{
    const struct compared *call = effect->call;
    struct buffer *out = &builder->text;
    const char *source;
    const json_t *flow;

    buffer_printf(out, "effect %d %d %s ", effect->op, effect->ok,
                  wording_phase_label(effect->phase));
    if (call && builder->comparison->has_several_servers)
        buffer_add(out, call->server);

    buffer_add_byte(out, '\0');
    buffer_add(out, call ? compared_call_label(call) : BYTES(""));
    buffer_add_byte(out, '\0');
    buffer_add(out, effect->name);
    buffer_add_byte(out, '\0');

    /* What is renamed into place often has a random name. What a link leads to has not. */
    if (effect->op == OP_RENAME)
        names_write_rough(out, effect->source);
    else
        buffer_add(out, effect->source);

    json_object_foreach (effect->flows, source, flow) {
        buffer_add_byte(out, '\0');
        buffer_add_string(out, source);
    }
}

static void review_effect(struct reviewer *reviewer, const struct compared *effect)
{
    struct builder *builder = reviewer->builder;
    const json_t *tree = builder->effects[effect->index];
    struct bytes program = path_name(tree_get_text(tree, "program"));

    write_identity(builder, effect);

    json_t *entry = review_begin(reviewer, gravity_of(effect, tree), "effect", effect, tree);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%s %s", tree_get_text(tree, "op").data,
                  tree_get_text(tree, "text").data);
    wording_set(entry, "title", &builder->text);

    if (program.size) {
        buffer_printf(&builder->text, "%s, by ", tree_get_text(entry, "where").data);
        brief_text(&builder->text, program, NAME_LIMIT);
        wording_set(entry, "where", &builder->text);
    }

    review_set_rule(entry, REPORT_RULE_EFFECT);
    if (tree_get_text(tree, "rule").size)
        review_copy(entry, "rule", tree, "rule");
    review_copy(entry, "reason", tree, "reason");
    review_copy(entry, "next", tree, "next");
    json_array_extend(json_object_get(entry, "details"), json_object_get(tree, "details"));
}

static void note_expected_read(struct reviewer *reviewer, const struct compared *effect)
{
    const json_t *tree = reviewer->builder->effects[effect->index];

    if (effect->op == OP_READ && bytes_is(tree_get_text(tree, "policy"), "expected"))
        table_put(&reviewer->expected_reads, effect->name);
}

static void review_message(struct reviewer *reviewer, const struct compared *call,
                           const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    size_t index;
    const json_t *flow;

    json_array_foreach (call->flows ? json_object_get(tree, "flows") : NULL, index, flow) {
        const char *source = tree_get_text(flow, "source").data;

        if (table_find(&reviewer->expected_reads, bytes_of(source)))
            continue;

        buffer_printf(&builder->text, "flow %.*s %s", BYTES_PRINTF(compared_call_label(call)),
                      source);

        json_t *entry = review_begin(reviewer, GRAVITY_FLOW, "flow", call, tree);

        if (!entry)
            continue;

        buffer_printf(&builder->text, "%.*s carries %s",
                      BYTES_PRINTF(call->type == STEP_CALL && call->from == SIDE_CLIENT
                                       ? BYTES("result")
                                       : compared_call_label(call)),
                      source);
        wording_set(entry, "title", &builder->text);
        review_set_rule(entry, REPORT_RULE_CARRIES);
        tree_set_text(entry, "reason", BYTES("the client was sent these bytes"));
        review_copy(entry, "at", tree, "reply_at");
        builder_add_flow(builder, entry, flow, call);
    }
}

/* Notifications and stray text reach the client too. */
static void review_messages(struct reviewer *reviewer, const struct compared_list *messages)
{
    for (size_t index = 0; index < messages->count; index++) {
        const struct compared *message = messages->items[index];

        if (!message->flows)
            continue;

        json_t *tree = compared_to_tree(reviewer->builder->comparison, message);

        json_object_del(tree, "id");
        review_message(reviewer, message, tree);
        json_decref(tree);
    }
}

/* A call that had to fail and did not. One that failed instead of succeeding proves nothing. */
static void review_outcome(struct reviewer *reviewer, const struct compared *call)
{
    struct builder *builder = reviewer->builder;
    const struct sighting *first = NULL;
    size_t runs = 0;

    for (size_t index = call->seen; index-- > 0;) {
        if (task_step_passed_unexpectedly(call->sightings[index].unmet)) {
            first = &call->sightings[index];
            runs++;
        }
    }
    if (!first)
        return;

    buffer_printf(&builder->text, "outcome %.*s ", BYTES_PRINTF(compared_call_label(call)));
    buffer_add(&builder->text, first->input ? first->input->json : BYTES(""));

    json_t *entry =
        review_begin(reviewer, GRAVITY_CHANGE, "outcome", call, builder->calls[call->index]);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%.*s succeeded", BYTES_PRINTF(compared_call_label(call)));
    wording_set(entry, "title", &builder->text);
    buffer_add_string(&builder->text, "the task expected ");
    wording_choices(&builder->text, json_object_get(first->unmet, "expected"));
    wording_set(entry, "reason", &builder->text);

    review_set_rule(entry, REPORT_RULE_OUTCOME);
    file_line_set(entry, "at", first->reply_at);
    json_object_set_new(entry, "seen", json_integer((json_int_t)runs));
}

void review_activity(struct reviewer *reviewer)
{
    const struct comparison *comparison = reviewer->builder->comparison;

    for (size_t index = 0; index < comparison->effects.count; index++) {
        if (comparison->effects.items[index]->verdict == VERDICT_REVIEW)
            review_effect(reviewer, comparison->effects.items[index]);
        else
            note_expected_read(reviewer, comparison->effects.items[index]);
    }

    for (size_t index = 0; index < comparison->calls.count; index++) {
        review_message(reviewer, comparison->calls.items[index], reviewer->builder->calls[index]);
        review_outcome(reviewer, comparison->calls.items[index]);
    }

    review_messages(reviewer, &comparison->notifications);
    review_messages(reviewer, &comparison->gaps);
}
