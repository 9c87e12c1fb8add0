#include "judge/compare/inputs.h"

#include "base/hash_map.h"
#include "judge/compare/divergence.h"
#include "judge/compare/paths.h"
#include "judge/compare/wording.h"
#include "json/tree.h"

struct input_search {
    const struct comparison *comparison;
    size_t runs[SET_BOTH];          /* the first of each set */
    struct bytes servers[SET_BOTH]; /* in merged runs, the labels of the pair in hand */
    input_visitor *visit;
    void *context;
    size_t count;
    json_t *details; /* further members for the next change */
    struct hash_map noted;
    struct buffer text;
};

/* The settings in a run directory's manifest. */
static const struct {
    const char *section;
    const char *key;
    const char *what;
} settings[] = {
    {"sandbox", "enabled", "sandbox"},
    {"sandbox", "network", "network"},
    {"sandbox", "read_only_project", "read-only project"},
    {"sandbox", "binds", "bound paths"},
    {"secrets", "names", "secret variables"},
    {"http", "headers", "HTTP headers"},
};

/* How the `code` of two manifests differs */

static const struct code_list {
    const char *key;
    const char *name; /* the member that an entry is known by */
} lists[] = {
    {"files", "path"},
    {"dependencies", "name"},
};

/* Each name with its entries, since a package can be installed in several versions. */
static json_t *index_list(const json_t *code, const struct code_list *list)
{
    json_t *by_name = json_object();

    TREE_EACH (entry, json_object_get(code, list->key)) {
        const char *name = json_string_value(json_object_get(entry, list->name));

        if (name && !json_object_get(by_name, name))
            json_object_set_new(by_name, name, json_array());
        if (name)
            json_array_append(json_object_get(by_name, name), (json_t *)entry);
    }
    return by_name;
}

/* The first of `entries` that `others` lack. */
static const json_t *find_unshared(const json_t *entries, const json_t *others)
{
    TREE_EACH (entry, entries) {
        if (!tree_has_element(others, entry))
            return entry;
    }

    return NULL;
}

static json_t *describe_change(const char *name, const json_t *before, const json_t *after)
{
    const char *old = json_string_value(json_object_get(before, "version"));
    const char *now = json_string_value(json_object_get(after, "version"));

    return old && now && strcmp(old, now) != 0 ? json_sprintf("%s %s -> %s", name, old, now)
                                               : json_string(name);
}

/* Returns whether something that both sides loaded differs. */
static bool compare_list(json_t *phrases, json_t *left, json_t *right)
{
    const char *name;
    const json_t *entries;

    json_object_foreach (left, name, entries) {
        const json_t *before = find_unshared(entries, json_object_get(right, name));
        const json_t *after = find_unshared(json_object_get(right, name), entries);

        if (before && after)
            json_array_append_new(phrases, describe_change(name, before, after));
    }

    bool differs = json_array_size(phrases);

    json_object_foreach (right, name, entries) {
        if (!json_object_get(left, name))
            json_array_append_new(phrases, json_sprintf("%s (newly loaded)", name));
    }
    json_object_foreach (left, name, entries) {
        if (!json_object_get(right, name))
            json_array_append_new(phrases, json_sprintf("%s (no longer loaded)", name));
    }
    return differs;
}

/*
 * A new object with a list of phrases for each of `lists`, or NULL if the code is not known to
 * differ. What only one side loaded does not show that, since a task decides what is loaded.
 */
static json_t *code_changes(const json_t *left, const json_t *right)
{
    json_t *changes = json_object();
    bool differs = false;

    for (const struct code_list *list = lists; list < lists + COUNT_OF(lists); list++) {
        json_t *before = index_list(left, list);
        json_t *after = index_list(right, list);
        json_t *phrases = json_array();

        differs |= compare_list(phrases, before, after);
        json_object_set_new(changes, list->key, phrases);
        json_decref(before);
        json_decref(after);
    }

    if (differs)
        return changes;

    json_decref(changes);
    return NULL;
}

/* The search */

