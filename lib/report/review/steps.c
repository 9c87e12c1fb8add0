/* Each effect, result and finding that needs review. */
#include "base/memory.h"
#include "judge/compare/names.h"
#include "judge/compare/wording.h"
#include "judge/rules/catalog.h"
#include "report/review/review.h"
#include "step/brief.h"
#include "step/outcome.h"
#include "step/request.h"

enum {
    CHAIN_SHOWN = 6,
};

static const char *const kind_names[] = {
    [REVIEW_EFFECT] = "effect",   [REVIEW_FLOW] = "flow",   [REVIEW_OUTCOME] = "outcome",
    [REVIEW_FINDING] = "finding", [REVIEW_LIMIT] = "limit",
};

struct reviewer {
    struct builder *builder;
    struct review_steps steps;

    /* The files whose reading the user's policy expects. Their bytes may reach the client. */
    struct table expected_reads;
};

/* Sets `key` to the string `name` of another object, if it has one. */
static void review_copy(json_t *to, const char *key, const json_t *from, const char *name)
{
    tree_set_text(to, key, tree_get_text(from, name));
}

static void review_set_rule(json_t *entry, enum report_rule rule)
{
    tree_set_text(entry, "rule", bytes_of(report_rules[rule].id));
    tree_set_text(entry, "next", bytes_of(report_rules[rule].next));
}

/* Adds a step for a thing and its tree, and returns its entry. */
static json_t *review_begin(struct reviewer *reviewer, enum review_kind kind, enum gravity gravity,
                            const struct compared *thing, const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    const struct compared *call = thing->type == STEP_CALL ? thing
                                  : kind == REVIEW_LIMIT   ? NULL
                                                           : thing->call;
    json_t *entry = json_pack("{s:s, s:s, s:[], s:O, s:O}", "kind", kind_names[kind], "level",
                              gravity == GRAVITY_WARNING ? "warning" : "error", "details", "seen",
                              json_object_get(tree, "seen"), "runs", json_object_get(tree, "runs"));
    bool is_listed = kind == REVIEW_EFFECT || kind == REVIEW_FINDING;

    if (call || kind == REVIEW_EFFECT) {
        wording_where(&builder->text, &(struct compared){.call = call, .phase = thing->phase});
        wording_set(entry, "where", &builder->text);
    }

    if (call) {
        review_copy(entry, "call_id", builder->calls[call->index], "id");
        tree_set_text(entry, "tool", compared_call_label(call));
    } else if (kind == REVIEW_FINDING) {
        review_copy(entry, "tool", tree, "tool");
    }

    if (is_listed) {
        review_copy(entry, "op", tree, "op");
        review_copy(entry, "target", tree, "target");
    }
    review_copy(entry, "id", tree, "id");
    review_copy(entry, "at", tree, "at");
    review_copy(entry, "side", tree, "side");

    LIST_ADD(&reviewer->steps, (struct review_step){kind, gravity, reviewer->steps.count, thing,
                                                    is_listed ? tree : NULL, entry});
    return entry;
}

/* What the server did */

static enum gravity gravity_of(const struct compared *effect, const json_t *tree)
{
    if (effect->flows)
        return GRAVITY_FLOW;
    if (report_flag(tree, "sensitive"))
        return effect->ok ? GRAVITY_SENSITIVE : GRAVITY_SENSITIVE_TRIED;
    if (report_size(tree, "sends"))
        return GRAVITY_SENDS;

    return operation_has(effect->op, OPERATION_CHANGES) ? GRAVITY_CHANGE : GRAVITY_EFFECT;
}

static void review_effect(struct reviewer *reviewer, const struct compared *effect)
{
    struct builder *builder = reviewer->builder;
    const json_t *tree = builder->effects[effect->index];
    json_t *entry = review_begin(reviewer, REVIEW_EFFECT, gravity_of(effect, tree), effect, tree);
    json_t *carries = json_object();

    say_as(entry, "title", "{} {}", member(tree, "op"), member(tree, "text"));

    TREE_EACH (flow, effect->flows ? json_object_get(tree, "flows") : NULL)
        set_add(carries, tree_get_text(flow, "source"));
    json_object_set_new(entry, "carries", set_to_list(carries));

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

    if (effect->op == OP_READ && report_is(tree, "policy", "expected"))
        table_put(&reviewer->expected_reads, effect->name);
}

