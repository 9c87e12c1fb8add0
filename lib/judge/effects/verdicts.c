#include "judge/effects/verdicts.h"

#include "base/memory.h"
#include "base/spelling.h"
#include "judge/effects/condition.h"
#include "judge/effects/file.h"
#include "judge/effects/network.h"
#include "judge/effects/sent.h"

enum {
    ROW_LIMIT = 512,
    ID_SIZE_LIMIT = 64,
};

/* Where a user's new row goes, unless it says. A broad excuse must not cover a key by accident. */
static const char first_danger[] = "unreadable";
static const char first_explanation[] = "named-program";

/* The rows for `expect` and `baseline`. What follows the hyphen is the step's `policy`. */
static const char *const policy_rows[] = {"policy-expected", "policy-baseline", "policy-new", NULL};

struct verdict_row {
    struct bytes id;
    const json_t *builtin; /* either may be NULL; the user's keys count first */
    const json_t *user;

    const struct condition *when;
    enum verdict verdict;
    enum effect_class class;
    const struct phrase *reason;
    const struct phrase *next;
    const struct phrase *fold;
    const struct condition *fold_when;
    const struct condition *bookkeeping;
    bool is_of_policy;

    const struct verdict_row *below;
    struct shortcut **shortcuts; /* to the choice among the rows from this one down */
};

/* All that the table's conditions say of an effect. */
struct row_choice {
    const struct verdict_row *row;
    bool is_sensitive;
    bool may_fold;
    bool is_bookkeeping;
};

struct verdict_table {
    const struct document *builtin;
    const struct document *user;
    struct language language;
    const struct condition *sensitive;
    const struct condition *bookkeeping;

    struct verdict_row *items;
    size_t count;
    size_t capacity;
};

static struct judgement decide_from(const struct verdict_row *row, struct facts *facts);

/* What the rows below the one that asks would say. */
static const struct judgement *otherwise(const struct facts *facts)
{
    if (!facts->otherwise->row) {
        struct facts below = *facts;

        below.otherwise = &(struct judgement){0};
        *facts->otherwise = decide_from(facts->row->below, &below);
    }
    return facts->otherwise;
}

static bool is_otherwise(const struct facts *facts, unsigned verdict)
{
    return otherwise(facts)->verdict == verdict;
}

static struct bytes otherwise_reason(const struct facts *facts)
{
    return otherwise(facts)->reason;
}

static struct bytes otherwise_objection(const struct facts *facts)
{
    return is_otherwise(facts, VERDICT_REVIEW) ? otherwise_reason(facts) : BYTES_ABSENT;
}

static struct bytes otherwise_fold(const struct facts *facts)
{
    return otherwise(facts)->fold;
}

static bool is_otherwise_bookkeeping(const struct facts *facts)
{
    return otherwise(facts)->bookkeeping;
}

static const struct fact otherwise_facts[] = {
    {"otherwise", .members = verdict_names, .member_holds = is_otherwise},
    {"otherwise.reason", .text = otherwise_reason},
    {"otherwise.objection", .text = otherwise_objection},
    {"otherwise.fold", .text = otherwise_fold},
    {"otherwise.bookkeeping", .holds = is_otherwise_bookkeeping},
    {0},
};

/* A file has a class of its own. A host has only the one that some row gives it. */
static enum effect_class class_by(const struct verdict_row *row, const struct facts *facts)
{
    if (row->class != CLASS_UNKNOWN)
        return row->class;
    if (facts->otherwise->row || (facts->subject & SUBJECT_NETWORK && row->below))
        return otherwise(facts)->class;

    return facts->subject == SUBJECT_FILE ? facts->class : CLASS_EXTERNAL;
}

static struct judgement apply(const struct row_choice *choice, struct facts *facts)
{
    const struct verdict_row *row = facts->row = choice->row;
    struct judgement judgement = {
        .row = row,
        .verdict = row->verdict,
        .reason = phrase_fill(row->reason, facts),
        .sensitive = choice->is_sensitive,
    };

    /* Whatever a row says, these are never passed over. */
    bool is_news = row->verdict == VERDICT_REVIEW || facts->carried != CARRIED_NOTHING;
    bool is_shown = is_news || facts->changes || (judgement.sensitive && facts->op != OP_PROBE);

    if (row->verdict == VERDICT_REVIEW)
        judgement.next = phrase_fill(row->next, facts);
    if (choice->may_fold && !is_shown)
        judgement.fold = phrase_fill(row->fold, facts);