/* Takes the references to `left` and `right`. `what` is in `search->text`. */
static void add_change(struct input_search *search, json_t *left, json_t *right)
{
    json_t *change = json_pack("{s:s}", "type", "change");

    if (search->servers[SET_LEFT].size)
        buffer_printf(&search->text, " of %s", search->servers[SET_LEFT].data);

    wording_set(change, "what", &search->text);
    json_object_update_new(change, json_pack("{s:o* s:o*}", "left", left, "right", right));
    json_object_update(change, search->details);

    search->count++;
    if (search->visit)
        search->visit(search->context, change);
    json_decref(change);
}

static void add_difference(struct input_search *search, const json_t *sides)
{
    add_change(search, json_incref(json_object_get(sides, "left")),
               json_incref(json_object_get(sides, "right")));
}

static void add_if_different(struct input_search *search, const char *what, json_t *left,
                             json_t *right)
{
    if (left == right || json_equal(left, right)) {
        json_decref(left);
        json_decref(right);
        return;
    }

    buffer_set(&search->text, bytes_of(what));
    add_change(search, left, right);
}

static const struct compared_run *run_of(const struct input_search *search, enum run_set set)
{
    return &search->comparison->runs.items[search->runs[set]];
}

static json_t *manifest_of(const struct input_search *search, enum run_set set)
{
    return compared_run_manifest(run_of(search, set), search->servers[set]);
}

/* A new reference, or NULL. */
static json_t *setting_of(const struct input_search *search, enum run_set set, const char *section,
                          const char *key)
{
    const json_t *value = json_object_get(manifest_of(search, set), section);

    return comparison_normalise_for(search->comparison, search->runs[set], search->servers[set],
                                    key ? json_object_get(value, key) : value);
}

static bool is_in_hand(const struct input_search *search, const struct compared *server)
{
    enum run_set set = search->comparison->runs.items[server->origin].set;

    return !search->servers[set].size || bytes_equal(server->server, search->servers[set]);
}

/* Name and version as the servers give them, and as the package was resolved. */
static json_t *name_servers(struct input_search *search, enum run_set set)
{
    const struct comparison *comparison = search->comparison;
    const json_t *package =
        json_object_get(json_object_get(manifest_of(search, set), "setup"), "package");

    buffer_clear(&search->text);
    for (size_t index = 0; index < comparison->contract.count; index++) {
        const struct compared *server = comparison->contract.items[index];
        const struct sighting *sighting = compared_first_in(comparison, server, set);

        if (server->type != STEP_SERVER || !sighting || !is_in_hand(search, server))
            continue;
        buffer_add_string(&search->text, search->text.size ? ", " : "");
        wording_server(&search->text, server, sighting);
    }

    if (tree_get_text(package, "version").size)
        buffer_printf(&search->text, " (package %s)", tree_get_text(package, "version").data);

    return search->text.size ? tree_string(buffer_bytes(&search->text)) : NULL;
}

static json_t *command_of(struct input_search *search, enum run_set set)
{
    const struct compared_run *run = run_of(search, set);
    struct bytes server = search->servers[set];
    json_t *words = setting_of(search, set, "command", NULL);
    size_t index;
    json_t *word;

    if (!words)
        words = comparison_normalise_for(search->comparison, search->runs[set], server,
                                         server.size ? json_object_get(run->commands, server.data)
                                                     : run->command);
    buffer_clear(&search->text);
    json_array_foreach (words, index, word)
        buffer_printf(&search->text, "%s%.*s", index ? " " : "", BYTES_PRINTF(tree_text(word)));

    json_decref(words);
    return search->text.size ? tree_string(buffer_bytes(&search->text)) : NULL;
}

static json_t *program_of(struct input_search *search, enum run_set set)
{
    json_t *digest = setting_of(search, set, "program", "script_digest");

    return digest ? digest : setting_of(search, set, "program", "digest");
}

static json_t *code_of(struct input_search *search, enum run_set set)
{
    const json_t *digest =
        json_object_get(json_object_get(manifest_of(search, set), "code"), "digest");

    return json_sprintf("%.12s", json_is_string(digest) ? json_string_value(digest) : "");
}

