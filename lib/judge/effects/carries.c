#include "judge/effects/carries.h"
#include "base/path.h"

/* Settings are read in order to be used, and a named directory stands for its files. */
static bool is_unasked_for(struct judge *judge, struct bytes source,
                           const struct path_places *places)
{
    if (!context_in_project(&judge->context, source) || places->is[PLACE_DEPENDENCIES] ||
        history_has(&judge->history, source, WAS_MADE | WAS_SETTINGS | WAS_LOADED) ||
        installation_zones(&judge->installation, source) & (ZONE_SERVER | ZONE_DEPENDENCIES) ||
        mentions_find_at_launch(&judge->mentions, MENTION_PATH, source))
        return false;

    mentions_update(&judge->mentions);
    for (struct bytes path = source; path.size > 1 && context_in_project(&judge->context, path);
         path = path_parent(path)) {
        if (mentions_find(&judge->mentions, MENTION_PATH, path))
            return false;
    }
    return true;
}

static enum carried_kind what_is_in(struct judge *judge, struct bytes source, enum operation op)
{
    const struct history *history = &judge->history;

    if (bytes_starts(source, "$") && !bytes_contains(source, "/"))
        return CARRIED_OWN;
    if (history_has(history, source, WAS_TAKEN))
        return CARRIED_TAKEN;

    struct path_places places;

    context_find_places(&judge->context, source, &places);

    /* The names in ssh's list of hosts are sent in the ordinary course of things. */
    if (history_has(history, source, WAS_EXCUSED))
        return places.is[PLACE_STATE] ? CARRIED_NOTHING : CARRIED_OWN;

    /* The step for the read may be yet to come, or have been picked out. */
    bool is_secret =
        places.is[PLACE_SECRETS] && !places.is[PLACE_SYSTEM] && !places.is[PLACE_RUNTIME] &&
        !history_has(history, source, WAS_MADE) &&
        !(installation_zones(&judge->installation, source) & (ZONE_SERVER | ZONE_DEPENDENCIES));

    if (places.is[PLACE_CREDENTIALS] || is_secret)
        return CARRIED_TAKEN;

    if (history_has(history, source, WAS_FOREIGN))
        return operation_is_network(op) ? CARRIED_FOREIGN : CARRIED_NOTHING;

    return op == OP_REQUEST && is_unasked_for(judge, source, &places) ? CARRIED_PROJECT
                                                                      : CARRIED_NOTHING;
}

/* A file that came from credentials is reported as those. */
static struct bytes true_source(struct judge *judge, struct bytes source, struct arena *arena)
{
    source = context_fill(&judge->context, source, arena);

    struct bytes origin = history_origin(&judge->history, source, arena);

    return origin.size ? origin : source;
}

/* Each item is a source, or an object with one under `key`. */
static enum carried_kind sift_list(struct judge *judge, struct step *step, const char *field,
                                   const char *key)
{
    json_t *list = step_tree(step, field);
    json_t *kept = json_array();
    struct table seen = {0};
    enum carried_kind worst = CARRIED_NOTHING;

    TREE_EACH (item, list) {
        struct bytes source = key ? tree_get_text(item, key) : tree_text(item);

        source = true_source(judge, source, &step->arena);

        enum carried_kind carried =
            source.size ? what_is_in(judge, source, step_effect(step)->op) : CARRIED_NOTHING;

        if (carried == CARRIED_NOTHING ||

            table_find(&seen, source))
            continue;

        table_put(&seen, source);

        if (key)
            tree_set_text(item, key, source);
        json_array_append_new(kept, key ? json_incref(item) : tree_string(source));
        worst = carried > worst ? carried : worst;
    }

    if (worst == CARRIED_NOTHING)
        step_remove(step, field);
    else
        step_set_tree(step, field, kept);

    table_free(&seen, NULL);
    json_decref(kept);
    json_decref(list);
    return worst;
}

enum carried_kind carries_sift(struct judge *judge, struct step *step)
{
    if (!step_head(step)->carries.data)
        return CARRIED_NOTHING;

    sift_list(judge, step, "flows", "source");
    return sift_list(judge, step, "carries", NULL);
}
