#include "judge/policy/sections.h"
#include "judge/rules/catalog.h"

#include "base/memory.h"
#include "base/spelling.h"

enum {
    REQUIRED_STRING = DOCUMENT_STRING | DOCUMENT_REQUIRED,
    REQUIRED_STRINGS = DOCUMENT_STRINGS | DOCUMENT_REQUIRED,
    LEVEL_LIMIT = 9,
    ONE_OR_MORE = DOCUMENT_STRING | DOCUMENT_STRINGS,
    DIGEST_SIZE = 2 * SHA256_DIGEST_LENGTH,
};

/* Each function that takes one returns false after setting its error. */
struct policy_reading {
    struct policy *policy;
    const struct document *document;
    struct error *error;
};

/* Calls `read` on each element of a top-level list, if the document has that list. */
static bool read_each(struct policy_reading *reading, const char *key,
                      bool (*read)(struct policy_reading *reading, const json_t *object))
{
    const json_t *root = document_root(reading->document);
    size_t index;
    const json_t *element;

    json_array_foreach (json_object_get(root, key), index, element) {
        if (!json_is_object(element))
            return document_fail(reading->document, root, key, reading->error,
                                 "item %zu of \"%s\" must be an object", index + 1, key);

        if (!read(reading, element))
            return false;
    }
    return true;
}

/* Sets a bit for each word under `key`, by its place among `names`. */
static bool read_choices(struct policy_reading *reading, const json_t *object, const char *key,
                         const char *const *names, unsigned *bits)
{
    const json_t *words = json_object_get(object, key);

    for (size_t index = 0; index < strings_count(words); index++) {
        struct bytes word = strings_get(words, index);
        unsigned place = vocabulary_find(names, word);

        if (!names[place])
            return document_fail(reading->document, object, key, reading->error,
                                 "\"%s\" cannot be \"%s\"; did you mean \"%s\"?", key, word.data,
                                 spelling_nearest(word, names));

        *bits |= 1U << place;
    }
    return true;
}

static bool is_anchored(struct bytes pattern)
{
    static const char *const starts[] = {"", "**", "$PROJECT", "$HOME", "$SERVER", NULL};

    return pattern.size && bytes_among(bytes_cut(&pattern, '/'), starts);
}

static bool has_last_slash(struct bytes pattern)
{
    return pattern.size > 1 && bytes_ends(pattern, "/");
}

bool policy_takes_target(bool of_network, struct bytes pattern)
{
    if (bytes_find(pattern, BYTES("\0")))
        return false;

    return of_network ? pattern.size && !bytes_contains(pattern, "://")
                      : is_anchored(pattern) && !has_last_slash(pattern);
}

/* Refuses a pattern that no recorded path could match. */
static bool check_path(struct policy_reading *reading, const json_t *object, const char *key,
                       struct bytes pattern)
{
    if (!is_anchored(pattern))
        return document_fail(reading->document, object, key, reading->error,
                             "the path \"%s\" must start with /, $PROJECT, $HOME, $SERVER or **/",
                             pattern.data);

    if (has_last_slash(pattern))
        return document_fail(reading->document, object, key, reading->error,
                             "the path \"%s\" ends in /; for all that is under it, write \"%s**\"",
                             pattern.data, pattern.data);
    return true;
}

static const struct document_key word_keys[WORD_LIST_COUNT + 1] = {
    [WORDS_PATH_KEYS] = {"path_keys", DOCUMENT_STRINGS},
    [WORDS_COMMAND_KEYS] = {"command_keys", DOCUMENT_STRINGS},
    [WORDS_PROCESS_KEYS] = {"process_keys", DOCUMENT_STRINGS},
    [WORDS_ROOT_OPTIONS] = {"root_options", DOCUMENT_STRINGS},
    [WORDS_BUILD_DIRECTORIES] = {"build_directories", DOCUMENT_STRINGS},
    [WORDS_FILLER] = {"filler", DOCUMENT_STRINGS},
    [WORDS_IGNORED_VARIABLES] = {"ignored_variables", DOCUMENT_STRINGS},
    [WORDS_GENERIC] = {"generic", DOCUMENT_STRINGS},
    [WORDS_TELEMETRY_HOSTS] = {"telemetry_hosts", DOCUMENT_STRINGS},
    [WORDS_TELEMETRY_PATHS] = {"telemetry_paths", DOCUMENT_STRINGS},
};

