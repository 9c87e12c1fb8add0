#include "judge/compare/draft.h"

#include <math.h>

#include "base/memory.h"
#include "judge/compare/names.h"

enum {
    CONTRACT_LIMIT = 20000,
    FINDINGS_PER_RULE = 100,
    RULE_LIMIT = 200,
    NOTE_LIMIT = 200,
    SOURCE_LIMIT = 32,
    FOLD_LIMIT = 20000,
};

/* What a kept step does not need: payloads, and what `struct compared_value` holds. */
static const char *const bulky_fields[] = {
    "arguments", "params",       "result",        "error",       "payload",
    "meta",      "input_schema", "output_schema", "environment", "description",
};

void draft_begin(struct draft *draft, struct comparison *comparison, struct values *values)
{
    *draft = (struct draft){
        .comparison = comparison,
        .values = values,
        .run = comparison->runs.count - 1,
    };
}

void draft_free(struct draft *draft)
{
    struct compared_list *lists[] = {
        &draft->contract, &draft->calls,    &draft->processes, &draft->effects,
        &draft->folds,    &draft->findings, &draft->gaps,      &draft->notifications,
    };
    struct table *tables[] = {
        &draft->by_key,           &draft->calls_by_number, &draft->recent_overflow,
        &draft->processes_by_pid, &draft->counters,        &draft->expectations,
        &draft->server_labels,
    };

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t index = 0; index < lists[list]->count; index++)
            json_decref(lists[list]->items[index]->flows);
        free(lists[list]->items);
    }
    for (size_t table = 0; table < COUNT_OF(tables); table++)
        table_free(tables[table], NULL);
    novelty_free(&draft->folded_targets);

    buffer_free(&draft->key);
    buffer_free(&draft->line);
    arena_free(&draft->arena);
    *draft = (struct draft){0};
}

struct compared_run *draft_run(const struct draft *draft)
{
    return &draft->comparison->runs.items[draft->run];
}

void key_begin(struct buffer *key, enum step_type type)
{
    buffer_clear(key);
    buffer_add_byte(key, (char)type);
}

void key_add_number(struct buffer *key, uintptr_t number)
{
    buffer_add(key, TABLE_KEY(number));
}

void key_add_text(struct buffer *key, struct bytes text)
{
    key_add_number(key, text.size);
    buffer_add(key, text);
}

size_t key_count(struct table *counters, struct bytes key)
{
    struct table_entry *entry = table_put(counters, key);

    entry->value = (void *)((uintptr_t)entry->value + 1);
    return (uintptr_t)entry->value;
}

struct compared *draft_find(const struct draft *draft)
{
    return table_get(&draft->by_key, buffer_bytes(&draft->key));
}

struct compared *draft_add(struct draft *draft, struct compared_list *list, enum step_type type,
                           struct bytes name)
{
    struct compared *item = arena_new(&draft->arena, sizeof *item);
    struct sighting *sighting = arena_new(&draft->arena, sizeof *sighting);

    *sighting = (struct sighting){.run = draft->run, .time = NAN, .duration = NAN};
    *item = (struct compared){
        .type = type,
        .index = list->count,
        .origin = draft->run,
        .phase = PHASE_UNKNOWN,
        .name = arena_copy(&draft->arena, name),
        .sightings = sighting,
        .seen = 1,
    };

    LIST_ADD(list, item);
    table_put(&draft->by_key, buffer_bytes(&draft->key))->value = item;
    return item;
}

void draft_keep_step(struct draft *draft, struct compared *item, struct step *step)
{
    struct sighting *sighting = item->sightings;
    struct compared_run *run = draft_run(draft);

    sighting->at = arena_copy(&draft->arena, step_text(step, "at"));
    sighting->reply_at = arena_copy(&draft->arena, step_text(step, "reply_at"));
    sighting->call = step_integer(step, "call", 0);
    sighting->pid = step_integer(step, "pid", 0);
    sighting->time = step_real(step, "time", NAN);
    sighting->duration = step_real(step, "duration", NAN);
    item->server = arena_copy(&draft->arena, step_text(step, "server"));

    /* The set-up was recorded once, some time before the run. */
    if (item->phase != PHASE_INSTALL) {
        run->first_time = fmin(run->first_time, sighting->time);
        run->last_time = fmax(run->last_time, sighting->time + fmax(sighting->duration, 0));
    }

    for (size_t index = 0; index < COUNT_OF(bulky_fields); index++)
        step_remove(step, bulky_fields[index]);

    buffer_clear(&draft->line);
    step_write(&draft->line, step);
    item->line = arena_copy(&draft->arena, buffer_bytes(&draft->line));
}

