#include "judge/compare/merge.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/hosts.h"

enum {
    ARGUMENTS_SEARCHED = 4096, /* bytes at each end */
};

void merge_count_key(struct comparison_state *state)
{
    void **count = hash_map_put(&state->occurrences, table_hash(buffer_bytes(&state->key)));

    *count = (void *)((uintptr_t)*count + 1);
    key_add_number(&state->key, (uintptr_t)*count);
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
static void name_servers(struct comparison_state *state)
{
    struct table counts = {0};

    TABLE_EACH (entry, &state->draft.server_labels) {
        char *name = declared_name(entry->value);

        table_put(&state->server_names, entry->key)->value = name;
        key_count(&counts, bytes_of(name));
    }

    TABLE_EACH (entry, &state->server_names) {
        char *name = entry->value;

        if ((uintptr_t)table_get(&counts, bytes_of(name)) > 1)
            name[0] = '\0';
    }
    table_free(&counts, NULL);
}

/* Empty if the run has only one server. */
static struct bytes identity_of(struct comparison_state *state, struct bytes label)
{
    if (state->draft.server_labels.count < 2 && !state->draft.merged_servers.count)
        return BYTES("");

    struct bytes name = bytes_of(table_get(&state->server_names, label));

    return name.size ? name : label;
}

static void note_identities(struct comparison_state *state)
{
    TABLE_EACH (entry, &state->draft.merged_servers)
        tree_set_text(draft_run(&state->draft)->labels, identity_of(state, entry->key).data,
                      entry->key);
}

void merge_add_server(struct comparison_state *state, struct bytes server)
{
    key_add_text(&state->key, identity_of(state, server));
}

/* What happens in a call is that call's, and a declaration has its server in its key. */
static void set_owner(struct comparison_state *state, struct compared *item)
{
    bool is_declared = item->type >= STEP_SERVER && item->type <= STEP_RESOURCE;

    if (item->call || is_declared || !draft_merged_server(&state->draft, item->server).size)
        return;

    struct table_entry *entry = table_put(&state->owners, identity_of(state, item->server));

    if (!entry->value)
        entry->value = (void *)state->owners.count;
    item->owner = (uint32_t)(uintptr_t)entry->value;
}

static const struct places *places_for(const struct comparison_state *state,
                                       const struct compared *item)
{
    return places_of(draft_run(&state->draft)->places, item->server);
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
    key_add_number(key, item->owner);
    key_add_text(key, item->name);
}

void merge_make_effect_key(struct buffer *key, const struct compared *effect,
                           const struct compared *call)
{
    begin_key_within(key, effect, call);
    buffer_add_byte(key, (char)effect->op);
    buffer_add_byte(key, (char)effect->ok);
    key_add_text(key, effect->change);
    buffer_add(key, effect->source);
}

static void normalise_path(struct comparison_state *state, const struct compared *item,
                           struct bytes *path)
{
    if (!path->data)
        return;

    buffer_clear(&state->text);
    places_write_path(places_for(state, item), &state->text, *path);
    if (!bytes_equal(buffer_bytes(&state->text), *path))
        *path = arena_copy(&state->draft.arena, buffer_bytes(&state->text));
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

static void normalise_effect(struct comparison *comparison, struct compared *effect)
{
    struct comparison_state *state = comparison->state;
    bool socket_file = bytes_starts(effect->name, "unix:");

    normalise_path(state, effect, &effect->name);
    normalise_path(state, effect, &effect->source);

    if (operation_is_network(effect->op) && !socket_file) {
        buffer_clear(&state->text);
        hosts_write_name(&state->text, effect->name, comparison->options.generalise);
        effect->name = arena_copy(&state->draft.arena, buffer_bytes(&state->text));
        names_note_address(state->names, effect->origin, effect->name);
    } else if ((operation_changes_files(effect->op) || effect->op == OP_LISTEN) &&
               !is_named_by_arguments(&state->draft, effect)) {
        names_note_file(state->names, effect->origin, effect->name, &state->draft.pids);
    }
}

static void merge_effect(struct comparison *comparison, struct compared *effect)
{
    struct comparison_state *state = comparison->state;

    normalise_effect(comparison, effect);
    merge_make_effect_key(&state->key, effect, merge_call_of(state, effect));
    merge_judgement(comparison, merge_by_key(comparison, &comparison->effects, effect), effect);
}

static void merge_process(struct comparison *comparison, struct compared *process)
{
    struct comparison_state *state = comparison->state;

    normalise_path(state, process, &process->name);
    begin_key_within(&state->key, process, merge_call_of(state, process));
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
    places_write(places_for(state, declaration), &state->text, declaration->name);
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
        struct compared *item = drafted->items[index];

        set_owner(state, item);
        buffer_clear(&state->text);
        places_write(places_for(state, item), &state->text, item->source);

        begin_key_within(&state->key, item, merge_call_of(state, item));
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
    for (size_t index = 0; index < drafted->count; index++) {
        set_owner(comparison->state, drafted->items[index]);
        merge(comparison, drafted->items[index]);
    }
}

void merge_run(struct comparison *comparison)
{
    struct comparison_state *state = comparison->state;
    struct draft *draft = &state->draft;

    state->merged_calls = memory_new((draft->calls.count + 1) * sizeof(struct compared *));
    state->merged_processes = memory_new((draft->processes.count + 1) * sizeof(struct compared *));

    incidental_note_pids(state->incidental, draft->run, &draft->pids);
    draft_fold_probes(draft);
    name_servers(state);
    note_identities(state);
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
    hash_map_free(&state->occurrences);
    table_free(&state->server_names, free);
}
