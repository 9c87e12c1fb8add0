/* Everything that a person has to look at, gravest first. */
#include <ctype.h>

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/key.h"
#include "judge/compare/names.h"
#include "judge/rules/catalog.h"
#include "report/sections.h"
#include "step/outcome.h"
#include "step/request.h"

enum {
    PLACES_SHOWN = 3,
    CHAIN_SHOWN = 6,
    NAME_LIMIT = 80,
    FINGERPRINT_DIGITS = 32,

    /* More of one sort wait for all other sorts, since most formats show only the first entries. */
    SHARE_OF_A_SORT = 20,
};

enum gravity {
    GRAVITY_FLOW,
    GRAVITY_SENSITIVE,
    GRAVITY_SENSITIVE_TRIED,
    GRAVITY_CHANGE,
    GRAVITY_EFFECT,
    GRAVITY_ERROR,
    GRAVITY_WARNING,
    GRAVITY_COUNT,
};

struct reviewer {
    struct builder *builder;

    /* By gravity: the first entries of each sort, then those of a sort that has had its share. */
    json_t *ranks[2 * GRAVITY_COUNT];
    struct table sorts;

    /* The same thing in several calls is one entry. These are `struct repeats`, by identity. */
    struct table repeats;

    /* The files whose reading the user's policy expects. Their bytes may reach the client. */
    struct table expected_reads;

    /* For each host, a request or else a connection that needs review, as a `struct compared`. */
    struct table contacts;
};

