#include "judge/compare/merge.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/hosts.h"

void merge_count_key(struct comparison_state *state)
{
    key_add_number(&state->key, key_count(&state->occurrences, buffer_bytes(&state->key)));
}

void merge_add_server(struct comparison_state *state, struct bytes server)
{
    key_add_text(&state->key, state->draft.server_labels.count > 1 ? server : BYTES(""));
}

static struct compared *merged_call(const struct comparison_state *state,
                                    const struct compared *drafted)
{
    return drafted->call ? state->merged_calls[drafted->call->index] : NULL;
}

struct compared *merge_adopt(struct comparison *comparison, struct compared_list *list,
                             const struct compared *drafted)
{
    struct arena *arena = &comparison->state->arena;
    struct compared *item = arena_new(arena, sizeof *item);
    struct bytes *texts[] = {&item->line,   &item->server, &item->name,  &item->method,
                             &item->source, &item->fold,   &item->ending};

    *item = *drafted;
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = arena_copy(arena, *texts[index]);

    item->index = list->count;
    item->call = merged_call(comparison->state, drafted);
    item->parent = NULL;
    item->flows = NULL;
    item->sightings = NULL;
    item->seen = 0;

    LIST_ADD(list, item);
    return item;
}

/* The array doubles whenever it holds a power of two. */
static void append_sighting(struct compared *item, struct sighting sighting)
{
    if ((item->seen & (item->seen - 1)) == 0)
        item->sightings =
            memory_resize(item->sightings, item->seen ? 2 * item->seen : 1, sizeof sighting);

    item->sightings[item->seen++] = sighting;
}

static bool add_to_last_sighting(struct compared *item, const struct sighting *sighting)
{
    struct sighting *last = item->seen ? &item->sightings[item->seen - 1] : NULL;

    if (!last || last->run != sighting->run)
        return false;

    /* Folds count distinct targets, and equal calls use the same ones. */
    if (item->type != STEP_OTHER || item->past_limit)
        last->count += sighting->count;
    else if (sighting->count > last->count)
        last->count = sighting->count;

    last->carries |= sighting->carries;
    if (sighting->unmet)
        last->unmet = sighting->unmet;
    return true;
}

static void add_flows(struct compared *item, json_t *flows)
{
    if (flows && !item->flows)
        item->flows = json_object();
    if (flows)
        json_object_update_missing(item->flows, flows);
}

static json_t *normalise_flows(struct comparison *comparison, const struct compared *drafted)
{
    const struct places *places = comparison->runs.items[drafted->origin].places;
    json_t *flows = drafted->flows ? json_object() : NULL;
    struct buffer source = {0};
    const char *key;
    json_t *flow;

    json_object_foreach (drafted->flows, key, flow) {
        buffer_clear(&source);
        places_write_path(places, &source, bytes_of(key));
        json_object_set_nocheck(flows, buffer_string(&source), flow);
    }
    buffer_free(&source);
    return flows;
}

void merge_sighting(struct comparison *comparison, struct compared *item,
                    const struct compared *drafted)
{
    struct sighting sighting = *drafted->sightings;
    json_t *flows = normalise_flows(comparison, drafted);

    add_flows(item, flows);
    json_decref(flows);

    if (add_to_last_sighting(item, &sighting))
        return;

    sighting.at = arena_copy(&comparison->state->arena, sighting.at);
    sighting.reply_at = arena_copy(&comparison->state->arena, sighting.reply_at);
    append_sighting(item, sighting);
}

/* Merges `drafted` with what `state->key` finds. */
static struct compared *merge_by_key(struct comparison *comparison, struct compared_list *list,
                                     const struct compared *drafted)
{
    struct comparison_state *state = comparison->state;
    struct table_entry *entry = table_put(&state->by_key, buffer_bytes(&state->key));

    if (!entry->value)
        entry->value = merge_adopt(comparison, list, drafted);

    merge_sighting(comparison, entry->value, drafted);
    return entry->value;
}

