#include "judge/compare/merge.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/details.h"
#include "judge/compare/hosts.h"
#include "judge/compare/names.h"

enum {
    ARGUMENTS_SEARCHED = 4096, /* bytes at each end */
};

/* One thing, as it gathers what each run shows of it */

/* What the call of a thing of the draft became, or NULL if it is in none. */
static struct compared *call_of(const struct merger *merger, const struct compared *drafted)
{
    return drafted->call ? merger->merged_calls[drafted->call->index] : NULL;
}

struct compared *merge_adopt(struct merger *merger, struct compared_list *list,
                             const struct compared *drafted)
{
    struct arena *arena = &merger->arena;
    struct compared *item = arena_new(arena, sizeof *item);
    struct bytes *texts[] = {&item->line,   &item->server, &item->name, &item->method,
                             &item->source, &item->change, &item->fold};

    *item = *drafted;
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = arena_copy(arena, *texts[index]);

    item->index = list->count;
    item->call = call_of(merger, drafted);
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

static bool add_to_last_sighting(struct arena *arena, struct compared *item,
                                 const struct sighting *sighting)
{
    struct sighting *last = item->seen ? &item->sightings[item->seen - 1] : NULL;

    if (!last || last->run != sighting->run)
        return false;

    /* Folds count distinct targets, and equal calls use the same ones. */
    if (item->type != STEP_OTHER || item->past_limit)
        last->count += sighting->count;
    else if (sighting->count > last->count)
        last->count = sighting->count;

    if (item->type == STEP_EFFECT)
        last->arguments = details_join(arena, last->arguments, sighting->arguments);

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

static json_t *normalise_flows(struct merger *merger, const struct compared *drafted)
{
    const struct places *places =
        places_of(merger->comparison->runs.items[drafted->origin].places, drafted->server);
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

void merge_sighting(struct merger *merger, struct compared *item, const struct compared *drafted)
{
    struct sighting sighting = *drafted->sightings;
    json_t *flows = normalise_flows(merger, drafted);

    sighting.carries = flows != NULL;
    add_flows(item, flows);
    json_decref(flows);

    if (add_to_last_sighting(&merger->arena, item, &sighting))
        return;

    sighting.arguments = arena_copy(&merger->arena, sighting.arguments);
    sighting.ending = arena_copy(&merger->arena, sighting.ending);
    append_sighting(item, sighting);
}

/* The gravest judgement of an effect stands for it, with the evidence of that run. */
static void keep_gravest(struct merger *merger, struct compared *item, const struct compared *other)
{
    if (!effect_outranks(other, item))
        return;

    item->verdict = other->verdict;
    item->origin = other->origin;
    item->server = arena_copy(&merger->arena, other->server);
    item->fold = arena_copy(&merger->arena, other->fold);
    item->line = arena_copy(&merger->arena, other->line);
}

static int compare_runs(const void *left, const void *right)
{
    const struct sighting *first = left;
    const struct sighting *second = right;

    if (first->run != second->run)
        return first->run < second->run ? -1 : 1;
    return (first->at.line > second->at.line) - (first->at.line < second->at.line);
}

static void order_sightings(struct merger *merger, struct compared *item)
{
    size_t count = item->seen;

    qsort(item->sightings, count, sizeof *item->sightings, compare_runs);
    item->seen = 0;

    for (size_t index = 0; index < count; index++) {
        if (!add_to_last_sighting(&merger->arena, item, &item->sightings[index]))
            item->sightings[item->seen++] = item->sightings[index];
    }
}

/* Its sightings are then in any order, until they are ordered. */
static void absorb(struct merger *merger, struct compared *item, struct compared *other)
{
    for (size_t index = 0; index < other->seen; index++)
        append_sighting(item, other->sightings[index]);

    keep_gravest(merger, item, other);
    add_flows(item, other->flows);
    json_decref(other->flows);
    free(other->sightings);
}

/* One run */

void merge_count_key(struct merger *merger)
{
    void **count = hash_map_put(&merger->occurrences, table_hash(buffer_bytes(&merger->key)));

    *count = (void *)((uintptr_t)*count + 1);
    key_add_number(&merger->key, (uintptr_t)*count);
}

static char *declared_name(const struct compared *server)
{
    json_t *declared = tree_parse(server->sightings->answer->json);
    char *name = bytes_duplicate(tree_get_text(declared, "name"));

    json_decref(declared);
    return name;
}

/* Labels often come from the names of files, so a server goes by its own name if no other has it.
 */
static void name_servers(struct merger *merger)
{
    struct table counts = {0};

    TABLE_EACH (entry, &merger->draft.server_labels) {
        char *name = declared_name(entry->value);

        table_put(&merger->server_names, entry->key)->value = name;
        key_count(&counts, bytes_of(name));
    }

    TABLE_EACH (entry, &merger->server_names) {
        char *name = entry->value;

        if ((uintptr_t)table_get(&counts, bytes_of(name)) > 1)
            name[0] = '\0';
    }
    table_free(&counts, NULL);
}

/* Empty if the run has only one server. */
static struct bytes identity_of(struct merger *merger, struct bytes label)
{
    if (merger->draft.server_labels.count < 2 && !merger->draft.merged_servers.count)
        return BYTES("");

    struct bytes name = bytes_of(table_get(&merger->server_names, label));

    return name.size ? name : label;
}

static void note_identities(struct merger *merger)
{
    TABLE_EACH (entry, &merger->draft.merged_servers)
        tree_set_text(merger->draft.run->labels, identity_of(merger, entry->key).data, entry->key);
}

void merge_add_server(struct merger *merger, struct bytes server)
{
    key_add_text(&merger->key, identity_of(merger, server));
}

/* What happens in a call is that call's, and a declaration has its server in its key. */
static void set_owner(struct merger *merger, struct compared *item)
{
    bool is_declared = item->type >= STEP_SERVER && item->type <= STEP_RESOURCE;

    if (item->call || is_declared || !draft_merged_server(&merger->draft, item->server).size)
        return;

    struct table_entry *entry = table_put(&merger->owners, identity_of(merger, item->server));

    if (!entry->value)
        entry->value = (void *)merger->owners.count;
    item->owner = (uint32_t)(uintptr_t)entry->value;
}

static const struct places *places_for(const struct merger *merger, const struct compared *item)
{
    return places_of(merger->draft.run->places, item->server);
}

/* Merges `drafted` with what `merger->key` finds. */
static struct compared *merge_by_key(struct merger *merger, struct compared_list *list,
                                     const struct compared *drafted)
{
    struct table_entry *entry = table_put(&merger->by_key, buffer_bytes(&merger->key));

    if (!entry->value)
        entry->value = merge_adopt(merger, list, drafted);

    merge_sighting(merger, entry->value, drafted);
    return entry->value;
}

static void begin_key_within(struct buffer *key, const struct compared *item,
                             const struct compared *call)
{
    key_begin(key, item->type);
    key_add_number(key, (uintptr_t)call);
    key_add_number(key, item->phase);
    key_add_number(key, item->owner);
    key_add_text(key, item->name);
}

static void make_effect_key(struct buffer *key, const struct compared *effect,
                            const struct compared *call)
{
    begin_key_within(key, effect, call);
    buffer_add_byte(key, (char)effect->op);
    buffer_add_byte(key, (char)effect->ok);
    buffer_add_byte(key, (char)compared_is_routine(effect));
    key_add_text(key, effect->change);
    buffer_add(key, effect->source);
}

static void normalise_path(struct merger *merger, const struct compared *item, struct bytes *path)
{
    if (!path->data)
        return;

    buffer_clear(&merger->text);
    places_write_path(places_for(merger, item), &merger->text, *path);
    if (!bytes_equal(buffer_bytes(&merger->text), *path))
        *path = arena_copy(&merger->draft.arena, buffer_bytes(&merger->text));
}

/* Large arguments are mostly contents, with the name before or after them. */
static bool is_named_by_arguments(const struct draft *draft, const struct compared *effect)
{
    const struct compared_value *input =
        effect->call ? draft->calls.items[effect->call->index]->input : NULL;
    struct bytes json = input ? input->json : BYTES_ABSENT;
    struct bytes name = path_name(effect->name);

    return bytes_find(bytes_head(json, ARGUMENTS_SEARCHED), name) ||
           (json.size > ARGUMENTS_SEARCHED &&
            bytes_find(bytes_from(json, json.size - ARGUMENTS_SEARCHED), name));
}

static void normalise_effect(struct merger *merger, struct compared *effect)
{
    bool socket_file = bytes_starts(effect->name, "unix:");

    normalise_path(merger, effect, &effect->name);
    normalise_path(merger, effect, &effect->source);

    if (operation_is_network(effect->op) && !socket_file) {
        buffer_clear(&merger->text);
        (effect->op == OP_REQUEST ? hosts_write : hosts_write_name)(
            &merger->text, effect->name, merger->comparison->options.generalise);
        effect->name = arena_copy(&merger->draft.arena, buffer_bytes(&merger->text));
        names_note_address(merger->comparison->names, effect->origin, effect->name);
    } else if (operation_has(effect->op, OPERATION_CHANGES) &&
               !is_named_by_arguments(&merger->draft, effect)) {
        names_note_file(merger->comparison->names, effect->origin, effect->name,
                        &merger->draft.run->pids);
    }
}

static void merge_effect(struct merger *merger, struct compared *effect)
{
    normalise_effect(merger, effect);
    make_effect_key(&merger->key, effect, call_of(merger, effect));
    keep_gravest(merger, merge_by_key(merger, &merger->comparison->effects, effect), effect);
}

static void merge_process(struct merger *merger, struct compared *process)
{
    normalise_path(merger, process, &process->name);
    begin_key_within(&merger->key, process, call_of(merger, process));
    merge_count_key(merger);

    struct compared *item = merge_by_key(merger, &merger->comparison->processes, process);

    merger->merged_processes[process->index] = item;
    if (item->seen == 1 && process->parent)
        item->parent = merger->merged_processes[process->parent->index];
}

static void merge_declaration(struct merger *merger, struct compared *declaration)
{
    buffer_clear(&merger->text);
    places_write(places_for(merger, declaration), &merger->text, declaration->name);
    declaration->name = arena_copy(&merger->draft.arena, buffer_bytes(&merger->text));

    begin_key_within(&merger->key, declaration, NULL);
    merge_add_server(merger, declaration->server);
    merge_by_key(merger, &merger->comparison->contract, declaration);
}

/* Folds, findings, gaps and notifications are told apart by their words, numbers aside. */
static void merge_by_words(struct merger *merger, struct compared_list *list,
                           const struct compared_list *drafted)
{
    for (size_t index = 0; index < drafted->count; index++) {
        struct compared *item = drafted->items[index];

        set_owner(merger, item);
        buffer_clear(&merger->text);
        places_write(places_for(merger, item), &merger->text, item->source);

        begin_key_within(&merger->key, item, call_of(merger, item));
        key_add_number(&merger->key, item->verdict);
        names_write_rough(&merger->key, buffer_bytes(&merger->text));
        if (item->type == STEP_FINDING)
            merge_count_key(merger);

        merge_by_key(merger, list, item);
    }
}

static void merge_each(struct merger *merger, const struct compared_list *drafted,
                       void (*merge)(struct merger *merger, struct compared *item))
{
    for (size_t index = 0; index < drafted->count; index++) {
        set_owner(merger, drafted->items[index]);
        merge(merger, drafted->items[index]);
    }
}

void merge_run(struct merger *merger)
{
    struct comparison *comparison = merger->comparison;
    struct draft *draft = &merger->draft;

    merger->merged_calls = memory_new((draft->calls.count + 1) * sizeof(struct compared *));
    merger->merged_processes = memory_new((draft->processes.count + 1) * sizeof(struct compared *));

    draft_fold_probes(draft);
    name_servers(merger);
    note_identities(merger);
    merge_calls(merger);
    merge_each(merger, &draft->contract, merge_declaration);
    merge_each(merger, &draft->processes, merge_process);
    merge_each(merger, &draft->effects, merge_effect);
    merge_by_words(merger, &comparison->folds, &draft->folds);
    merge_by_words(merger, &comparison->findings, &draft->findings);
    merge_by_words(merger, &comparison->gaps, &draft->gaps);
    merge_by_words(merger, &comparison->notifications, &draft->notifications);

    free(merger->merged_calls);
    free(merger->merged_processes);
    hash_map_free(&merger->occurrences);
    table_free(&merger->server_names, free);
    draft_free(draft);
}

/* After the last run */

static bool align_path(struct merger *merger, struct bytes *path)
{
    buffer_clear(&merger->text);
    names_write(merger->comparison->names, &merger->text, *path);
    if (bytes_equal(buffer_bytes(&merger->text), *path))
        return false;

    *path = arena_copy(&merger->arena, buffer_bytes(&merger->text));
    return true;
}

void merge_aligned_effects(struct merger *merger)
{
    struct compared_list *effects = &merger->comparison->effects;
    struct table aligned = {0};
    size_t kept = 0;

    for (size_t index = 0; index < effects->count; index++) {
        struct compared *effect = effects->items[index];
        struct bytes recorded = effect->name;

        if (align_path(merger, &effect->name))
            effect->example = recorded;

        if (align_path(merger, &effect->source) || effect->example.data) {
            make_effect_key(&merger->key, effect, effect->call);

            struct table_entry *entry = table_put(&aligned, buffer_bytes(&merger->key));

            if (entry->value) {
                absorb(merger, entry->value, effect);
                continue;
            }
            entry->value = effect;
        }
        effect->index = kept;
        effects->items[kept++] = effect;
    }
    effects->count = kept;

    TABLE_EACH (entry, &aligned)
        order_sightings(merger, entry->value);
    table_free(&aligned, NULL);
}
