#include "judge/effects/site.h"

#include "base/path.h"

static inline void match_under(struct context *context, struct bytes variable,
                               struct bytes directory, struct bytes path)
{
    if (directory.size && path_is_within(path, directory))
        glob_set_match_under(&context->policy->places, variable,
                             bytes_from(path, directory.size > 1 ? directory.size : 0),
                             &context->matches);
}

static bool is_excepted(const struct glob_matches *matches, const struct place *place)
{
    for (size_t index = 0; index < matches->count; index++) {
        const struct place_pattern *pattern = matches->items[index];

        if (pattern->excepts && pattern->place == place)
            return true;
    }
    return false;
}

/* In another user's home only the dangers count: that user's caches are not the server's. */
static bool counts_in_any_home(enum place_kind kind)
{
    return kind == PLACE_CREDENTIALS || kind == PLACE_STARTUP || kind == PLACE_SHARED;
}

void site_find(struct site *site, struct context *context, struct bytes path)
{
    struct glob_matches *matches = &context->matches;
    struct bytes home = context_get(context, DIRECTORY_HOME);
    struct bytes other_home = home_above(path);

    matches->count = 0;
    glob_set_match(&context->policy->places, path, matches);
    match_under(context, BYTES("$PROJECT"), context_get(context, DIRECTORY_PROJECT), path);
    match_under(context, BYTES("$SERVER"), context_get(context, DIRECTORY_SERVER), path);
    match_under(context, BYTES("$HOME"), home.size ? home : other_home, path);

    size_t own_count = matches->count;

    if (home.size && !bytes_equal(home, other_home))
        match_under(context, BYTES("$HOME"), other_home, path);

    *site = (struct site){0};
    for (size_t index = 0; index < matches->count; index++) {
        const struct place *place = ((const struct place_pattern *)matches->items[index])->place;
        const struct place *rival = site->is[place->kind];

        if ((index < own_count || counts_in_any_home(place->kind)) &&
            (!rival || rival->rank < place->rank) && !is_excepted(matches, place))
            site->is[place->kind] = place;
    }
}

const struct place *site_place(struct context *context, struct bytes path, enum place_kind kind)
{
    struct site site;

    site_find(&site, context, path);
    return site.is[kind];
}

bool site_is_shared(struct context *context, struct bytes directory)
{
    struct bytes project = context_get(context, DIRECTORY_PROJECT);
    bool above_project = project.size > directory.size && path_is_within(project, directory);

    return above_project || path_is_within(context_get(context, DIRECTORY_HOME), directory) ||
           site_place(context, directory, PLACE_SHARED);
}