/* A new version comes with a new command and program, and all of that is one input. */
static void compare_servers(struct input_search *search)
{
    static const struct {
        const char *what;
        json_t *(*describe)(struct input_search *search, enum run_set set);
    } signs[] = {
        {"server version", name_servers},
        {"server command", command_of},
        {"server program digest", program_of},
    };

    size_t count = search->count;

    search->details = code_changes(json_object_get(manifest_of(search, SET_LEFT), "code"),
                                   json_object_get(manifest_of(search, SET_RIGHT), "code"));

    for (size_t index = 0; index < COUNT_OF(signs) && search->count == count; index++) {
        json_t *left = signs[index].describe(search, SET_LEFT);
        json_t *right = signs[index].describe(search, SET_RIGHT);

        /* What one recording does not show is not known to differ. */
        if (!left || !right) {
            json_decref(left);
            json_decref(right);
        } else {
            add_if_different(search, signs[index].what, left, right);
        }
    }

    if (search->details && search->count == count) {
        buffer_set(&search->text, BYTES("server code"));
        add_change(search, code_of(search, SET_LEFT), code_of(search, SET_RIGHT));
    }
    json_decref(search->details);
    search->details = NULL;
}

static void compare_environments(struct input_search *search)
{
    json_t *environments[SET_BOTH];
    json_t *found = json_object();
    const char *name;
    json_t *sides;

    for (enum run_set set = SET_LEFT; set < SET_BOTH; set++) {
        environments[set] = setting_of(search, set, "environment", NULL);
        if (!environments[set])
            environments[set] = json_object();
    }
    paths_walk("", environments[SET_LEFT], environments[SET_RIGHT], NULL, found);

    json_object_foreach (found, name, sides) {
        buffer_clear(&search->text);
        buffer_printf(&search->text, "variable %s", name);
        add_difference(search, sides);
    }

    json_decref(environments[SET_LEFT]);
    json_decref(environments[SET_RIGHT]);
    json_decref(found);
}

static void compare_manifests(struct input_search *search)
{
    if (!manifest_of(search, SET_LEFT) || !manifest_of(search, SET_RIGHT))
        return;

    compare_environments(search);
    for (size_t index = 0; index < COUNT_OF(settings); index++)
        add_if_different(
            search, settings[index].what,
            setting_of(search, SET_LEFT, settings[index].section, settings[index].key),
            setting_of(search, SET_RIGHT, settings[index].section, settings[index].key));
}

/* Merged servers are compared one by one. One that only a side has shows in the contract. */
static void compare_settings(struct input_search *search)
{
    const char *identity;
    const json_t *label;

    if (!run_of(search, SET_LEFT)->labels || !run_of(search, SET_RIGHT)->labels) {
        compare_servers(search);
        compare_manifests(search);
        return;
    }

    json_object_foreach (run_of(search, SET_LEFT)->labels, identity, label) {
        search->servers[SET_LEFT] = tree_text(label);
        search->servers[SET_RIGHT] = tree_get_text(run_of(search, SET_RIGHT)->labels, identity);
        if (!search->servers[SET_RIGHT].size)
            continue;

        compare_servers(search);
        compare_manifests(search);
    }
    search->servers[SET_LEFT] = search->servers[SET_RIGHT] = BYTES_ABSENT;
}

/* One value that was changed in several calls is one input. */
static bool is_new_change(struct input_search *search, const json_t *difference)
{
    struct digest digest = tree_digest(difference);
    size_t before = search->noted.count;

    hash_map_put(&search->noted, table_hash(bytes_of(digest.hex)));
    return search->noted.count > before;
}

static void name_input(struct input_search *search, const struct compared *call, struct bytes path)
{
    buffer_set(&search->text, call->from == SIDE_SERVER ? BYTES("reply") : BYTES("argument"));
    if (path.size)
        buffer_printf(&search->text, " %s", path.data);
    else if (call->from != SIDE_SERVER)
        buffer_add_byte(&search->text, 's');

    buffer_printf(&search->text, " %s %.*s", call->from == SIDE_SERVER ? "to" : "of",
                  BYTES_PRINTF(compared_call_label(call)));
}