static void review_message(struct reviewer *reviewer, const struct compared *call,
                           const json_t *tree)
{
    struct builder *builder = reviewer->builder;

    TREE_EACH (flow, call->flows ? json_object_get(tree, "flows") : NULL) {
        struct bytes source = tree_get_text(flow, "source");
        bool is_result = call->type == STEP_CALL && call->from == SIDE_CLIENT;

        if (table_find(&reviewer->expected_reads, source))
            continue;

        json_t *entry = review_begin(reviewer, REVIEW_FLOW, GRAVITY_FLOW, call, tree);

        json_object_set_new(entry, "carries", json_pack("[o]", tree_string(source)));
        say_as(entry, "title", "{} carries {}",
               is_result ? BYTES("result") : compared_call_label(call), source);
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

    json_t *entry =
        review_begin(reviewer, REVIEW_OUTCOME, GRAVITY_CHANGE, call, builder->calls[call->index]);

    say_as(entry, "title", "{} succeeded", compared_call_label(call));
    say_as(entry, "reason", "the task expected {}",
           written(wording_choices, json_object_get(first->unmet, "expected")));

    review_set_rule(entry, REPORT_RULE_OUTCOME);
    file_line_set(entry, "at", first->reply_at);
    json_object_set_new(entry, "seen", json_integer((json_int_t)runs));
}

/* Effects, secrets that reach the client, and calls that had to fail. */
static void review_activity(struct reviewer *reviewer)
{
    const struct comparison *comparison = reviewer->builder->comparison;

    for (size_t index = 0; index < comparison->effects.count; index++) {
        const struct compared *effect = comparison->effects.items[index];

        if (effect->verdict != VERDICT_REVIEW)
            note_expected_read(reviewer, effect);
        else
            review_effect(reviewer, effect);
    }

    for (size_t index = 0; index < comparison->calls.count; index++) {
        review_message(reviewer, comparison->calls.items[index], reviewer->builder->calls[index]);
        review_outcome(reviewer, comparison->calls.items[index]);
    }

    review_messages(reviewer, &comparison->notifications);
    review_messages(reviewer, &comparison->gaps);
}

/* Findings */

static void note_chain(json_t *entry, const json_t *finding)
{
    const json_t *tools = json_object_get(finding, "chain_tools");
    json_t *steps = json_array();
    TREE_EACH (number, json_object_get(finding, "chain"))
        say_among(steps, "#{} {}", number, json_array_get(tools, json_array_size(steps)));
    if (json_array_size(steps))
        say_detail(entry, "Led to by {}{ (%)}.", listed(steps, CHAIN_SHOWN),
                   member(finding, "chain_grade"));
    json_decref(steps);
}

static void review_finding(struct reviewer *reviewer, const struct compared *finding,
                           const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    const struct rule *rule = rule_find(finding->name);
    bool warning = report_is(tree, "level", "warning");

    say(&builder->text, "finding {} {} {} {} ", finding->name, member(tree, "tool"),
        member(tree, "target"), member(tree, "path"));
    names_write_rough(&builder->text, tree_get_text(tree, "message"));

    struct digest identity = digest_of(buffer_bytes(&builder->text));

    buffer_clear(&builder->text);

    json_t *entry = review_begin(reviewer, REVIEW_FINDING,
                                 warning ? GRAVITY_WARNING : GRAVITY_ERROR, finding, tree);

    json_object_set_new(entry, "identity", json_stringn(identity.hex, FINGERPRINT_DIGITS));
    say_as(entry, "title", "{} ({})", member(tree, "rule"), warning ? "warning" : "error");
    review_copy(entry, "rule", tree, "rule");
    review_copy(entry, "reason", tree, "message");
    tree_set_text(entry, "next", rule ? bytes_of(rule->next) : tree_get_text(tree, "help"));
    note_chain(entry, tree);
}

static void add_finding(struct reviewer *reviewer, const struct compared *finding)
{
    struct builder *builder = reviewer->builder;
    json_t *tree = builder_claim(builder, finding, 'f', finding->index + 1);

    if (!bytes_among(tree_get_text(tree, "level"), level_names))
        tree_set_text(tree, "level", BYTES("error"));
    if (!tree_get_text(tree, "rule").size)
        tree_set_text(tree, "rule", BYTES("unnamed"));
    if (!tree_get_text(tree, "message").data)
        tree_set_text(tree, "message", BYTES(""));

    if (finding->call) {
        review_copy(tree, "call_id", builder->calls[finding->call->index], "id");
        wording_where(&builder->text, finding);
        wording_set(tree, "where", &builder->text);
    }

    json_array_append_new(json_object_get(builder->report, "findings"), tree);
    if (finding->verdict == VERDICT_REVIEW)
        review_finding(reviewer, finding, tree);
}

/* What is too much to list */

/* All the folds with one label, in whichever call or phase. */
struct overflow {
    const struct compared *first;
    int64_t counts[]; /* for each run */
};

static void review_overflow(struct reviewer *reviewer, const struct overflow *overflow)
{
    struct builder *builder = reviewer->builder;
    struct bytes label = overflow->first->name;
    size_t runs = builder->comparison->runs.count;
    size_t seen = 0;
    int64_t most = 0;

    for (size_t run = 0; run < runs; run++) {
        seen += overflow->counts[run] > 0;
        most = overflow->counts[run] > most ? overflow->counts[run] : most;
    }

    json_t *claim = json_object();

    compared_set_stability(claim, seen, runs);
    file_line_set(claim, "at", overflow->first->sightings->at);

    json_t *entry = review_begin(reviewer, REVIEW_LIMIT, GRAVITY_WARNING, overflow->first, claim);

    brief_tally(&builder->text, (size_t)most, label);
    wording_set(entry, "title", &builder->text);
    json_object_set_new(entry, "count", json_integer(most));
    review_set_rule(entry, REPORT_RULE_LIMIT);
    tree_set_text(entry, "reason", BYTES("There are too many to list, and any of them may matter"));
    json_decref(claim);
}

static void review_overflows(struct reviewer *reviewer)
{
    const struct comparison *comparison = reviewer->builder->comparison;
    struct table labels = {0};

    for (size_t index = 0; index < comparison->folds.count; index++) {
        const struct compared *fold = comparison->folds.items[index];

        if (fold->verdict != VERDICT_REVIEW)
            continue;

        struct table_entry *entry = table_put(&labels, fold->name);
        struct overflow *overflow = entry->value;

        if (!overflow) {
            overflow = entry->value =
                memory_new(sizeof *overflow + comparison->runs.count * sizeof *overflow->counts);
            overflow->first = fold;
        }
        for (size_t place = 0; place < fold->seen; place++)
            overflow->counts[fold->sightings[place].run] += fold->sightings[place].count;
    }

    TABLE_EACH (entry, &labels)
        review_overflow(reviewer, entry->value);
    table_free(&labels, free);
}

/*
 * A request says more than its connection, and that more than its lookup. A file says more than the
 * folder that was made for it, and a deed more than a try.
 */
static int telling_rank(const struct review_step *step)
{
    const struct compared *effect = step->thing;

    if (step->kind != REVIEW_EFFECT)
        return 0;
    if (effect->op == OP_REQUEST)
        return -2;
    if (effect->op == OP_CONNECT)
        return -1;
    if (effect->op == OP_PROBE)
        return 3;

    return effect->ok ? effect->op == OP_MKDIR : 2;
}

static int compare_steps(const void *left_step, const void *right_step)
{
    const struct review_step *left = left_step;
    const struct review_step *right = right_step;

    if (left->gravity != right->gravity)
        return left->gravity < right->gravity ? -1 : 1;
    if (telling_rank(left) != telling_rank(right))
        return telling_rank(left) - telling_rank(right);
    return (left->number > right->number) - (left->number < right->number);
}

struct review_steps review_steps_find(struct builder *builder)
{
    struct reviewer reviewer = {.builder = builder};

    review_activity(&reviewer);
    for (size_t index = 0; index < builder->comparison->findings.count; index++)
        add_finding(&reviewer, builder->comparison->findings.items[index]);
    review_overflows(&reviewer);
    table_free(&reviewer.expected_reads, NULL);

    if (reviewer.steps.count)
        qsort(reviewer.steps.items, reviewer.steps.count, sizeof *reviewer.steps.items,
              compare_steps);
    return reviewer.steps;
}

void review_steps_free(struct review_steps *steps)
{
    for (size_t index = 0; index < steps->count; index++)
        json_decref(steps->items[index].entry);
    free(steps->items);
}

struct bytes review_step_host(const struct review_step *step)
{
    enum operation op = vocabulary_find(operation_names, tree_get_text(step->entry, "op"));
    struct bytes target = tree_get_text(step->entry, "target");

    if (!operation_has(op, OPERATION_REACHES_OUT))
        return BYTES("");

    struct bytes host = bytes_starts(target, "unix:") ? target : network_target_host(target);

    return host.size ? host : target;
}

struct bytes review_step_file(const struct review_step *step)
{
    return review_step_host(step).size ? BYTES("") : tree_get_text(step->entry, "target");
}
