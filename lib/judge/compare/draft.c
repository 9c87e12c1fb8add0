#include "judge/compare/draft.h"

#include <math.h>

#include "base/memory.h"

enum {
    SOURCE_LIMIT = 32,
};

/* What a kept step does not need: payloads, and what `struct compared_value` holds. */
static const char *const bulky_fields[] = {
    "arguments", "params",       "result",        "error",       "payload",
    "meta",      "input_schema", "output_schema", "environment", "description",
};

void draft_begin(struct draft *draft, struct comparison *comparison, struct values *values,
                 struct packer *packer)
{
    *draft = (struct draft){
        .comparison = comparison,
        .values = values,
        .packer = packer,
        .run = comparison->runs.count - 1,
    };
}

void draft_free(struct draft *draft)
{
    struct compared_list *lists[] = {
        &draft->contract, &draft->processes, &draft->effects,       &draft->folds,
        &draft->findings, &draft->gaps,      &draft->notifications,
    };
    struct table *tables[] = {
        &draft->by_key,       &draft->recent_overflow, &draft->processes_by_pid, &draft->counters,
        &draft->expectations, &draft->server_labels,   &draft->merged_servers,   &draft->pids,
    };

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t index = 0; index < lists[list]->count; index++)
            json_decref(lists[list]->items[index]->flows);
        free(lists[list]->items);
    }
    for (size_t table = 0; table < COUNT_OF(tables); table++)
        table_free(tables[table], NULL);
    novelty_free(&draft->counted);

    for (size_t index = 0; index < draft->calls.count; index++) {
        if (draft->calls.items[index]->handle)
            json_decref(draft->calls.items[index]->handle->flows);
    }
    free(draft->calls.items);
    hash_map_free(&draft->calls_by_number);

    buffer_free(&draft->key);
    buffer_free(&draft->line);
    arena_free(&draft->arena);
    *draft = (struct draft){0};
}

struct compared_run *draft_run(const struct draft *draft)
{
    return &draft->comparison->runs.items[draft->run];
}

struct bytes draft_merged_server(const struct draft *draft, struct bytes label)
{
    const struct table_entry *entry = table_find(&draft->merged_servers, label);

    return entry ? entry->key : BYTES("");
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

struct bytes draft_pack_step(struct draft *draft, struct step *step, enum phase phase)
{
    struct compared_run *run = draft_run(draft);
    double time = step_real(step, "time", NAN);

    /* The set-up was recorded once, some time before the run. */
    if (phase != PHASE_INSTALL) {
        run->first_time = fmin(run->first_time, time);
        run->last_time = fmax(run->last_time, time + fmax(step_real(step, "duration", NAN), 0));
    }

    for (size_t index = 0; index < COUNT_OF(bulky_fields); index++)
        step_remove(step, bulky_fields[index]);

    return arena_copy(&draft->arena, packer_pack(draft->packer, step));
}

void draft_read_sighting(struct sighting *sighting, struct step *step, struct arena *arena)
{
    sighting->at = arena_copy(arena, step_text(step, "at"));
    sighting->reply_at = arena_copy(arena, step_text(step, "reply_at"));
    sighting->call = step_integer(step, "call", 0);
    sighting->pid = step_integer(step, "pid", 0);
    sighting->time = step_real(step, "time", NAN);
    sighting->duration = step_real(step, "duration", NAN);
}

void draft_keep_step(struct draft *draft, struct compared *item, struct step *step)
{
    draft_read_sighting(item->sightings, step, &draft->arena);
    item->server = arena_copy(&draft->arena, step_text(step, "server"));
    item->line = draft_pack_step(draft, step, item->phase);
}

static void keep_flow(struct draft *draft, struct compared *item, struct step *step,
                      struct bytes source, json_t *flow)
{
    if (!item->flows)
        item->flows = json_object();
    if (json_object_getn(item->flows, source.data, source.size))
        return;

    if (json_object_size(item->flows) < SOURCE_LIMIT) {
        json_object_setn_nocheck(item->flows, source.data, source.size, flow);
        return;
    }

    /* What reaches the client is to be reviewed. An effect has a verdict of its own. */
    struct compared within = {
        .phase = PHASE_UNKNOWN,
        .verdict = item->type == STEP_EFFECT ? item->verdict : VERDICT_REVIEW,
    };

    draft_count_past_limit(draft, &within, "carried files", source, step);
}

void draft_keep_flows(struct draft *draft, struct compared *item, struct step *step)
{
    if (!step_has(step, "carries"))
        return;

    json_t *carries = step_tree(step, "carries");
    json_t *flows = step_tree(step, "flows");
    size_t index;
    json_t *value;

    json_array_foreach (flows, index, value) {
        if (tree_get_text(value, "source").data)
            keep_flow(draft, item, step, tree_get_text(value, "source"), value);
    }
    json_array_foreach (carries, index, value) {
        if (json_is_string(value))
            keep_flow(draft, item, step, tree_text(value), json_null());
    }

    json_decref(carries);
    json_decref(flows);
}

int64_t draft_count_of(const struct step *step)
{
    int64_t count = step_integer(step, "count", 1);

    return count > 0 && count <= INT32_MAX ? count : 1;
}

void draft_take(struct draft *draft, struct step *step)
{
    switch (step->type) {
    case STEP_SERVER:
    case STEP_TOOL:
    case STEP_PROMPT:
    case STEP_RESOURCE:
        draft_take_contract(draft, step);
        break;
    case STEP_REQUEST:
    case STEP_CALL:
        draft_take_label(draft, step);
        draft_take_call(draft, step);
        break;
    case STEP_PROCESS:
        draft_take_process(draft, step);
        break;
    case STEP_EFFECT:
        draft_take_effect(draft, step);
        break;
    case STEP_FINDING:
        draft_take_finding(draft, step);
        break;
    case STEP_GAP:
        draft_take_gap(draft, step);
        break;
    case STEP_NOTIFY:
        draft_take_notification(draft, step);
        break;
    default:
        break;
    }
}