static void add_all(struct glob_set *set, const json_t *patterns, const void *value)
{
    for (size_t index = 0; index < strings_count(patterns); index++)
        glob_set_add(set, strings_get(patterns, index), value);
}

static bool add_paths(struct policy_reading *reading, const json_t *object, const char *key,
                      struct place_pattern meaning)
{
    const json_t *paths = json_object_get(object, key);
    struct place_pattern *value = arena_new(&reading->policy->arena, sizeof *value);

    for (size_t index = 0; index < strings_count(paths); index++) {
        if (!check_path(reading, object, key, strings_get(paths, index)))
            return false;
    }

    *value = meaning;
    add_all(&reading->policy->places, paths, value);
    return true;
}

static bool read_place(struct policy_reading *reading, const json_t *object)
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
        !document_check_choice(reading->document, object, "kind", place_kind_names, reading->error))
        return false;

    const json_t *levels = json_object_get(object, "levels");

    if (levels && (json_integer_value(levels) < 1 || json_integer_value(levels) > LEVEL_LIMIT))
        return document_fail(reading->document, object, "levels", reading->error,
                             "\"levels\" must be a whole number from 1 to %d", LEVEL_LIMIT);

    struct known_place *place = arena_new(&reading->policy->arena, sizeof *place);

    *place = (struct known_place){
        .kind = vocabulary_find(place_kind_names, tree_get_text(object, "kind")),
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

static bool read_host(struct policy_reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"kind", REQUIRED_STRING},
        {"name", REQUIRED_STRING},
        {"domains", REQUIRED_STRINGS},
        {0},
    };

    if (!document_check(reading->document, object, keys, reading->error) ||
        !document_check_choice(reading->document, object, "kind", host_kind_names, reading->error))
        return false;

    const json_t *domains = json_object_get(object, "domains");
    struct host host = {
        .kind = vocabulary_find(host_kind_names, tree_get_text(object, "kind")),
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

static bool read_program(struct policy_reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"name", REQUIRED_STRING},
        {"files", DOCUMENT_STRINGS},
        {"roles", DOCUMENT_STRINGS},
        {"key_options", DOCUMENT_STRINGS},
        {"profile_options", DOCUMENT_STRINGS},
        {"installs", DOCUMENT_STRINGS},
        {0},
    };
    struct program *program = arena_new(&reading->policy->arena, sizeof *program);

    if (!document_check(reading->document, object, keys, reading->error) ||
        !read_choices(reading, object, "roles", role_names, &program->roles))
        return false;

    const json_t *files = json_object_get(object, "files");

    program->name = tree_get_text(object, "name").data;
    program->key_options = json_object_get(object, "key_options");
    program->profile_options = json_object_get(object, "profile_options");
    program->installs = json_object_get(object, "installs");
    add_all(&reading->policy->programs, files ? files : json_object_get(object, "name"), program);
    return true;
}

static bool read_command(struct policy_reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"programs", REQUIRED_STRINGS},
        {"arguments", DOCUMENT_STRINGS},
        {"reason", REQUIRED_STRING},
        {0},
    };

    if (!document_check(reading->document, object, keys, reading->error))
        return false;

    struct command_use *rule = arena_new(&reading->policy->arena, sizeof *rule);

    rule->reason = tree_get_text(object, "reason").data;
    rule->arguments = json_object_get(object, "arguments");
    add_all(&reading->policy->commands, json_object_get(object, "programs"), rule);
    return true;
}