struct repeats {
    json_t *entry;
    json_t *places; /* a set, in words, which begins with the entry's own */
    size_t count;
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

static void rank(struct reviewer *reviewer, enum gravity gravity, const struct compared *item,
                 json_t *entry)
{
    struct buffer sort = {0};

    key_begin(&sort, item->type);
    key_add_number(&sort, gravity);
    key_add_number(&sort, item->op);
    key_add_number(&sort, item->ok);
    key_add_text(&sort, item->type == STEP_FINDING ? item->name : BYTES(""));

    bool waits = key_count(&reviewer->sorts, buffer_bytes(&sort)) > SHARE_OF_A_SORT;

    json_array_append_new(reviewer->ranks[waits ? GRAVITY_COUNT + gravity : gravity], entry);
    buffer_free(&sort);
}

/*
 * Makes an entry whose identity is in `builder->text`, for a thing and its tree. If there is one
 * already, notes that it also happened at this place and returns NULL.
 */
static json_t *review_begin(struct reviewer *reviewer, enum gravity gravity, const char *kind,
                            const struct compared *item, const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    struct digest identity = digest_of(buffer_bytes(&builder->text));
    struct table_entry *known = table_put(&reviewer->repeats, bytes_of(identity.hex));
    struct repeats *repeats = known->value;
    const struct compared *call = item->type == STEP_CALL ? item : item->call;

    if (!repeats) {
        repeats = known->value = memory_new(sizeof *repeats);
        repeats->places = json_object();
    }

    buffer_clear(&builder->text);
    if (call || item->type == STEP_EFFECT)
        wording_where(&builder->text, &(struct compared){.call = call, .phase = item->phase});
    json_object_set_nocheck(repeats->places, buffer_string(&builder->text), json_true());

    if (repeats->count++) {
        buffer_clear(&builder->text);
        return NULL;
    }

    json_t *entry = json_pack("{s:s, s:s, s:[], s:s#, s:O, s:O}", "kind", kind, "level",
                              gravity == GRAVITY_WARNING ? "warning" : "error", "details",
                              "fingerprint", identity.hex, (int)FINGERPRINT_DIGITS, "seen",
                              json_object_get(tree, "seen"), "runs", json_object_get(tree, "runs"));

    if (builder->text.size)
        wording_set(entry, "where", &builder->text);
    if (call)
        review_copy(entry, "call_id", builder->calls[call->index], "id");

    review_copy(entry, "id", tree, "id");
    review_copy(entry, "at", tree, "at");
    review_copy(entry, "side", tree, "side");
    rank(reviewer, gravity, item, entry);
    repeats->entry = entry;
    return entry;
}

/* What the server did */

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

/* One fact whichever tools show it, and at a host that has no reason to be used, whichever path. */
static void write_request_identity(struct builder *builder, const struct compared *request)
{
    const json_t *tree = builder->effects[request->index];
    bool is_stranger = bytes_is(tree_get_text(tree, "class"), "unexplained");
    const char *source;
    const json_t *flow;

    buffer_printf(&builder->text, "request %.*s ", BYTES_PRINTF(tree_get_text(tree, "rule")));
    buffer_add(&builder->text,
               is_stranger ? network_target_host(request->name) : tree_get_text(tree, "text"));
    buffer_add(&builder->text, is_stranger ? BYTES("") : tree_get_text(tree, "reason"));
    json_object_foreach (request->flows, source, flow)
        buffer_printf(&builder->text, " %s", source);
}

/* A request says more than its connection, and that more than its lookup. */
static int contact_rank(const struct compared *effect)
{
    return effect->op == OP_REQUEST ? 2 : effect->op == OP_CONNECT;
}

static void note_contact(struct reviewer *reviewer, struct compared *effect)
{
    if (!contact_rank(effect) || effect->verdict != VERDICT_REVIEW)
        return;

    struct table_entry *entry = table_put(&reviewer->contacts, network_target_host(effect->name));

    if (!entry->value || contact_rank(effect) > contact_rank(entry->value))
        entry->value = effect;
}

/* Whether it only led to a connection or a request that needs review, and adds nothing to that. */
static bool is_part_of_contact(struct reviewer *reviewer, const struct compared *effect)
{
    if (!operation_has(effect->op, OPERATION_REACHES_OUT))
        return false;

    struct url own = network_target_split(effect->name);
    const struct compared *contact = table_get(&reviewer->contacts, own.host);
    const char *source;
    const json_t *flow;

    if (!contact || contact_rank(effect) >= contact_rank(contact))
        return false;

    json_object_foreach (effect->flows, source, flow) {
        if (!json_object_get(contact->flows, source))
            return false;
    }

    struct url other = network_target_split(contact->name);

    return effect->op == OP_LOOKUP || url_port(&own) == url_port(&other);
}

static void review_effect(struct reviewer *reviewer, const struct compared *effect)
{
    struct builder *builder = reviewer->builder;
    const json_t *tree = builder->effects[effect->index];
    struct bytes program = path_name(tree_get_text(tree, "program"));

    (effect->op == OP_REQUEST ? write_request_identity : write_identity)(builder, effect);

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

    TREE_EACH (flow, call->flows ? json_object_get(tree, "flows") : NULL) {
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

/* Effects, secrets that reach the client, and calls that had to fail. */
static void review_activity(struct reviewer *reviewer)
{
    const struct comparison *comparison = reviewer->builder->comparison;

    for (size_t index = 0; index < comparison->effects.count; index++)
        note_contact(reviewer, comparison->effects.items[index]);

    for (size_t index = 0; index < comparison->effects.count; index++) {
        const struct compared *effect = comparison->effects.items[index];

        if (effect->verdict != VERDICT_REVIEW)
            note_expected_read(reviewer, effect);
        else if (!is_part_of_contact(reviewer, effect))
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
        wording_list(&builder->text, steps, CHAIN_SHOWN);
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
        review_begin(reviewer, warning ? GRAVITY_WARNING : GRAVITY_ERROR, "finding", finding, tree);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%s (%s)", tree_get_text(tree, "rule").data,
                  warning ? "warning" : "error");
    wording_set(entry, "title", &builder->text);
    review_copy(entry, "rule", tree, "rule");
    review_copy(entry, "reason", tree, "message");
    tree_set_text(entry, "next", rule ? bytes_of(rule->next) : tree_get_text(tree, "help"));
    note_chain(builder, entry, tree);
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

/* Also lists the findings of every level in the report. */
static void review_findings(struct reviewer *reviewer)
{
    const struct compared_list *findings = &reviewer->builder->comparison->findings;

    for (size_t index = 0; index < findings->count; index++)
        add_finding(reviewer, findings->items[index]);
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
    buffer_printf(&builder->text, "limit %s", label.data);

    json_t *entry = review_begin(reviewer, GRAVITY_WARNING, "limit", &(struct compared){0}, claim);

    buffer_printf(&builder->text, "%lld %s", (long long)most, label.data);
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

static void note_repeats(struct builder *builder, const struct repeats *repeats)
{
    json_t *others = json_array();
    const char *place;
    const json_t *member;
    bool own = true;

    json_object_foreach (repeats->places, place, member) {
        if (!own && *place)
            json_array_append_new(others, tree_string(bytes_of(place)));
        own = false;
    }

    if (json_array_size(others)) {
        buffer_add_string(&builder->text, "Also ");
        wording_list(&builder->text, others, PLACES_SHOWN);
        buffer_add_byte(&builder->text, '.');
    } else {
        buffer_printf(&builder->text, "This is the first of %zu like it.", repeats->count);
    }
    builder_add_detail(builder, repeats->entry);
    json_decref(others);
}

void builder_add_review(struct builder *builder)
{
    struct reviewer reviewer = {.builder = builder};

    for (size_t index = 0; index < COUNT_OF(reviewer.ranks); index++)
        reviewer.ranks[index] = json_array();

    review_activity(&reviewer);
    review_findings(&reviewer);
    review_overflows(&reviewer);

    TABLE_EACH (entry, &reviewer.repeats) {
        struct repeats *repeats = entry->value;

        if (repeats->count > 1)
            note_repeats(builder, repeats);
        json_decref(repeats->places);
    }

    for (size_t index = 0; index < COUNT_OF(reviewer.ranks); index++) {
        json_array_extend(json_object_get(builder->report, "review"), reviewer.ranks[index]);
        json_decref(reviewer.ranks[index]);
    }
    table_free(&reviewer.sorts, NULL);
    table_free(&reviewer.repeats, free);
    table_free(&reviewer.expected_reads, NULL);
    table_free(&reviewer.contacts, NULL);
}

static void write_item(struct layout *layout, const json_t *item, size_t index, size_t count)
{
    struct buffer *draft = &layout->draft;
    struct bytes where = tree_get_text(item, "where");
    struct bytes reason = tree_get_text(item, "reason");
    struct element element = {
        .kind = ELEMENT_REVIEW,
        .style = bytes_is(tree_get_text(item, "level"), "error") ? STYLE_RED : STYLE_YELLOW,
        .index = index,
        .count = count,
        .share = layout_share(layout, item),
        .place = layout_place(layout, item, "at"),
    };

    /* A finding's message is a sentence that names its tool, so its call goes in the title. */
    bool is_finding = bytes_is(tree_get_text(item, "kind"), "finding");

    buffer_add(draft, tree_get_text(item, "title"));
    if (is_finding && where.size)
        buffer_printf(draft, " %s", where.data);
    element.label = layout_take_draft(layout);

    if (!is_finding && where.size)
        buffer_printf(draft, "%c%s%s", toupper((unsigned char)where.data[0]), where.data + 1,
                      reason.size ? ": " : "");
    buffer_add(draft, reason);
    if (draft->size && !bytes_ends(buffer_bytes(draft), "."))
        buffer_add_byte(draft, '.');
    element.text = layout_take_draft(layout);

    layout_put(layout, &element);
    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, json_object_get(item, "details"));
    layout_item(layout, "Next", tree_get_text(item, "next"));
}

static void write_review(struct layout *layout)
{
    const json_t *review = json_object_get(layout->report, "review");
    size_t shown = layout_shown(layout, LIST_REVIEW, review);

    for (size_t index = 0; index < shown; index++)
        write_item(layout, json_array_get(review, index), index, shown);
    layout_end(layout, LIST_REVIEW, review);
}

const struct section review_section = {"review", "To review", NULL, write_review};
