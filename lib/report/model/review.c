/* Everything that a person has to look at, gravest first, and the findings of every level. */
#include "base/path.h"
#include "judge/compare/names.h"
#include "judge/rules/catalog.h"
#include "report/model/builder.h"

enum {
    PLACES_SHOWN = 3,
    FINGERPRINT_DIGITS = 32,
    NAME_LIMIT = 80,
};

enum gravity {
    GRAVITY_FLOW,
    GRAVITY_SENSITIVE,
    GRAVITY_CHANGE,
    GRAVITY_EFFECT,
    GRAVITY_ERROR,
    GRAVITY_WARNING,
    GRAVITY_COUNT,
};

struct reviewer {
    struct builder *builder;
    json_t *ranks[GRAVITY_COUNT];

    /* The same thing in several calls is one entry. These are objects {"entry", "places"}. */
    json_t *repeats;

    /* The files whose reading the user's policy expects. Their bytes may reach the client. */
    struct table expected_reads;
};

static void copy_field(json_t *to, const char *key, const json_t *from, const char *name)
{
    tree_set_text(to, key, tree_get_text(from, name));
}

static void copy_details(json_t *entry, const json_t *tree)
{
    json_array_extend(json_object_get(entry, "details"), json_object_get(tree, "details"));
}

/*
 * Makes an entry whose identity is in `builder->text`. If there is one already, notes that it also
 * happened at this place and returns NULL.
 */
static json_t *begin_entry(struct reviewer *reviewer, enum gravity gravity, const char *kind,
                           const struct compared *item, const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    struct digest identity = digest_of(buffer_bytes(&builder->text));
    json_t *repeat = json_object_get(reviewer->repeats, identity.hex);
    const struct compared *call = item->type == STEP_CALL ? item : item->call;

    buffer_clear(&builder->text);
    if (call || (item->type == STEP_EFFECT))
        wording_where(&builder->text, &(struct compared){.call = call, .phase = item->phase});

    if (repeat) {
        wording_append(json_object_get(repeat, "places"), &builder->text);
        return NULL;
    }

    json_t *entry = json_pack("{s:s, s:s, s:[], s:s#}", "kind", kind, "level",
                              gravity == GRAVITY_WARNING ? "warning" : "error", "details",
                              "fingerprint", identity.hex, (int)FINGERPRINT_DIGITS);

    if (builder->text.size)
        wording_set(entry, "where", &builder->text);
    if (call)
        copy_field(entry, "call_id", builder->calls[call->index], "id");

    copy_field(entry, "id", tree, "id");
    tree_set_text(entry, "at", tree ? tree_get_text(tree, "at") : item->sightings->at);
    json_object_set_new(entry, "seen",
                        tree ? json_copy(json_object_get(tree, "seen"))
                             : json_integer((json_int_t)item->seen));
    json_object_set_new(entry, "runs",
                        tree ? json_copy(json_object_get(tree, "runs"))
                             : json_integer((json_int_t)builder->comparison->runs.count));
    copy_field(entry, "side", tree, "side");

    json_object_set_new(reviewer->repeats, identity.hex,
                        json_pack("{s:O, s:[]}", "entry", entry, "places"));
    json_array_append_new(reviewer->ranks[gravity], entry);
    return entry;
}

static enum gravity gravity_of(const struct compared *effect, const json_t *tree)
{
    if (effect->flows)
        return GRAVITY_FLOW;
    if (json_is_true(json_object_get(tree, "sensitive")))
        return GRAVITY_SENSITIVE;

    return operation_changes_files(effect->op) || effect->op == OP_LISTEN ? GRAVITY_CHANGE
                                                                          : GRAVITY_EFFECT;
}