    judgement.bookkeeping = choice->is_bookkeeping && !is_news;
    judgement.is_objected_to =
        facts->otherwise->row ? facts->otherwise->is_objected_to : row->verdict == VERDICT_REVIEW;
    judgement.class = class_by(row, facts);
    return judgement;
}

static struct judgement decide_from(const struct verdict_row *row, struct facts *facts)
{
    const struct row_choice *known = shortcut_follow(*row->shortcuts, facts);
    struct verdict_table *table = facts->judge->context.policy->verdicts;

    if (known)
        return apply(known, facts);

    /* The last row takes whatever is left. */
    shortcut_begin(&table->language, row->shortcuts, facts);
    for (facts->row = row; row->below && !condition_holds(row->when, facts); facts->row = row) {
        if (facts->otherwise->row)
            return *facts->otherwise;
        row = row->below;
    }

    struct row_choice choice = {.row = row};

    choice.is_sensitive = condition_holds(table->sensitive, facts);
    choice.may_fold = !row->fold_when || condition_holds(row->fold_when, facts);
    choice.is_bookkeeping =
        condition_holds(row->bookkeeping, facts) || condition_holds(table->bookkeeping, facts);

    shortcut_end(facts, &choice, sizeof choice);
    return apply(&choice, facts);
}

struct judgement verdicts_decide(const struct verdict_table *table, struct facts *facts)
{
    struct judgement below = {0};

    facts->otherwise = &below;

    struct judgement judgement = decide_from(table->items, facts);

    facts->otherwise = NULL;
    return judgement;
}

void verdicts_write(const struct judgement *judgement, const struct facts *facts)
{
    const struct verdict_row *row = judgement->row;
    struct effect effect = *facts->effect;

    effect.class = judgement->class;
    effect.verdict = judgement->verdict;
    effect.reason = judgement->reason.data ? judgement->reason : row->id;
    effect.rule = row->id;
    effect.fold = judgement->fold;
    effect.next = judgement->next;
    effect.host_role = judgement->fold.data ? BYTES_ABSENT : network_role(facts);
    effect.telemetry = facts->op == OP_REQUEST && sent_is_telemetry(facts);
    effect.sensitive = judgement->sensitive;
    effect.bookkeeping = judgement->bookkeeping;

    if (row->is_of_policy)
        effect.policy = bytes_from(row->id, strlen("policy-"));
    if (row->is_of_policy && facts->entry) {
        effect.policy_line = (int64_t)facts->entry->line;
        effect.note = tree_get_text(facts->entry->object, "note");
    }
    step_update_effect(facts->step, &effect);
}

void verdicts_erase(struct step *step)
{
    static const char *const fields[] = {
        "class",  "verdict",     "reason", "rule",  "fold", "next",      "sensitive", "bookkeeping",
        "policy", "policy_line", "note",   "facts", "row",  "host_role", "telemetry",
    };

    for (size_t index = 0; index < COUNT_OF(fields); index++)
        step_remove(step, fields[index]);
}

static json_t *section_of(const struct document *document, const char *key)
{
    return document ? json_object_get(document_root(document), key) : NULL;
}

/* The user's value for `key` if there is one, and else the built-in one. */
static struct written find_key(const struct verdict_table *table, const json_t *builtin,
                               const json_t *user, const char *key)
{
    if (json_object_get(user, key) || !builtin)
        return (struct written){table->user, user, key, .is_final = true};

    return (struct written){table->builtin, builtin, key, .is_final = true};
}

static struct written find_in_row(const struct verdict_table *table, const struct verdict_row *row,
                                  const char *key)
{
    struct written where = find_key(table, row->builtin, row->user, key);

    where.is_final = row == &table->items[table->count - 1];
    return where;
}

static const json_t *value_of(struct written where)
{
    return json_object_get(where.object, where.key);
}

/* "@NAME" stands for that text of `advice`, if there is one. */
static struct written find_advice(const struct verdict_table *table, const struct verdict_row *row)
{
    struct written where = find_in_row(table, row, "next");
    struct bytes name = tree_text(value_of(where));

    if (!bytes_skip(&name, "@"))
        return where;

    return find_key(table, section_of(table->builtin, "advice"), section_of(table->user, "advice"),
                    name.data);
}

void verdicts_explain(const struct verdict_table *table, const struct judgement *judgement,
                      struct facts *facts)
{
    const struct verdict_row *row = judgement->row;
    json_t *holding = language_explain(&table->language, facts);
    json_t *spelt = json_object();

