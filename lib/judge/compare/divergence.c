#include "judge/compare/divergence.h"

#include "judge/compare/incidental.h"
#include "judge/compare/paths.h"

struct inquiry {
    const struct comparison *comparison;
    const struct compared *item;
    enum part part;

    /* The paths that vary within a set. The value is NULL while that is only incidental. */
    struct table varying;

    /* As paths_walk fills them. Nothing is noted in one that is NULL. */
    json_t *paths;
    json_t *incidental;

    /* Of the pair that is being compared. */
    const struct sighting *pair[2];
    bool across_sets;
    enum leniency leniency;
    size_t real_count;
    size_t incidental_count;
};

/* The sightings of one set of runs. */
struct group {
    const struct sighting *first;
    size_t count;
    struct table variants; /* the first sighting of each value */
    unsigned outcomes;     /* a bit for each */
};

static const struct compared_value *value_of(const struct inquiry *inquiry,
                                             const struct sighting *sighting)
{
    return inquiry->part == PART_INPUT ? sighting->input : sighting->answer;
}

static bool is_incidental(const struct inquiry *inquiry, const struct path_difference *difference,
                          enum leniency leniency)
{
    struct occurrence sides[2] = {{.value = difference->left}, {.value = difference->right}};

    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const struct sighting *sighting = inquiry->pair[side];
        const struct compared_run *run = &inquiry->comparison->runs.items[sighting->run];

        sides[side].pids = &run->pids;
        sides[side].time = sighting->time;
        sides[side].run_length = run->last_time - run->first_time;
    }
    return incidental_explains(inquiry->comparison->incidental, difference->key, sides, leniency);
}

static json_t *sort_difference(void *context, const struct path_difference *difference)
{
    struct inquiry *inquiry = context;
    struct bytes place = TABLE_KEY(difference->place);
    struct table_entry *known = inquiry->across_sets ? table_find(&inquiry->varying, place) : NULL;

    if (known && known->value)
        return NULL;

    bool incidental =
        is_incidental(inquiry, difference, known ? LENIENCY_BY_LOOKS : inquiry->leniency);

    if (!inquiry->across_sets) {
        known = table_put(&inquiry->varying, place);
        known->value = incidental ? known->value : inquiry;
    }

    inquiry->incidental_count += incidental;
    inquiry->real_count += !incidental;
    return incidental ? inquiry->incidental : inquiry->paths;
}

static bool is_whole(const struct compared_value *value)
{
    return value && value->json.size && !value->abridged;
}

/* Of two values that are not the same, whether all that differs is incidental. */
static bool compare_pair(struct inquiry *inquiry, const struct sighting *first,
                         const struct sighting *second)
{
    const struct compared_value *left = value_of(inquiry, first);
    const struct compared_value *right = value_of(inquiry, second);

    inquiry->pair[0] = first;
    inquiry->pair[1] = second;
    inquiry->real_count = inquiry->incidental_count = 0;
    if (!is_whole(left) || !is_whole(right))
        return false;

    json_t *left_tree = tree_parse(left->json);
    json_t *right_tree = tree_parse(right->json);

    paths_walk(inquiry->item->type == STEP_CALL ? "$" : "", left_tree, right_tree, sort_difference,
               inquiry);
    json_decref(left_tree);
    json_decref(right_tree);
    return inquiry->incidental_count && !inquiry->real_count && left->outcome == right->outcome;
}

static void gather(const struct inquiry *inquiry, struct group groups[SET_BOTH])
{
    for (size_t index = 0; index < inquiry->item->seen; index++) {
        struct sighting *sighting = &inquiry->item->sightings[index];
        const struct compared_value *value = value_of(inquiry, sighting);
        struct group *group = &groups[inquiry->comparison->runs.items[sighting->run].set];
        uintptr_t identity = (uintptr_t)value;
        struct table_entry *variant = table_put(&group->variants, TABLE_KEY(identity));

        if (!variant->value)
            variant->value = sighting;
        if (!group->count++)
            group->first = sighting;
        group->outcomes |= 1U << (value ? value->outcome : OUTCOME_UNKNOWN);
    }
}

/* Any change to the contract counts, and a value that two runs share is not random. */
static enum leniency leniency_within(const struct inquiry *inquiry, const struct group *group)
{
    if (inquiry->item->type != STEP_CALL)
        return LENIENCY_NONE;

    return group->variants.count == group->count ? LENIENCY_BY_LOOKS : LENIENCY_BY_EVIDENCE;
}