static void review_effect(struct reviewer *reviewer, const struct compared *effect)
{
    struct builder *builder = reviewer->builder;
    const json_t *tree = builder->effects[effect->index];
    struct bytes program = path_name(tree_get_text(tree, "program"));

    buffer_printf(&builder->text, "effect %d %d %d %.*s ", effect->op, effect->ok,
                  effect->flows != NULL,
                  BYTES_PRINTF(effect->call ? compared_call_label(effect->call)
                                            : bytes_of(phase_names[effect->phase])));
    buffer_add(&builder->text, effect->name);

    json_t *entry = begin_entry(reviewer, gravity_of(effect, tree), "effect", effect, tree);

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

    tree_set_text(entry, "rule", BYTES("review-effect"));
    copy_field(entry, "reason", tree, "reason");
    copy_field(entry, "next", tree, "next");
    copy_details(entry, tree);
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
    const char *source;
    const json_t *flow;

    json_object_foreach (call->flows, source, flow) {
        if (table_find(&reviewer->expected_reads, bytes_of(source)))
            continue;

        buffer_printf(&builder->text, "flow %.*s %s", BYTES_PRINTF(compared_call_label(call)),
                      source);

        json_t *entry = begin_entry(reviewer, GRAVITY_FLOW, "flow", call, tree);

        if (!entry)
            continue;

        buffer_printf(&builder->text, "%.*s carries %s",
                      BYTES_PRINTF(call->type == STEP_CALL && call->from == SIDE_CLIENT
                                       ? BYTES("result")
                                       : compared_call_label(call)),
                      source);
        wording_set(entry, "title", &builder->text);
        tree_set_text(entry, "rule", BYTES("result-carries"));
        tree_set_text(entry, "reason", BYTES("the client, and so the model, was sent these bytes"));
        tree_set_text(entry, "next",
                      BYTES("Treat that secret as disclosed. Repeat the call with a decoy in its "
                            "place, and see whether the decoy comes back."));
        copy_field(entry, "at", tree, "reply_at");
        copy_details(entry, tree);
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

        json_object_del(tree, "details");
        builder_add_flows(reviewer->builder, tree, message);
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
        begin_entry(reviewer, GRAVITY_CHANGE, "outcome", call, builder->calls[call->index]);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%.*s succeeded", BYTES_PRINTF(compared_call_label(call)));
    wording_set(entry, "title", &builder->text);
    buffer_add_string(&builder->text, "the task expected ");
    wording_choices(&builder->text, json_object_get(first->unmet, "expected"));
    wording_set(entry, "reason", &builder->text);

    tree_set_text(entry, "rule", BYTES("unexpected-outcome"));
    tree_set_text(entry, "next",
                  BYTES("Read this call's effects, to see what it was allowed to do."));
    tree_set_text(entry, "at", first->reply_at);
    json_object_set_new(entry, "seen", json_integer((json_int_t)runs));
}

static void note_chain(struct builder *builder, json_t *entry, const json_t *finding)
{
    const json_t *tools = json_object_get(finding, "chain_tools");
    json_t *steps = json_array();
    size_t index;
    const json_t *number;

    json_array_foreach (json_object_get(finding, "chain"), index, number) {
        buffer_printf(&builder->text, "#%lld %.*s", json_integer_value(number),
                      BYTES_PRINTF(tree_text(json_array_get(tools, index))));
        wording_append(steps, &builder->text);
    }

    if (json_array_size(steps)) {
        buffer_add_string(&builder->text, "Led to by ");
        wording_list(&builder->text, steps, 2 * PLACES_SHOWN);
        if (tree_get_text(finding, "chain_grade").size)
            buffer_printf(&builder->text, " (%s)", tree_get_text(finding, "chain_grade").data);
        buffer_add_byte(&builder->text, '.');
        builder_add_detail(builder, entry);
    }
    json_decref(steps);
}

static void review_finding(struct reviewer *reviewer, const struct compared *finding,
                           const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    const struct rule *rule = rule_find(finding->name);
    bool warning = bytes_is(tree_get_text(tree, "level"), "warning");

    buffer_printf(&builder->text, "finding %.*s %.*s %.*s %.*s ", BYTES_PRINTF(finding->name),
                  BYTES_PRINTF(tree_get_text(tree, "tool")),
                  BYTES_PRINTF(tree_get_text(tree, "target")),
                  BYTES_PRINTF(tree_get_text(tree, "path")));
    names_write_rough(&builder->text, tree_get_text(tree, "message"));

    json_t *entry =
        begin_entry(reviewer, warning ? GRAVITY_WARNING : GRAVITY_ERROR, "finding", finding, tree);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%s (%s)", tree_get_text(tree, "rule").data,
                  warning ? "warning" : "error");
    wording_set(entry, "title", &builder->text);
    copy_field(entry, "rule", tree, "rule");
    copy_field(entry, "reason", tree, "message");
    tree_set_text(entry, "next", rule ? bytes_of(rule->next) : tree_get_text(tree, "help"));
    note_chain(builder, entry, tree);
}