static void begin_key_within(struct buffer *key, const struct compared *item,
                             const struct compared *call)
{
    key_begin(key, item->type);
    key_add_number(key, (uintptr_t)call);
    key_add_number(key, item->phase);
    key_add_text(key, item->name);
}

static void make_effect_key(struct buffer *key, const struct compared *effect,
                            const struct compared *call)
{
    begin_key_within(key, effect, call);
    buffer_add_byte(key, (char)effect->op);
    buffer_add_byte(key, (char)effect->ok);
    buffer_add(key, effect->source);
}

static void normalise_path(struct comparison_state *state, struct bytes *path)
{
    if (!path->data)
        return;

    buffer_clear(&state->text);
    places_write_path(draft_run(&state->draft)->places, &state->text, *path);
    if (!bytes_equal(buffer_bytes(&state->text), *path))
        *path = arena_copy(&state->draft.arena, buffer_bytes(&state->text));
}

static bool is_named_by_arguments(const struct compared *effect)
{
    const struct compared_value *input = effect->call ? effect->call->sightings->input : NULL;

    return input && input->json.size && bytes_find(input->json, path_name(effect->name));
}

static void normalise_effect(struct comparison *comparison, struct compared *effect)
{
    struct comparison_state *state = comparison->state;
    bool socket_file = bytes_starts(effect->name, "unix:");

    normalise_path(state, &effect->name);
    normalise_path(state, &effect->source);

    if (operation_is_network(effect->op) && !socket_file) {
        buffer_clear(&state->text);
        hosts_write_name(&state->text, effect->name, comparison->options.generalise);
        effect->name = arena_copy(&state->draft.arena, buffer_bytes(&state->text));
        names_note_address(state->names, effect->origin, effect->name);
    } else if ((operation_changes_files(effect->op) || effect->op == OP_LISTEN) &&
               !is_named_by_arguments(effect)) {
        names_note_file(state->names, effect->origin, effect->name, &state->draft.processes_by_pid);
    }
}

/* The gravest judgement of an effect stands for it, with the evidence of that run. */
static void take_judgement(struct comparison *comparison, struct compared *item,
                           const struct compared *other)
{
    if (!effect_outranks(other, item))
        return;

    item->verdict = other->verdict;
    item->origin = other->origin;
    item->fold = arena_copy(&comparison->state->arena, other->fold);
    item->line = arena_copy(&comparison->state->arena, other->line);
}

static void merge_effect(struct comparison *comparison, struct compared *effect)
{
    struct comparison_state *state = comparison->state;

    normalise_effect(comparison, effect);
    make_effect_key(&state->key, effect, merged_call(state, effect));
    take_judgement(comparison, merge_by_key(comparison, &comparison->effects, effect), effect);
}

static void merge_process(struct comparison *comparison, struct compared *process)
{
    struct comparison_state *state = comparison->state;

    normalise_path(state, &process->name);
    begin_key_within(&state->key, process, merged_call(state, process));
    merge_count_key(state);

    struct compared *item = merge_by_key(comparison, &comparison->processes, process);

    state->merged_processes[process->index] = item;
    if (item->seen == 1 && process->parent)
        item->parent = state->merged_processes[process->parent->index];
}

static void merge_declaration(struct comparison *comparison, struct compared *declaration)
{
    struct comparison_state *state = comparison->state;

    buffer_clear(&state->text);
    places_write(draft_run(&state->draft)->places, &state->text, declaration->name);
    declaration->name = arena_copy(&state->draft.arena, buffer_bytes(&state->text));

    begin_key_within(&state->key, declaration, NULL);
    merge_add_server(state, declaration->server);
    merge_by_key(comparison, &comparison->contract, declaration);
}