static void keep_flow(struct compared *item, struct bytes source, json_t *flow)
{
    if (!item->flows)
        item->flows = json_object();

    if (json_object_size(item->flows) < SOURCE_LIMIT &&
        !json_object_getn(item->flows, source.data, source.size))
        json_object_setn_nocheck(item->flows, source.data, source.size, flow);

    item->sightings->carries = true;
}

void draft_keep_flows(struct compared *item, struct step *step)
{
    if (!step_has(step, "carries"))
        return;

    json_t *carries = step_tree(step, "carries");
    json_t *flows = step_tree(step, "flows");
    size_t index;
    json_t *value;

    json_array_foreach (flows, index, value) {
        if (tree_get_text(value, "source").data)
            keep_flow(item, tree_get_text(value, "source"), value);
    }
    json_array_foreach (carries, index, value) {
        if (json_is_string(value))
            keep_flow(item, tree_text(value), json_null());
    }

    json_decref(carries);
    json_decref(flows);
}

static struct compared *find_fold(struct draft *draft, const struct compared *within,
                                  struct bytes label)
{
    key_begin(&draft->key, STEP_OTHER);
    key_add_number(&draft->key, (uintptr_t)within->call);
    key_add_number(&draft->key, within->phase);
    key_add_text(&draft->key, label);
    return draft_find(draft);
}

struct compared *draft_fold(struct draft *draft, const struct compared *within, struct bytes label,
                            struct bytes at)
{
    struct compared *fold = find_fold(draft, within, label);

    if (!fold && draft->folds.count >= FOLD_LIMIT && within->verdict != VERDICT_REVIEW) {
        label = BYTES("other effects");
        fold = find_fold(draft, within, label);
    }
    if (fold)
        return fold;

    fold = draft_add(draft, &draft->folds, STEP_OTHER, label);
    fold->call = within->call;
    fold->phase = within->phase;
    fold->sightings->at = arena_copy(&draft->arena, at);
    return fold;
}

void draft_count_past_limit(struct draft *draft, const struct compared *within, const char *what,
                            struct step *step)
{
    bool review = within->verdict == VERDICT_REVIEW;
    struct bytes label =
        arena_printf(&step->arena, "further %s%s", what, review ? " to review" : "");
    struct compared *fold = draft_fold(draft, within, label, step_text(step, "at"));

    fold->past_limit = true;
    fold->verdict = review ? VERDICT_REVIEW : VERDICT_PLAUSIBLE;
    fold->sightings->count++;
}

static int64_t count_of(const struct step *step)
{
    int64_t count = step_integer(step, "count", 1);

    return count > 0 && count <= INT32_MAX ? count : 1;
}

static struct bytes listed_name(struct step *step)
{
    static const char *const fields[] = {"tool", "prompt", "resource", "uri", "name"};

    for (size_t index = 0; step->type != STEP_SERVER && index < COUNT_OF(fields); index++) {
        if (step_has(step, fields[index]))
            return step_text(step, fields[index]);
    }
    return BYTES("");
}

/* Of several listings in one run, the last one holds. */
static void take_contract(struct draft *draft, struct step *step)
{
    struct bytes name = listed_name(step);

    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, step_text(step, "server"));
    key_add_text(&draft->key, name);

    struct compared *item = draft_find(draft);

    if (!item && draft->contract.count >= CONTRACT_LIMIT) {
        draft_count_past_limit(draft, &(struct compared){.phase = PHASE_STARTUP}, "declarations",
                               step);
        return;
    }

    const struct compared_value *declared =
        values_take_contract(draft->values, draft_run(draft)->places, step);

    if (!item)
        item = draft_add(draft, &draft->contract, step->type, name);
    if (item->sightings->answer != declared)
        draft_keep_step(draft, item, step);

    item->sightings->answer = declared;
    item->sightings->count = 1;
    if (step->type == STEP_SERVER)
        table_put(&draft->server_labels, item->server);
    draft->comparison->has_several_servers |= draft->server_labels.count > 1;
}