    json_object_update(spelt, (json_t *)row->builtin);
    json_object_update(spelt, (json_t *)row->user);
    step_set_tree(facts->step, "row", spelt);
    step_set_tree(facts->step, "facts", holding);
    json_decref(spelt);
    json_decref(holding);
}

static bool read_terms(struct verdict_table *table, struct error *error)
{
    json_t *builtin = section_of(table->builtin, "terms");
    json_t *user = section_of(table->user, "terms");
    const char *name;
    const json_t *term;

    json_object_foreach (builtin, name, term) {
        if (!language_add_term(&table->language, find_key(table, builtin, user, name), error))
            return false;
    }

    json_object_foreach (user, name, term) {
        if (!json_object_get(builtin, name) &&
            !language_add_term(&table->language, find_key(table, NULL, user, name), error))
            return false;
    }

    table->sensitive = condition_of_name(&table->language, "sensitive");
    table->bookkeeping = condition_of_name(&table->language, "bookkeeping");
    return true;
}

/* Its place in the table, or the count if there is none. */
static size_t find_row(const struct verdict_table *table, struct bytes id)
{
    size_t index = 0;

    while (index < table->count && !bytes_equal(table->items[index].id, id))
        index++;
    return index;
}

static bool fail_on_id(const struct verdict_table *table, const json_t *object, const char *key,
                       const char *hint, struct error *error)
{
    const char *ids[ROW_LIMIT + 1] = {0};
    struct bytes id = tree_get_text(object, key);

    for (size_t index = 0; index < table->count; index++)
        ids[index] = table->items[index].id.data;

    return document_fail(table->user, object, key, error,
                         "no row has the id \"%s\"; did you mean \"%s\"?%s", id.data,
                         spelling_nearest(id, ids), hint);
}