static void add_finding(struct reviewer *reviewer, const struct compared *finding)
{
    struct builder *builder = reviewer->builder;
    json_t *tree = builder_claim(builder, finding, 'f', finding->index + 1);

    if (!bytes_among(tree_get_text(tree, "level"), level_names))
        tree_set_text(tree, "level", BYTES("error"));
    if (!tree_get_text(tree, "rule").data)
        tree_set_text(tree, "rule", BYTES("unnamed"));
    if (!tree_get_text(tree, "message").data)
        tree_set_text(tree, "message", BYTES(""));

    if (finding->call) {
        copy_field(tree, "call_id", builder->calls[finding->call->index], "id");
        wording_where(&builder->text, finding);
        wording_set(tree, "where", &builder->text);
    }

    json_array_append_new(json_object_get(builder->report, "findings"), tree);
    if (finding->verdict == VERDICT_REVIEW)
        review_finding(reviewer, finding, tree);
}

static void review_overflow(struct reviewer *reviewer, const struct compared *fold)
{
    struct builder *builder = reviewer->builder;

    buffer_printf(&builder->text, "limit %s", fold->name.data);

    json_t *entry = begin_entry(reviewer, GRAVITY_WARNING, "limit", fold, NULL);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%lld %s", (long long)fold->sightings->count, fold->name.data);
    wording_set(entry, "title", &builder->text);
    tree_set_text(entry, "rule", BYTES("past-limit"));
    tree_set_text(entry, "reason", BYTES("there are too many to list"));
    tree_set_text(entry, "next",
                  BYTES("List them with mcpsift check, or with mcpsift effects and mcpsift pick "
                        "--verdict review."));
}

static void note_repeats(struct reviewer *reviewer)
{
    struct builder *builder = reviewer->builder;
    const char *identity;
    const json_t *repeat;

    json_object_foreach (reviewer->repeats, identity, repeat) {
        const json_t *places = json_object_get(repeat, "places");

        if (!json_array_size(places))
            continue;

        buffer_add_string(&builder->text, "Also ");
        if (tree_text(json_array_get(places, 0)).size) {
            wording_list(&builder->text, places, PLACES_SHOWN);
        } else {
            brief_count(&builder->text, json_array_size(places), "more time");
        }
        buffer_add_byte(&builder->text, '.');
        builder_add_detail(builder, json_object_get(repeat, "entry"));
    }
}

void builder_add_review(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    struct reviewer reviewer = {.builder = builder, .repeats = json_object()};

    for (size_t rank = 0; rank < GRAVITY_COUNT; rank++)
        reviewer.ranks[rank] = json_array();

    for (size_t index = 0; index < comparison->effects.count; index++) {
        if (comparison->effects.items[index]->verdict == VERDICT_REVIEW)
            review_effect(&reviewer, comparison->effects.items[index]);
        else
            note_expected_read(&reviewer, comparison->effects.items[index]);
    }
    for (size_t index = 0; index < comparison->calls.count; index++) {
        review_message(&reviewer, comparison->calls.items[index], builder->calls[index]);
        review_outcome(&reviewer, comparison->calls.items[index]);
    }
    review_messages(&reviewer, &comparison->notifications);
    review_messages(&reviewer, &comparison->gaps);

    for (size_t index = 0; index < comparison->findings.count; index++)
        add_finding(&reviewer, comparison->findings.items[index]);
    for (size_t index = 0; index < comparison->folds.count; index++) {
        if (comparison->folds.items[index]->verdict == VERDICT_REVIEW)
            review_overflow(&reviewer, comparison->folds.items[index]);
    }
    note_repeats(&reviewer);

    for (size_t rank = 0; rank < GRAVITY_COUNT; rank++) {
        json_array_extend(json_object_get(builder->report, "review"), reviewer.ranks[rank]);
        json_decref(reviewer.ranks[rank]);
    }
    json_decref(reviewer.repeats);
    table_free(&reviewer.expected_reads, NULL);
}
