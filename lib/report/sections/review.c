/* Everything that a person has to look at, gravest first. */
#include <ctype.h>

#include "base/memory.h"
#include "judge/compare/key.h"
#include "report/sections/reviewer.h"

enum {
    PLACES_SHOWN = 3,
    FINGERPRINT_DIGITS = 32,

    /* More of one sort wait for all other sorts, since most formats show only the first entries. */
    SHARE_OF_A_SORT = 20,
};

struct repeats {
    json_t *entry;
    json_t *places; /* a set, in words, which begins with the entry's own */
    size_t count;
};

void review_copy(json_t *to, const char *key, const json_t *from, const char *name)
{
    tree_set_text(to, key, tree_get_text(from, name));
}

void review_set_rule(json_t *entry, enum report_rule rule)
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

json_t *review_begin(struct reviewer *reviewer, enum gravity gravity, const char *kind,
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