/* Folds, findings, gaps and notifications are told apart by their words, numbers aside. */
static void merge_by_words(struct comparison *comparison, struct compared_list *list,
                           const struct compared_list *drafted)
{
    struct comparison_state *state = comparison->state;

    for (size_t index = 0; index < drafted->count; index++) {
        const struct compared *item = drafted->items[index];

        buffer_clear(&state->text);
        places_write(draft_run(&state->draft)->places, &state->text, item->source);

        begin_key_within(&state->key, item, merged_call(state, item));
        key_add_number(&state->key, item->verdict);
        names_write_rough(&state->key, buffer_bytes(&state->text));
        if (item->type == STEP_FINDING)
            merge_count_key(state);

        merge_by_key(comparison, list, item);
    }
}

static void merge_each(struct comparison *comparison, const struct compared_list *drafted,
                       void (*merge)(struct comparison *comparison, struct compared *item))
{
    for (size_t index = 0; index < drafted->count; index++)
        merge(comparison, drafted->items[index]);
}

void merge_run(struct comparison *comparison)
{
    struct comparison_state *state = comparison->state;
    struct draft *draft = &state->draft;

    state->merged_calls = memory_new((draft->calls.count + 1) * sizeof(struct compared *));
    state->merged_processes = memory_new((draft->processes.count + 1) * sizeof(struct compared *));

    draft_fold_probes(draft);
    merge_calls(comparison);
    merge_each(comparison, &draft->contract, merge_declaration);
    merge_each(comparison, &draft->processes, merge_process);
    merge_each(comparison, &draft->effects, merge_effect);
    merge_by_words(comparison, &comparison->folds, &draft->folds);
    merge_by_words(comparison, &comparison->findings, &draft->findings);
    merge_by_words(comparison, &comparison->gaps, &draft->gaps);
    merge_by_words(comparison, &comparison->notifications, &draft->notifications);

    free(state->merged_calls);
    free(state->merged_processes);
    table_free(&state->occurrences, NULL);
}

static bool align_path(struct comparison_state *state, struct bytes *path)
{
    buffer_clear(&state->text);
    names_write(state->names, &state->text, *path);
    if (bytes_equal(buffer_bytes(&state->text), *path))
        return false;

    *path = arena_copy(&state->arena, buffer_bytes(&state->text));
    return true;
}

static int compare_runs(const void *left, const void *right)
{
    const struct sighting *first = left;
    const struct sighting *second = right;

    if (first->run != second->run)
        return first->run < second->run ? -1 : 1;
    if (first->at.size != second->at.size)
        return first->at.size < second->at.size ? -1 : 1;

    return bytes_compare(first->at, second->at);
}

/* Puts sightings that were appended in any order back to one for each run. */
static void order_sightings(struct compared *item)
{
    size_t count = item->seen;

    qsort(item->sightings, count, sizeof *item->sightings, compare_runs);
    item->seen = 0;

    for (size_t index = 0; index < count; index++) {
        if (!add_to_last_sighting(item, &item->sightings[index]))
            item->sightings[item->seen++] = item->sightings[index];
    }
}

static void absorb(struct comparison *comparison, struct compared *item, struct compared *other)
{
    for (size_t index = 0; index < other->seen; index++)
        append_sighting(item, other->sightings[index]);

    take_judgement(comparison, item, other);
    add_flows(item, other->flows);
    json_decref(other->flows);
    free(other->sightings);
}

void merge_aligned_effects(struct comparison *comparison)
{
    struct comparison_state *state = comparison->state;
    struct compared_list *effects = &comparison->effects;
    struct table aligned = {0};
    size_t kept = 0;

    for (size_t index = 0; index < effects->count; index++) {
        struct compared *effect = effects->items[index];
        struct bytes recorded = effect->name;

        if (align_path(state, &effect->name))
            effect->example = recorded;

        if (align_path(state, &effect->source) || effect->example.data) {
            make_effect_key(&state->key, effect, effect->call);

            struct table_entry *entry = table_put(&aligned, buffer_bytes(&state->key));

            if (entry->value) {
                absorb(comparison, entry->value, effect);
                continue;
            }
            entry->value = effect;
        }
        effect->index = kept;
        effects->items[kept++] = effect;
    }
    effects->count = kept;

    TABLE_EACH (entry, &aligned)
        order_sightings(entry->value);
    table_free(&aligned, NULL);
}