static bool read_words(struct policy_reading *reading, const json_t *words)
{
    if (words && !document_check(reading->document, words, word_keys, reading->error))
        return false;

    for (size_t list = 0; list < WORD_LIST_COUNT; list++)
        add_all(&reading->policy->words[list], json_object_get(words, word_keys[list].name), words);
    return true;
}

static bool read_installation_parts(struct policy_reading *reading, const json_t *root)
{
    const json_t *parts = json_object_get(root, "installation_parts");

    for (size_t index = 0; index < strings_count(parts); index++) {
        struct bytes part = strings_get(parts, index);

        if (!bytes_starts(part, "/"))
            return document_fail(reading->document, root, "installation_parts", reading->error,
                                 "\"%s\" must start with /, as \"/lib/**\" does", part.data);

        words_add(&reading->policy->installation_parts, part.data);
    }
    return true;
}

bool policy_read_knowledge(struct policy *policy, const struct document *document,
                           struct error *error)
{
    struct policy_reading reading = {policy, document, error};

    return read_each(&reading, "places", read_place) && read_each(&reading, "hosts", read_host) &&
           read_each(&reading, "programs", read_program) &&
           read_each(&reading, "commands", read_command) &&
           read_installation_parts(&reading, document_root(document)) &&
           read_words(&reading, json_object_get(document_root(document), "words"));
}

static bool check_target(struct policy_reading *reading, const struct policy_entry *entry,
                         struct bytes target)
{
    if (entry->operations && !(entry->operations & operations_of(ASPECT_NETWORK)))
        return check_path(reading, entry->object, "target", target);

    if (!(entry->operations & 1U << OP_REQUEST) && !policy_takes_target(true, target))
        return document_fail(reading->document, entry->object, "target", reading->error,
                             "\"%s\" is no target; write a path, HOST or HOST:PORT", target.data);
    return true;
}

static bool read_entry(struct policy_reading *reading, const json_t *object, bool expected)
{
    static const struct document_key keys[] = {
        {"tool", ONE_OR_MORE},
        {"phase", ONE_OR_MORE},
        {"op", ONE_OR_MORE | DOCUMENT_REQUIRED},
        {"target", ONE_OR_MORE | DOCUMENT_REQUIRED},
        {"program", ONE_OR_MORE},
        {"method", ONE_OR_MORE},
        {"fields", DOCUMENT_STRINGS},
        {"sends", DOCUMENT_STRINGS},
        {"note", DOCUMENT_STRING},
        {0},
    };
    static const char *const may_be_empty[] = {"fields", "sends", NULL};
    struct policy *policy = reading->policy;
    struct policy_entry *entry = arena_new(&policy->arena, sizeof *entry);

    if (!document_check(reading->document, object, keys, reading->error) ||
        !read_choices(reading, object, "op", operation_names, &entry->operations) ||
        !read_choices(reading, object, "phase", phase_names, &entry->phases))
        return false;

    for (const struct document_key *key = keys; key->name; key++) {
        const json_t *value = json_object_get(object, key->name);

        if (value && !strings_count(value) && !bytes_among(bytes_of(key->name), may_be_empty))
            return document_fail(reading->document, object, key->name, reading->error,
                                 "\"%s\" is an empty list, which nothing matches", key->name);
    }

    entry->index = policy->entries.count;
    entry->expected = expected;
    entry->object = object;
    entry->tools = json_object_get(object, "tool");
    entry->programs = json_object_get(object, "program");
    entry->methods = json_object_get(object, "method");
    entry->fields = json_object_get(object, "fields");
    entry->sends = json_object_get(object, "sends");
    policy->lists_requests |= !expected && entry->operations & 1U << OP_REQUEST;
    entry->line = document_line(reading->document, object, NULL);
    LIST_ADD(&policy->entries, entry);

    const json_t *targets = json_object_get(object, "target");

    for (size_t index = 0; index < strings_count(targets); index++) {
        if (!check_target(reading, entry, strings_get(targets, index)))
            return false;

        glob_set_add(&policy->targets, strings_get(targets, index), entry);
    }
    return true;
}

