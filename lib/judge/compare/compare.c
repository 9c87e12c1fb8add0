#include "judge/compare/compare.h"

#include <math.h>

#include "base/memory.h"
#include "judge/compare/merge.h"

struct comparison *comparison_new(const struct comparison_options *options)
{
    struct comparison *comparison = memory_new(sizeof *comparison);

    comparison->options = *options;
    comparison->state = memory_new(sizeof *comparison->state);
    comparison->state->values = values_new(options->keep_payloads);
    comparison->state->names = names_new();
    comparison->state->incidental = incidental_new(comparison->state->names);
    return comparison;
}

static void free_list(struct compared_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        json_decref(list->items[index]->flows);
        free(list->items[index]->sightings);
    }
    free(list->items);
}

static void free_run(struct compared_run *run)
{
    json_decref(run->begin);
    json_decref(run->context);
    json_decref(run->end);
    json_decref(run->command);
    json_decref(run->contexts);
    json_decref(run->commands);
    json_decref(run->labels);
    places_free(run->places);
}

void comparison_free(struct comparison *comparison)
{
    struct comparison_state *state = comparison->state;
    struct compared_list *lists[] = {
        &comparison->contract, &comparison->calls,         &comparison->processes,
        &comparison->effects,  &comparison->folds,         &comparison->findings,
        &comparison->gaps,     &comparison->notifications,
    };

    for (size_t index = 0; index < COUNT_OF(lists); index++)
        free_list(lists[index]);
    for (size_t index = 0; index < comparison->runs.count; index++)
        free_run(&comparison->runs.items[index]);

    draft_free(&state->draft);
    values_free(state->values);
    names_free(state->names);
    incidental_free(state->incidental);
    table_free(&state->by_key, NULL);
    hash_map_free(&state->calls_by_key);
    table_free(&state->owners, NULL);
    packer_free(&state->packer);
    table_free(&comparison->tools, free);
    buffer_free(&state->key);
    buffer_free(&state->text);
    arena_free(&state->arena);
    free(comparison->runs.items);
    free(state);
    free(comparison);
}

static void end_run(struct comparison *comparison)
{
    if (!comparison->state->reading)
        return;

    merge_run(comparison);
    draft_free(&comparison->state->draft);
    comparison->state->reading = false;
}

/* A stream that was cut can begin with any step. */
static void begin_run(struct comparison *comparison, struct step *step)
{
    struct comparison_state *state = comparison->state;
    struct bytes name = step_text(step, "run");
    struct compared_run run = {
        .name = arena_copy(&state->arena, name.data ? name : BYTES("-")),
        .begin = step->type == STEP_RUN ? step_to_tree(step) : json_object(),
        .first_time = NAN,
        .last_time = NAN,
        .places = places_new(),
    };

    run.set = bytes_is(tree_get_text(run.begin, "side"), "right") ? SET_RIGHT : SET_LEFT;
    if (json_object_get(run.begin, "servers")) {
        run.contexts = json_object();
        run.commands = json_object();
        run.labels = json_object();
        comparison->has_several_servers = true;
    }

    comparison->set_size[run.set]++;
    LIST_ADD(&comparison->runs, run);

    draft_begin(&state->draft, comparison, state->values, &state->packer);
    draft_take_servers(&state->draft, run.begin);
    state->reading = true;
}

static void take_context(struct compared_run *run, struct step *step)
{
    json_t *context = step_to_tree(step);
    struct bytes server = tree_get_text(context, "server");

    if (server.size)
        json_object_set(run->contexts, server.data, context);

    if (!run->context || bytes_equal(server, tree_get_text(run->context, "server"))) {
        json_decref(run->context);
        run->context = json_incref(context);
    }
    json_decref(context);
}

void comparison_take(struct comparison *comparison, struct step *step)
{
    struct comparison_state *state = comparison->state;

    /* A run is merged only now, since after the last one the earlier stages have given up their
     * memory. */
    if (step->type == STEP_RUN || (state->reading && draft_run(&state->draft)->end))
        end_run(comparison);
    if (!state->reading)
        begin_run(comparison, step);

    struct compared_run *run = draft_run(&state->draft);

    places_take(run->places, step);

    if (step->type == STEP_CONTEXT) {
        take_context(run, step);
    } else if (step->type == STEP_END) {
        run->end = step_to_tree(step);
    } else {
        draft_take(&state->draft, step);
    }
}