static json_t *digest_in(const struct input_search *search, const struct compared *call,
                         enum run_set set)
{
    const struct sighting *sighting = compared_first_in(search->comparison, call, set);
    const struct compared_value *value =
        call->from == SIDE_SERVER ? sighting->answer : sighting->input;

    return value ? tree_string(value->digest) : NULL;
}

/* What the client sends is input: its arguments, and its replies to the server. */
static void compare_call(struct input_search *search, const struct compared *call)
{
    if (call->from == SIDE_SERVER ? compared_has_one_answer(call) : compared_has_one_input(call))
        return;

    struct divergence divergence = divergence_find(
        search->comparison, call, call->from == SIDE_SERVER ? PART_ANSWER : PART_INPUT);

    /* A reply is a result, which only a diff may quote. */
    if (call->from == SIDE_SERVER && !search->comparison->options.keep_payloads)
        json_array_clear(divergence.paths);

    TREE_EACH (difference, divergence.paths) {
        if (!is_new_change(search, difference))
            continue;

        name_input(search, call, tree_get_text(difference, "path"));
        add_difference(search, difference);
    }

    if (divergence.differs && !json_array_size(divergence.paths)) {
        name_input(search, call, BYTES_ABSENT);
        add_change(search, digest_in(search, call, SET_LEFT), digest_in(search, call, SET_RIGHT));
    }
    divergence_free(&divergence);
}

/* Calls to one tool come in long rows, which can share a string. */
static void append_label(json_t *labels, struct bytes label)
{
    json_t *last = json_array_get(labels, json_array_size(labels) - 1);

    json_array_append_new(labels, bytes_equal(tree_text(last), label) ? json_incref(last)
                                                                      : tree_string(label));
}

/* All the calls that only one side makes are one input, the task. */
static void compare_calls(struct input_search *search)
{
    const struct comparison *comparison = search->comparison;
    json_t *only[SET_BOTH] = {json_array(), json_array()};

    for (size_t index = 0; index < comparison->calls.count; index++) {
        const struct compared *call = comparison->calls.items[index];
        enum run_set set = compared_set(comparison, call);

        if (call->kind != CALL_WORK)
            continue;

        if (set == SET_BOTH)
            compare_call(search, call);
        else if (call->from == SIDE_CLIENT && !call->repeat)
            append_label(only[set], compared_call_label(call));
    }

    if (json_array_size(only[SET_LEFT]) || json_array_size(only[SET_RIGHT])) {
        buffer_set(&search->text, BYTES("calls that only one side makes"));
        add_change(search, json_incref(only[SET_LEFT]), json_incref(only[SET_RIGHT]));
    }
    json_decref(only[SET_LEFT]);
    json_decref(only[SET_RIGHT]);
}

size_t inputs_visit(const struct comparison *comparison, input_visitor *visit, void *context)
{
    struct input_search search = {.comparison = comparison, .visit = visit, .context = context};

    if (!comparison_has_sides(comparison))
        return 0;

    /* A side's first run stands for it, unless a later one shows the calls and it does not. */
    for (size_t run = comparison->runs.count; run-- > 0;)
        search.runs[comparison->runs.items[run].set] = run;
    for (size_t run = comparison->runs.count; run-- > 0;) {
        if (compared_run_extent(&comparison->runs.items[run], ASPECT_PROTOCOL))
            search.runs[comparison->runs.items[run].set] = run;
    }

    compare_settings(&search);
    if (compared_run_extent(run_of(&search, SET_LEFT), ASPECT_PROTOCOL) &&
        compared_run_extent(run_of(&search, SET_RIGHT), ASPECT_PROTOCOL))
        compare_calls(&search);

    hash_map_free(&search.noted);
    buffer_free(&search.text);
    return search.count;
}