static bool read_expected(struct policy_reading *reading, const json_t *object)
{
    return read_entry(reading, object, true);
}

static bool read_baseline(struct policy_reading *reading, const json_t *object)
{
    return read_entry(reading, object, false);
}

static bool check_digests(struct policy_reading *reading, const json_t *object, const char *key)
{
    const json_t *digests = json_object_get(object, key);
    bool valid = strings_count(digests) > 0;

    for (size_t index = 0; valid && index < strings_count(digests); index++) {
        struct bytes digest = strings_get(digests, index);

        valid =
            digest.size == DIGEST_SIZE && strspn(digest.data, "0123456789abcdef") == digest.size;
    }

    return valid || document_fail(reading->document, object, key, reading->error,
                                  "\"%s\" must be a digest of %d hex digits, or a list of them; "
                                  "`mcpsift policy learn` writes it",
                                  key, DIGEST_SIZE);
}

static bool read_contract(struct policy_reading *reading, json_t *contract)
{
    static const struct document_key keys[] = {
        {"instructions", ONE_OR_MORE},
        {"tools", DOCUMENT_OBJECT},
        {"prompts", DOCUMENT_OBJECT},
        {"resources", DOCUMENT_OBJECT},
        {0},
    };
    const char *section_name;
    json_t *section;

    if (!document_check(reading->document, contract, keys, reading->error))
        return false;

    json_object_foreach (contract, section_name, section) {
        const char *name;
        json_t *digests;

        if (!json_is_object(section) && !check_digests(reading, contract, section_name))
            return false;

        json_object_foreach (section, name, digests) {
            if (!check_digests(reading, section, name))
                return false;
        }
    }

    reading->policy->contract = contract;
    return true;
}

static bool read_accepted(struct policy_reading *reading, const json_t *object)
{
    static const struct document_key keys[] = {
        {"fingerprint", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {"note", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {0},
    };
    struct bytes fingerprint = tree_get_text(object, "fingerprint");

    if (!document_check(reading->document, object, keys, reading->error))
        return false;
    if (fingerprint.size != FINGERPRINT_DIGITS || !bytes_has_only(fingerprint, "0123456789abcdef"))
        return document_fail(reading->document, object, "fingerprint", reading->error,
                             "a fingerprint is %d hex digits, as mcpsift report --all prints it",
                             FINGERPRINT_DIGITS);
    if (!bytes_trim(tree_get_text(object, "note")).size)
        return document_fail(reading->document, object, "note", reading->error,
                             "the note must say why this is accepted");
    return true;
}

static bool read_expected_hosts(struct policy_reading *reading, const json_t *root)
{
    const json_t *hosts = json_object_get(root, "expect_hosts");

    for (size_t index = 0; index < strings_count(hosts); index++) {
        struct bytes host = strings_get(hosts, index);

        if (!host.size || bytes_contains(host, "/"))
            return document_fail(reading->document, root, "expect_hosts", reading->error,
                                 "\"%s\" is no host; write HOST or HOST:PORT", host.data);
    }

    reading->policy->expected_hosts = hosts;
    return true;
}

bool policy_read_entries(struct policy *policy, const struct document *document,
                         struct error *error)
{
    struct policy_reading reading = {policy, document, error};
    const json_t *root = document_root(document);
    json_t *contract = json_object_get(root, "contract");

    policy->has_baseline = json_object_get(root, "baseline") != NULL;

    return read_each(&reading, "expect", read_expected) &&
           read_each(&reading, "accept", read_accepted) &&
           read_each(&reading, "baseline", read_baseline) && read_expected_hosts(&reading, root) &&
           (!contract || read_contract(&reading, contract));
}