static bool check_row(const struct document *document, const json_t *object, struct error *error)
{
    enum {
        CONDITION = DOCUMENT_STRING | DOCUMENT_STRINGS
    };
    static const struct document_key keys[] = {
        {"id", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {"when", CONDITION},
        {"verdict", DOCUMENT_STRING},
        {"class", DOCUMENT_STRING},
        {"reason", DOCUMENT_STRING},
        {"next", DOCUMENT_STRING},
        {"fold", DOCUMENT_STRING},
        {"fold_when", CONDITION},
        {"bookkeeping", CONDITION},
        {"before", DOCUMENT_STRING},
        {"note", DOCUMENT_STRING},
        {0},
    };

    if (!document_check(document, object, keys, error) ||
        !document_check_choice(document, object, "verdict", verdict_names, error) ||
        !document_check_choice(document, object, "class", class_names, error))
        return false;

    struct bytes id = tree_get_text(object, "id");

    if (!id.size || id.size > ID_SIZE_LIMIT ||
        strspn(id.data, "abcdefghijklmnopqrstuvwxyz0123456789-") != id.size)
        return document_fail(document, object, "id", error,
                             "an id is up to %d lower-case letters, digits and hyphens",
                             ID_SIZE_LIMIT);
    return true;
}

static bool add_user_row(struct verdict_table *table, const json_t *object, struct error *error)
{
    struct bytes before = tree_get_text(object, "before");
    bool is_for_review = bytes_is(tree_get_text(object, "verdict"), "review");
    struct bytes usual = bytes_of(is_for_review ? first_danger : first_explanation);
    size_t place = find_row(table, before.data ? before : usual);

    if (!json_object_get(object, "when"))
        return fail_on_id(table, object, "id", " A new row needs \"when\".", error);
    if (!json_object_get(object, "verdict") || !json_object_get(object, "reason"))
        return document_fail(table->user, object, NULL, error,
                             "a new row needs \"verdict\" and \"reason\"");
    if (place == table->count)
        return fail_on_id(table, object, "before", "", error);
    if (table->count == ROW_LIMIT)
        return document_fail(table->user, object, NULL, error, "there can be at most %d rows",
                             ROW_LIMIT);

    LIST_ADD(table, (struct verdict_row){0});
    memmove(&table->items[place + 1], &table->items[place],
            (table->count - 1 - place) * sizeof *table->items);
    table->items[place] = (struct verdict_row){.id = tree_get_text(object, "id"), .user = object};
    return true;
}

static bool take_user_row(struct verdict_table *table, const json_t *object, struct error *error)
{
    size_t place = find_row(table, tree_get_text(object, "id"));

    if (place == table->count)
        return add_user_row(table, object, error);

    if (table->items[place].user)
        return document_fail(table->user, object, "id", error, "two rows have the id \"%s\"",
                             table->items[place].id.data);
    if (json_object_get(object, "before"))
        return document_fail(table->user, object, "before", error,
                             "a built-in row cannot be moved; add one with an id of your own");
    if (place + 1 == table->count && json_object_get(object, "when"))
        return document_fail(table->user, object, "when", error,
                             "the last row takes whatever is left, and has no condition");

    table->items[place].user = object;
    return true;
}

static bool gather_rows(struct verdict_table *table, struct error *error)
{
    const json_t *object;
    size_t index;

    json_array_foreach (section_of(table->builtin, "verdicts"), index, object)
        LIST_ADD(table, (struct verdict_row){.id = tree_get_text(object, "id"), .builtin = object});

    json_array_foreach (section_of(table->user, "verdicts"), index, object) {
        if (!json_is_object(object))
            return document_fail(table->user, document_root(table->user), "verdicts", error,
                                 "item %zu of \"verdicts\" must be an object", index + 1);

        if (!check_row(table->user, object, error) || !take_user_row(table, object, error))
            return false;
    }
    return true;
}

/* Each leaves NULL for a key that is not there. */
static bool read_condition(struct verdict_table *table, struct written where,
                           const struct condition **condition, struct error *error)
{
    *condition = value_of(where) ? condition_read(&table->language, where, error) : NULL;
    return *condition || !value_of(where);
}

static bool read_phrase(struct verdict_table *table, struct written where,
                        const struct phrase **phrase, struct error *error)
{
    *phrase = value_of(where) ? phrase_read(&table->language, where, error) : NULL;
    return *phrase || !value_of(where);
}

static bool read_advice(struct verdict_table *table, struct verdict_row *row, struct error *error)
{
    struct written next = find_in_row(table, row, "next");
    struct written advice = find_advice(table, row);

    if (value_of(next) && !value_of(advice))
        return document_fail(next.document, next.object, "next", error,
                             "\"advice\" has no text called \"%s\"", advice.key);

    if (!value_of(next) && row->verdict == VERDICT_REVIEW)
        advice = find_key(table, section_of(table->builtin, "advice"),
                          section_of(table->user, "advice"), "default");

    return read_phrase(table, advice, &row->next, error);
}

static bool read_row(struct verdict_table *table, struct verdict_row *row, struct error *error)
{
    row->verdict =
        vocabulary_find(verdict_names, tree_text(value_of(find_in_row(table, row, "verdict"))));
    row->class =
        vocabulary_find(class_names, tree_text(value_of(find_in_row(table, row, "class"))));
    row->is_of_policy = bytes_among(row->id, policy_rows);

    return read_condition(table, find_in_row(table, row, "when"), &row->when, error) &&
           read_condition(table, find_in_row(table, row, "fold_when"), &row->fold_when, error) &&
           read_condition(table, find_in_row(table, row, "bookkeeping"), &row->bookkeeping,
                          error) &&
           read_phrase(table, find_in_row(table, row, "reason"), &row->reason, error) &&
           read_phrase(table, find_in_row(table, row, "fold"), &row->fold, error) &&
           read_advice(table, row, error);
}

static bool read_rows(struct verdict_table *table, struct error *error)
{
    for (size_t index = 0; index < table->count; index++) {
        struct verdict_row *row = &table->items[index];

        row->below = index + 1 < table->count ? row + 1 : NULL;
        row->shortcuts = arena_new(&table->language.arena, sizeof *row->shortcuts);
        if (!read_row(table, row, error))
            return false;
    }

    return true;
}

struct verdict_table *verdicts_read(const struct document *builtin, const struct document *user,
                                    struct error *error)
{
    struct verdict_table *table = memory_new(sizeof *table);

    table->builtin = builtin;
    table->user = user;
    language_add_facts(&table->language, effect_facts, SUBJECT_ANY);
    language_add_facts(&table->language, file_facts, SUBJECT_FILE);
    language_add_facts(&table->language, network_facts, SUBJECT_HOST);
    language_add_facts(&table->language, sent_facts, SUBJECT_HOST);
    language_add_facts(&table->language, otherwise_facts, 0);

    if (read_terms(table, error) && gather_rows(table, error) && read_rows(table, error))
        return table;

    verdicts_free(table);
    return NULL;
}

void verdicts_free(struct verdict_table *table)
{
    if (!table)
        return;

    language_free(&table->language);
    free(table->items);
    free(table);
}