static bool is_unsteady(struct inquiry *inquiry, const struct group *group)
{
    bool unsteady = false;

    inquiry->leniency = leniency_within(inquiry, group);
    TABLE_EACH (variant, &group->variants) {
        if (variant->value != group->first)
            unsteady |= !compare_pair(inquiry, group->first, variant->value);
    }
    return unsteady;
}

/*
 * What the client sent may be the very thing that was varied. Several runs on a side show what is
 * random, so looks count only between two single runs that asked the same.
 */
static enum leniency leniency_across(const struct inquiry *inquiry,
                                     const struct group groups[SET_BOTH])
{
    const struct compared *item = inquiry->item;

    if (item->type != STEP_CALL || (inquiry->part == PART_INPUT) == (item->from == SIDE_CLIENT))
        return LENIENCY_NONE;

    return item->seen == 2 && groups[SET_LEFT].first->input == groups[SET_RIGHT].first->input
               ? LENIENCY_BY_LOOKS
               : LENIENCY_BY_EVIDENCE;
}

bool divergence_sets_overlap(const struct table *left, const struct table *right)
{
    TABLE_EACH (variant, left) {
        if (table_find(right, variant->key))
            return true;
    }
    return false;
}

static bool differ_across(struct inquiry *inquiry, const struct group groups[SET_BOTH],
                          bool unsteady)
{
    bool differ = false;

    json_object_clear(inquiry->paths);
    if (!groups[SET_LEFT].count || !groups[SET_RIGHT].count)
        return false;

    if (!divergence_sets_overlap(&groups[SET_LEFT].variants, &groups[SET_RIGHT].variants)) {
        inquiry->across_sets = true;
        inquiry->leniency = leniency_across(inquiry, groups);

        bool alike = compare_pair(inquiry, groups[SET_LEFT].first, groups[SET_RIGHT].first);

        differ = inquiry->real_count || (!alike && !unsteady);
    }
    return differ || groups[SET_LEFT].outcomes != groups[SET_RIGHT].outcomes;
}

/* Takes the reference to `found`. */
static json_t *list_paths(const struct inquiry *inquiry, json_t *found)
{
    json_t *paths = json_array();
    const char *path;
    json_t *sides;

    json_object_foreach (found, path, sides) {
        json_t *difference = json_pack("{s:s}", "path", path);

        json_object_update_new(difference,
                               comparison_normalise_for(inquiry->comparison, inquiry->item->origin,
                                                        inquiry->item->server, sides));
        json_array_append_new(paths, difference);
    }
    json_decref(found);
    return paths;
}

struct divergence divergence_find(const struct comparison *comparison, const struct compared *item,
                                  enum part part)
{
    struct inquiry inquiry = {
        .comparison = comparison,
        .item = item,
        .part = part,
        .paths = json_object(),
        .incidental = json_object(),
    };
    struct group groups[SET_BOTH] = {0};
    struct divergence divergence = {0};
    const char *path;
    const json_t *sides;

    gather(&inquiry, groups);
    for (size_t set = 0; set < SET_BOTH; set++)
        divergence.unsteady |= is_unsteady(&inquiry, &groups[set]);

    divergence.differs = comparison_has_sides(comparison)
                             ? differ_across(&inquiry, groups, divergence.unsteady)
                             : divergence.unsteady;

    /* One pair of runs can differ in earnest where another does so incidentally. */
    json_object_foreach (inquiry.paths, path, sides)
        json_object_del(inquiry.incidental, path);

    divergence.paths = list_paths(&inquiry, inquiry.paths);
    divergence.incidental = list_paths(&inquiry, inquiry.incidental);

    for (size_t set = 0; set < SET_BOTH; set++)
        table_free(&groups[set].variants, NULL);
    table_free(&inquiry.varying, NULL);
    return divergence;
}

void divergence_free(struct divergence *divergence)
{
    json_decref(divergence->paths);
    json_decref(divergence->incidental);
}

bool divergence_answers_alike(const struct comparison *comparison, const struct compared *first,
                              const struct compared *second)
{
    struct inquiry inquiry = {
        .comparison = comparison,
        .item = first,
        .part = PART_ANSWER,
        .leniency = LENIENCY_BY_LOOKS,
    };
    bool alike = first->sightings->answer == second->sightings->answer ||
                 compare_pair(&inquiry, first->sightings, second->sightings);

    table_free(&inquiry.varying, NULL);
    return alike;
}
