#include "pipeline/sorter.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/randomness.h"
#include "judge/effects/context.h"
#include "redact/finder.h"
#include "redact/names.h"

enum {
    SECRET_MINIMUM = 12,
};

struct policy_sorter {
    struct file_sorter sorter;
    struct context context;
    struct policy *own_policy;

    struct finder *finder; /* NULL until it is needed */
    struct secrets secrets;
    struct redact_settings settings;
    struct buffer json;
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
    return names_secrecy(path_name(path), NULL).suspicion ||
           names_secrecy(path_name(path_parent(path)), NULL).suspicion >= SUSPECT_UNLESS_PLAIN;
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

static bool is_temporary(struct file_sorter *base, struct bytes path)
{
    struct path_places places;

    find_places((struct policy_sorter *)base, path, &places);
    return places.is[PLACE_TEMPORARY];
}

/* Redaction may hide too much. This makes a review, so the value has to look generated as well. */
static bool is_surely_secret(const struct secret *secret)
{
    static const char *const others[] = {"email", "user", "password-hash", NULL};

    return !bytes_among(bytes_of(secret_kind(secret)), others) &&
           randomness_has_jumble(secret_value(secret), SECRET_MINIMUM);
}

static bool finds_secret(struct file_sorter *base, struct bytes text)
{
    struct policy_sorter *sorter = (struct policy_sorter *)base;
    bool found = false;

    if (!randomness_has_jumble(text, SECRET_MINIMUM))
        return false;

    if (!sorter->finder)
        sorter->finder = finder_new(&sorter->secrets, &sorter->settings);

    buffer_clear(&sorter->json);
    escape_json(&sorter->json, text);

    const struct marks *marks =
        finder_search(sorter->finder, buffer_bytes(&sorter->json), FIND_NEW);

    for (size_t index = 0; index < marks->count && !found; index++)
        found = is_surely_secret(marks->items[index].secret);

    secrets_free(&sorter->secrets);
    return found;
}

struct file_sorter *sorter_new(const struct policy *policy)
{
    struct policy_sorter *sorter = memory_new(sizeof *sorter);

    sorter->sorter = (struct file_sorter){sort_file, is_temporary, finds_secret};
    if (policy && !policy_user_document(policy))
        sorter->context.policy = policy;
    return &sorter->sorter;
}

void sorter_free(struct file_sorter *sorter)
{
    struct policy_sorter *own = (struct policy_sorter *)sorter;

    if (own->finder)
        finder_free(own->finder);
    buffer_free(&own->json);
    context_free(&own->context);
    policy_free(own->own_policy);
    free(own);
}
