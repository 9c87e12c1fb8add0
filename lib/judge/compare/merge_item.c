/* One compared thing, as it gathers what each run shows of it. */
#include "base/memory.h"
#include "judge/compare/details.h"
#include "judge/compare/merge.h"

struct compared *merge_call_of(const struct comparison_state *state, const struct compared *drafted)
{
    return drafted->call ? state->merged_calls[drafted->call->index] : NULL;
}

struct compared *merge_adopt(struct comparison *comparison, struct compared_list *list,
                             const struct compared *drafted)
{
    struct arena *arena = &comparison->state->arena;
    struct compared *item = arena_new(arena, sizeof *item);
    struct bytes *texts[] = {&item->line,   &item->server, &item->name, &item->method,
                             &item->source, &item->change, &item->fold};

    *item = *drafted;
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = arena_copy(arena, *texts[index]);

    item->index = list->count;
    item->call = merge_call_of(comparison->state, drafted);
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

static json_t *normalise_flows(struct comparison *comparison, const struct compared *drafted)
{
    const struct places *places =
        places_of(comparison->runs.items[drafted->origin].places, drafted->server);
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

    sighting.carries = flows != NULL;
    add_flows(item, flows);
    json_decref(flows);

    if (add_to_last_sighting(&comparison->state->arena, item, &sighting))
        return;

    struct bytes *texts[] = {&sighting.at, &sighting.reply_at, &sighting.arguments,
                             &sighting.ending};

    for (size_t index = 0; index < COUNT_OF(texts); index++)
        *texts[index] = arena_copy(&comparison->state->arena, *texts[index]);
    append_sighting(item, sighting);
}

void merge_judgement(struct comparison *comparison, struct compared *item,
                     const struct compared *other)
{
    if (!effect_outranks(other, item))
        return;

    item->verdict = other->verdict;
    item->origin = other->origin;
    item->server = arena_copy(&comparison->state->arena, other->server);
    item->fold = arena_copy(&comparison->state->arena, other->fold);
    item->line = arena_copy(&comparison->state->arena, other->line);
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

void merge_order_sightings(struct comparison *comparison, struct compared *item)
{
    size_t count = item->seen;

    qsort(item->sightings, count, sizeof *item->sightings, compare_runs);
    item->seen = 0;

    for (size_t index = 0; index < count; index++) {
        if (!add_to_last_sighting(&comparison->state->arena, item, &item->sightings[index]))
            item->sightings[item->seen++] = item->sightings[index];
    }
}

void merge_absorb(struct comparison *comparison, struct compared *item, struct compared *other)
{
    for (size_t index = 0; index < other->seen; index++)
        append_sighting(item, other->sightings[index]);

    merge_judgement(comparison, item, other);
    add_flows(item, other->flows);
    json_decref(other->flows);
    free(other->sightings);
}
