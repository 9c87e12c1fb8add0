/* The sections that say what things are: places, hosts, programs, commands and words. */
#include "judge/policy/reading.h"

static const char *const place_kinds[PLACE_KIND_COUNT + 1] = {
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
};

static const char *const host_kinds[] = {
    [HOST_PACKAGES] = "packages",
    [HOST_SOURCE] = "source",
    [HOST_MODELS] = "models",
    [HOST_CREDENTIALS] = "credentials",
    [HOST_RESOLVER] = "resolver",
    [HOST_PRIVATE] = "private",
    NULL,
};

/* In the order of their bits. */
static const char *const role_names[] = {
    "launcher", "interpreter", "installer", "builder", "editor", NULL,
};

static const struct document_key word_keys[WORD_LIST_COUNT + 1] = {
    [WORDS_PATH_KEYS] = {"path_keys", DOCUMENT_STRINGS},
    [WORDS_COMMAND_KEYS] = {"command_keys", DOCUMENT_STRINGS},
    [WORDS_ROOT_OPTIONS] = {"root_options", DOCUMENT_STRINGS},
    [WORDS_BUILD_DIRECTORIES] = {"build_directories", DOCUMENT_STRINGS},
    [WORDS_FILLER] = {"filler", DOCUMENT_STRINGS},
    [WORDS_IGNORED_VARIABLES] = {"ignored_variables", DOCUMENT_STRINGS},
};

enum {
    REQUIRED_STRING = DOCUMENT_STRING | DOCUMENT_REQUIRED,
    REQUIRED_STRINGS = DOCUMENT_STRINGS | DOCUMENT_REQUIRED,
    LEVEL_LIMIT = 9,
};

static void add_all(struct glob_set *set, const json_t *patterns, const void *value)
{
    for (size_t index = 0; index < strings_count(patterns); index++)
        glob_set_add(set, strings_get(patterns, index), value);
}

static bool add_paths(struct reading *reading, const json_t *object, const char *key,
                      struct place_pattern meaning)
{
    const json_t *paths = json_object_get(object, key);
    struct place_pattern *value = arena_new(&reading->policy->arena, sizeof *value);

    for (size_t index = 0; index < strings_count(paths); index++) {
        if (!reading_check_path(reading, object, key, strings_get(paths, index)))
            return false;
    }

    *value = meaning;
    add_all(&reading->policy->places, paths, value);
    return true;
}

static bool read_place(struct reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"kind", REQUIRED_STRING},
        {"name", REQUIRED_STRING},
        {"paths", REQUIRED_STRINGS},
        {"except", DOCUMENT_STRINGS},
        {"owners", DOCUMENT_STRINGS},
        {"levels", DOCUMENT_NUMBER},
        {0},
    };

    if (!document_check(reading->document, object, keys, reading->error) ||
        !document_check_choice(reading->document, object, "kind", place_kinds, reading->error))
        return false;

    const json_t *levels = json_object_get(object, "levels");

    if (levels && (json_integer_value(levels) < 1 || json_integer_value(levels) > LEVEL_LIMIT))
        return document_fail(reading->document, object, "levels", reading->error,
                             "\"levels\" must be a whole number from 1 to %d", LEVEL_LIMIT);

    struct place *place = arena_new(&reading->policy->arena, sizeof *place);

    *place = (struct place){
        .kind = vocabulary_find(place_kinds, tree_get_text(object, "kind")),
        .name = tree_get_text(object, "name").data,
        .owners = json_object_get(object, "owners"),
        .levels = levels ? (int)json_integer_value(levels) : 1,
        .rank = reading->policy->place_count++,
    };
    return add_paths(reading, object, "paths", (struct place_pattern){place, false}) &&
           add_paths(reading, object, "except", (struct place_pattern){place, true});
}

/* "example.org" is kept as its labels from the right, with any number of labels after them. */
static void add_domain(struct policy *policy, struct bytes domain, struct host model)
{
    struct host *host = arena_new(&policy->arena, sizeof *host);
    struct buffer pattern = {0};

    *host = model;
    host->rank = domain.size;

    for (size_t end = domain.size, start = end; end; start--) {
        if (start && domain.data[start - 1] != '.')
            continue;

        buffer_add(&pattern, bytes_from(bytes_head(domain, end), start));
        buffer_add_byte(&pattern, '/');
        end = start ? start - 1 : 0;
    }

    buffer_add_string(&pattern, "**");
    glob_set_add(&policy->hosts, buffer_bytes(&pattern), host);
    buffer_free(&pattern);
}

static bool read_host(struct reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"kind", REQUIRED_STRING},
        {"name", REQUIRED_STRING},
        {"domains", REQUIRED_STRINGS},
        {0},
    };

    if (!document_check(reading->document, object, keys, reading->error) ||
        !document_check_choice(reading->document, object, "kind", host_kinds, reading->error))
        return false;

    const json_t *domains = json_object_get(object, "domains");
    struct host host = {
        .kind = vocabulary_find(host_kinds, tree_get_text(object, "kind")),
        .name = tree_get_text(object, "name").data,
    };

    for (size_t index = 0; index < strings_count(domains); index++) {
        struct bytes domain = strings_get(domains, index);

        if (!domain.size || bytes_contains(domain, "/"))
            return document_fail(reading->document, object, "domains", reading->error,
                                 "\"%s\" is no domain; write one such as example.org", domain.data);

        add_domain(reading->policy, domain, host);
    }
    return true;
}

static bool read_program(struct reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"name", REQUIRED_STRING},
        {"files", DOCUMENT_STRINGS},
        {"roles", DOCUMENT_STRINGS},
        {"key_options", DOCUMENT_STRINGS},
        {0},
    };
    struct program *program = arena_new(&reading->policy->arena, sizeof *program);

    if (!document_check(reading->document, object, keys, reading->error) ||
        !reading_take_words(reading, object, "roles", role_names, &program->roles))
        return false;

    const json_t *files = json_object_get(object, "files");

    program->name = tree_get_text(object, "name").data;
    program->key_options = json_object_get(object, "key_options");
    add_all(&reading->policy->programs, files ? files : json_object_get(object, "name"), program);
    return true;
}

static bool read_command(struct reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"programs", REQUIRED_STRINGS},
        {"arguments", DOCUMENT_STRINGS},
        {"reason", REQUIRED_STRING},
        {0},
    };

    if (!document_check(reading->document, object, keys, reading->error))
        return false;

    struct command_rule *rule = arena_new(&reading->policy->arena, sizeof *rule);

    rule->reason = tree_get_text(object, "reason").data;
    rule->arguments = json_object_get(object, "arguments");
    add_all(&reading->policy->commands, json_object_get(object, "programs"), rule);
    return true;
}

static bool read_words(struct reading *reading, const json_t *words)
{
    if (words && !document_check(reading->document, words, word_keys, reading->error))
        return false;

    for (size_t list = 0; list < WORD_LIST_COUNT; list++)
        add_all(&reading->policy->words[list], json_object_get(words, word_keys[list].name), words);
    return true;
}

bool policy_read_knowledge(struct policy *policy, const struct document *document,
                           struct error *error)
{
    struct reading reading = {policy, document, error};

    return reading_take_each(&reading, "places", read_place) &&
           reading_take_each(&reading, "hosts", read_host) &&
           reading_take_each(&reading, "programs", read_program) &&
           reading_take_each(&reading, "commands", read_command) &&
           read_words(&reading, json_object_get(document_root(document), "words"));
}
