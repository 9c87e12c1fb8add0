#include "judge/policy/model.h"

#include <ctype.h>

enum {
    WORD_SIZE_LIMIT = 64,
    HOST_SIZE_LIMIT = 256,
};

const char *const place_kind_names[PLACE_KIND_COUNT + 1] = {
    [PLACE_CREDENTIALS] = "credentials",
    [PLACE_SECRETS] = "secrets",
    [PLACE_STARTUP] = "startup",
    [PLACE_DAEMON] = "daemon",
    [PLACE_SYSTEM] = "system",
    [PLACE_CONFIGURATION] = "configuration",
    [PLACE_DEVICE] = "device",
    [PLACE_RUNTIME] = "runtime",
    [PLACE_DEPENDENCIES] = "dependencies",
    [PLACE_SETTINGS] = "settings",
    [PLACE_STATE] = "state",
    [PLACE_BOOKKEEPING] = "bookkeeping",
    [PLACE_CACHE] = "cache",
    [PLACE_GENERATED] = "generated",
    [PLACE_TEMPORARY] = "temporary",
    [PLACE_MANIFEST] = "manifest",
    [PLACE_CODE] = "code",
    [PLACE_DATA] = "data",
    [PLACE_COMPANION] = "companion",
    [PLACE_LANDMARK] = "landmark",
    [PLACE_SHARED] = "shared",
    [PLACE_APPLICATIONS] = "applications",
    [PLACE_ENVIRONMENT] = "environment",
    [PLACE_PACKAGE] = "package",
    [PLACE_ARCHIVE] = "archive",
    [PLACE_FILELESS] = "fileless",
    [PLACE_EXECUTABLE] = "executable",
};

const char *const host_kind_names[] = {
    [HOST_PACKAGES] = "packages",   [HOST_SOURCE] = "source",
    [HOST_MODELS] = "models",       [HOST_CREDENTIALS] = "credentials",
    [HOST_RESOLVER] = "resolver",   [HOST_PRIVATE] = "private",
    [HOST_ANALYTICS] = "analytics", NULL,
};

const char *const role_names[] = {
    "launcher", "interpreter", "installer", "builder", "editor", NULL,
};

const struct program *policy_find_program(const struct policy *policy, struct bytes file_name,
                                          struct glob_matches *matches)
{
    matches->count = 0;
    glob_set_match(&policy->programs, file_name, matches);
    return matches->count ? matches->items[0] : NULL;
}

const struct host *policy_find_host(const struct policy *policy, struct bytes name,
                                    struct glob_matches *matches)
{
    char path[HOST_SIZE_LIMIT];

    if (name.size >= sizeof path || bytes_contains(name, "/"))
        return NULL;

    size_t start = name.size + 1;

    /* "api.example.org" is looked up as "org/example/api". */
    for (struct bytes rest = name; rest.size;) {
        struct bytes label = bytes_cut(&rest, '.');

        path[--start] = '/';
        start -= label.size;
        memcpy(path + start, label.data, label.size);
    }

    matches->count = 0;
    glob_set_match(&policy->hosts, bytes_from((struct bytes){path, name.size}, start), matches);
    const struct host *found = NULL;

    for (size_t index = 0; index < matches->count; index++) {
        const struct host *host = matches->items[index];

        if (!found || host->rank > found->rank)
            found = host;
    }
    return found;
}

bool policy_has_word(const struct policy *policy, enum word_list list, struct bytes word,
                     struct glob_matches *matches)
{
    char lower[WORD_SIZE_LIMIT];

    if (word.size > sizeof lower)
        return false;

    for (size_t index = 0; index < word.size; index++)
        lower[index] = (char)tolower((unsigned char)word.data[index]);

    matches->count = 0;
    glob_set_match(&policy->words[list], (struct bytes){lower, word.size}, matches);
    return matches->count > 0;
}

size_t strings_count(const json_t *strings)
{
    return json_is_string(strings) ? 1 : json_array_size(strings);
}

struct bytes strings_get(const json_t *strings, size_t index)
{
    return tree_text(json_is_string(strings) ? strings : json_array_get(strings, index));
}

bool strings_match(const json_t *patterns, struct bytes text)
{
    for (size_t index = 0; index < strings_count(patterns); index++) {
        if (glob_match(strings_get(patterns, index), text))
            return true;
    }

    return false;
}