static void count_blind_runs(struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->runs.count; index++) {
        const struct compared_run *run = &comparison->runs.items[index];

        for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
            comparison->blind[aspect][run->set] += compared_run_extent(run, aspect) == EXTENT_NONE;
    }
}

void comparison_finish(struct comparison *comparison)
{
    end_run(comparison);
    hash_map_free(&comparison->state->calls_by_key);
    names_align(comparison->state->names, comparison->runs.count, comparison->options.generalise);
    merge_aligned_effects(comparison);
    count_blind_runs(comparison);
}

bool comparison_has_sides(const struct comparison *comparison)
{
    return comparison->set_size[SET_LEFT] && comparison->set_size[SET_RIGHT];
}

bool comparison_passed_call_limit(const struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->calls.count; index++) {
        if (comparison->calls.items[index]->kind == CALL_OVERFLOW)
            return true;
    }
    return false;
}

bool comparison_passed_other_limit(const struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->folds.count; index++) {
        if (comparison->folds.items[index]->past_limit)
            return true;
    }
    return false;
}

bool compared_run_is_whole(const struct compared_run *run)
{
    return run->end && !json_is_true(json_object_get(run->end, "cut"));
}

const char *compared_run_fault(const struct compared_run *run)
{
    if (!compared_run_is_whole(run))
        return "was cut short";
    if (json_is_true(json_object_get(run->end, "empty")))
        return "is empty";
    if (json_object_get(run->begin, "picked"))
        return "holds only the steps that pick kept";

    return NULL;
}

json_t *compared_run_manifest(const struct compared_run *run, struct bytes server)
{
    size_t index;
    const json_t *merged;

    json_array_foreach (json_object_get(run->begin, "servers"), index, merged) {
        if (bytes_equal(tree_get_text(merged, "server"), server))
            return json_object_get(merged, "manifest");
    }
    return json_object_get(run->begin, "manifest");
}

enum extent compared_run_extent(const struct compared_run *run, enum aspect aspect)
{
    const json_t *coverage = json_object_get(run->end, "coverage");
    unsigned extent = vocabulary_find(extent_names, tree_get_text(coverage, aspect_names[aspect]));

    /* Only the last step says what a run could show. */
    if (!compared_run_is_whole(run))
        return EXTENT_PARTIAL;

    return extent <= EXTENT_FULL ? extent : EXTENT_NONE;
}

const struct sighting *compared_first_in(const struct comparison *comparison,
                                         const struct compared *item, enum run_set set)
{
    for (size_t index = 0; index < item->seen; index++) {
        if (set == SET_BOTH || comparison->runs.items[item->sightings[index].run].set == set)
            return &item->sightings[index];
    }
    return NULL;
}

enum run_set compared_set(const struct comparison *comparison, const struct compared *item)
{
    if (!comparison_has_sides(comparison))
        return SET_BOTH;
    if (!compared_first_in(comparison, item, SET_RIGHT))
        return SET_LEFT;

    return compared_first_in(comparison, item, SET_LEFT) ? SET_BOTH : SET_RIGHT;
}

size_t compared_possible(const struct comparison *comparison, const struct compared *item)
{
    enum run_set set = compared_set(comparison, item);

    return set == SET_BOTH ? comparison->runs.count : comparison->set_size[set];
}

bool compared_has_one_answer(const struct compared *item)
{
    for (size_t index = 1; index < item->seen; index++) {
        if (item->sightings[index].answer != item->sightings->answer)
            return false;
    }
    return true;
}

bool compared_has_one_input(const struct compared *item)
{
    for (size_t index = 1; index < item->seen; index++) {
        if (item->sightings[index].input != item->sightings->input)
            return false;
    }
    return true;
}

struct bytes compared_call_label(const struct compared *call)
{
    if (call->name.size)
        return call->name;

    return call->method.size ? call->method : BYTES("(unnamed)");
}