/* A log that has no handshake may still label its servers. */
static void take_label(struct draft *draft, struct step *call)
{
    struct bytes label = step_text(call, "server");
    struct step server = {0};

    if (!label.size || bytes_is(label, "server") || table_find(&draft->server_labels, label) ||
        draft->contract.count >= CONTRACT_LIMIT)
        return;

    step_begin(&server, STEP_SERVER, draft_run(draft)->name);
    step_set_text(&server, "server", label);
    step_set_text(&server, "at", step_text(call, "at"));
    take_contract(draft, &server);
    step_free(&server);
}

static bool has_room_for_finding(struct draft *draft, struct bytes rule, enum verdict verdict)
{
    key_begin(&draft->key, STEP_FINDING);
    key_add_number(&draft->key, verdict);
    key_add_text(&draft->key, draft->rule_count < RULE_LIMIT ? rule : BYTES(""));

    size_t count = key_count(&draft->counters, buffer_bytes(&draft->key));

    draft->rule_count += count == 1;
    return count <= FINDINGS_PER_RULE;
}

static void take_finding(struct draft *draft, struct step *step)
{
    struct bytes rule = step_text(step, "rule");
    int64_t number = step_integer(step, "call", 0);
    enum verdict verdict = step_is(step, "level", "note") ? VERDICT_PLAUSIBLE : VERDICT_REVIEW;

    if (!has_room_for_finding(draft, rule, verdict)) {
        struct compared within = {.phase = PHASE_UNKNOWN, .verdict = verdict};

        draft_count_past_limit(draft, &within, "findings", step);
        return;
    }

    struct compared *finding = draft_add(draft, &draft->findings, STEP_FINDING, rule);

    finding->verdict = verdict;
    finding->call = table_get(&draft->calls_by_number, TABLE_KEY(number));
    finding->source = arena_copy(&draft->arena, step_text(step, "message"));
    finding->sightings->count = count_of(step);
    draft_keep_step(draft, finding, step);
}

/* Gaps and notifications are counted by their words, and past the limit all together. */
static void take_note(struct draft *draft, struct compared_list *list, struct step *step,
                      struct bytes name, struct bytes words)
{
    key_begin(&draft->key, step->type);
    key_add_text(&draft->key, name);
    names_write_rough(&draft->key, words);

    if (!draft_find(draft) && list->count >= NOTE_LIMIT) {
        name = BYTES("other");
        key_begin(&draft->key, step->type);
    }

    struct compared *item = draft_find(draft);

    if (!item) {
        item = draft_add(draft, list, step->type, name);
        item->source = arena_copy(&draft->arena, words);
        item->from = vocabulary_find(side_names, step_text(step, "from"));
        draft_keep_step(draft, item, step);
    }
    item->sightings->count += count_of(step);
    draft_keep_flows(item, step);
}

void draft_take(struct draft *draft, struct step *step)
{
    switch (step->type) {
    case STEP_SERVER:
    case STEP_TOOL:
    case STEP_PROMPT:
    case STEP_RESOURCE:
        take_contract(draft, step);
        break;
    case STEP_REQUEST:
    case STEP_CALL:
        take_label(draft, step);
        draft_take_call(draft, step);
        break;
    case STEP_PROCESS:
        draft_take_process(draft, step);
        break;
    case STEP_EFFECT:
        draft_take_effect(draft, step);
        break;
    case STEP_FINDING:
        take_finding(draft, step);
        break;
    case STEP_GAP:
        take_note(draft, &draft->gaps, step, step_text(step, "kind"), step_text(step, "message"));
        break;
    case STEP_NOTIFY:
        take_note(draft, &draft->notifications, step, step_text(step, "method"),
                  step_text(step, "from"));
        break;
    default:
        break;
    }
}
