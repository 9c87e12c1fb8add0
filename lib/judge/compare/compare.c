#include "judge/compare/compare.h"

#include <math.h>

#include "base/memory.h"
#include "judge/compare/incidental.h"
#include "judge/compare/merge.h"

struct comparison *comparison_new(const struct comparison_options *options)
{
    struct comparison *comparison = memory_new(sizeof *comparison);

    comparison->options = *options;
    comparison->names = names_new();
    comparison->incidental = incidental_new(comparison->names);
    comparison->merger = memory_new(sizeof(struct merger));
    comparison->merger->comparison = comparison;
    comparison->merger->values = values_new(options->keep_payloads);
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
    table_free(&run->pids, NULL);
}

static void merger_free(struct merger *merger)
{
    draft_free(&merger->draft);
    arena_free(&merger->arena);
    packer_free(&merger->packer);
    values_free(merger->values);
    table_free(&merger->by_key, NULL);
    hash_map_free(&merger->calls_by_key);
    table_free(&merger->owners, NULL);
    buffer_free(&merger->key);
    buffer_free(&merger->text);
    free(merger);
}

void comparison_free(struct comparison *comparison)
{
    struct compared_list *lists[] = {
        &comparison->contract, &comparison->calls,         &comparison->processes,
        &comparison->effects,  &comparison->folds,         &comparison->findings,
        &comparison->gaps,     &comparison->notifications,
    };

    for (size_t index = 0; index < COUNT_OF(lists); index++)
        free_list(lists[index]);
    for (size_t index = 0; index < comparison->runs.count; index++)
        free_run(&comparison->runs.items[index]);

    merger_free(comparison->merger);
    names_free(comparison->names);
    incidental_free(comparison->incidental);
    table_free(&comparison->tools, free);
    table_free(&comparison->files, NULL);
    free(comparison->runs.items);
    free(comparison);
}

/* A stream that was cut can begin with any step. */
static void begin_run(struct comparison *comparison, struct step *step)
{
    struct merger *merger = comparison->merger;
    struct bytes name = step_head(step)->run;
    struct compared_run run = {
        .name = arena_copy(&merger->arena, name.data ? name : BYTES("-")),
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

    draft_begin(&merger->draft, comparison, merger->values, &merger->packer);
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
    struct draft *draft = &comparison->merger->draft;

    /* Not at its end, since after the last run the earlier stages give up their memory first. */
    if (draft->run && (step->type == STEP_RUN || draft->run->end))
        merge_run(comparison->merger);
    if (!draft->run)
        begin_run(comparison, step);

    places_take(draft->run->places, step);
    if (step->type == STEP_CONTEXT)
        take_context(draft->run, step);
    else if (step->type == STEP_END)
        draft->run->end = step_to_tree(step);
    else
        draft_take(draft, step);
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
    struct merger *merger = comparison->merger;

    /* Memory is at its peak while the last run is merged. */
    values_close(merger->values);
    merger->is_last_run = true;
    if (merger->draft.run)
        merge_run(merger);

    names_align(comparison->names, comparison->runs.count, comparison->options.generalise);
    merge_aligned_effects(merger);
    count_blind_runs(comparison);
}
