#include "pipeline/sorter.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/effects/context.h"
#include "redact/names.h"

struct policy_sorter {
    struct file_sorter sorter;
    struct context context;
    struct policy *own_policy;
};

/* The user's home is not known yet. Most of what it holds lies in a hidden file or directory. */
static void find_places(struct policy_sorter *sorter, struct bytes path, struct path_places *places)
{
    struct context *context = &sorter->context;
    struct bytes home = home_above(path);
    const char *hidden = home.size ? NULL : bytes_find(path, BYTES("/."));

    if (!context->policy)
        context->policy = sorter->own_policy = policy_load(NULL, &(struct error){0});

    buffer_set(&context->directories[DIRECTORY_HOME],
               hidden ? bytes_between(path.data, hidden) : home);
    context_find_places(context, path, places);
}

static bool is_named_as_secret(struct bytes path)
{
    return names_sense(path_name(path), NULL).suspicion ||
           names_sense(path_name(path_parent(path)), NULL).suspicion >= SUSPECT_UNLESS_PLAIN;
}

static enum file_sort sort_file(struct file_sorter *base, struct bytes path)
{
    struct path_places places;
    struct bytes name = path_name(path);

    find_places((struct policy_sorter *)base, path, &places);

    const struct known_place *const *is = places.is;

    /* Applications are kept under /usr too, so only its code is surely the system's own. */
    bool is_installed = is[PLACE_PACKAGE] || is[PLACE_RUNTIME] || is[PLACE_DEVICE] ||
                        (is[PLACE_SYSTEM] && (is[PLACE_CONFIGURATION] || is[PLACE_CODE]));
    bool is_bulky = (is[PLACE_STATE] || is[PLACE_CACHE]) && !is[PLACE_STARTUP];

    /* The policy spares a process's own environment, which holds secrets all the same. */
    if (is[PLACE_CREDENTIALS] || bytes_is(name, "environ"))
        return SORT_SECRETS;
    if (is_installed && !bytes_starts(name, "."))
        return SORT_INSTALLED;
    if (is[PLACE_SECRETS])
        return SORT_SECRETS;
    if (is[PLACE_CODE])
        return SORT_CODE;
    if (!is_bulky && is_named_as_secret(path))
        return SORT_SECRETS;
    if (!is_bulky && bytes_contains(path, "/."))
        return SORT_HIDDEN;
    if (path_is_settings(path))
        return SORT_SETTINGS;
    return is[PLACE_SYSTEM] ? SORT_INSTALLED : SORT_ORDINARY;
}

struct file_sorter *sorter_new(const struct policy *policy)
{
    struct policy_sorter *sorter = memory_new(sizeof *sorter);

    sorter->sorter.sort = sort_file;
    if (policy && !policy_user_document(policy))
        sorter->context.policy = policy;
    return &sorter->sorter;
}

void sorter_free(struct file_sorter *sorter)
{
    struct policy_sorter *own = (struct policy_sorter *)sorter;

    context_free(&own->context);
    policy_free(own->own_policy);
    free(own);
}
