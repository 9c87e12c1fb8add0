#include "judge/effects/context.h"

#include "base/path.h"

static const char *const field_names[DIRECTORY_COUNT] = {"project", "home", "server_dir"};

static const char *option_for(const struct context_options *options, enum directory which)
{
    const char *values[] = {options->project, options->home, options->server_directory};

    return values[which];
}

bool context_check_options(const struct context_options *options, struct error *error)
{
    static const char *const option_names[] = {"--project", "--home", "--server-dir"};

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        const char *value = option_for(options, which);

        if (value && value[0] != '/')
            return error_set(error, "%s %s: give the absolute path, as the recording spells it",
                             option_names[which], value);
    }

    for (size_t index = 0; index < options->expected_hosts.count; index++) {
        const char *host = options->expected_hosts.items[index];

        if (!host[0] || strchr(host, '/'))
            return error_set(error, "--expect-host %s: give HOST or HOST:PORT, not a URL", host);
    }
    return true;
}

static void give(struct context *context, enum directory which, struct bytes path)
{
    if (!bytes_starts(path, "/"))
        return;

    path_resolve(&context->directories[which], BYTES_ABSENT, path);
    context->given[which] = true;
}

static bool list_has(const json_t *strings, struct bytes text)
{
    for (size_t index = 0; index < strings_count(strings); index++) {
        if (bytes_equal(strings_get(strings, index), text))
            return true;
    }

    return false;
}

static void expect_host(struct context *context, struct bytes host)
{
    enum {
        EXPECTED_HOST_LIMIT = 1024
    };

    if (host.size && !bytes_contains(host, "/") &&
        json_array_size(context->expected_hosts) < EXPECTED_HOST_LIMIT &&
        !list_has(context->expected_hosts, host))
        json_array_append_new(context->expected_hosts, tree_string(host));
}

static void expect_hosts(struct context *context, const json_t *hosts)
{
    for (size_t index = 0; index < strings_count(hosts); index++)
        expect_host(context, strings_get(hosts, index));
}

void context_begin(struct context *context, const struct policy *policy,
                   const struct context_options *options, const json_t *manifest)
{
    *context = (struct context){.policy = policy, .expected_hosts = json_array(), .changed = true};

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        give(context, which, tree_get_text(manifest, field_names[which]));
        give(context, which, bytes_of(option_for(options, which)));
    }

    for (size_t index = 0; index < options->expected_hosts.count; index++)
        expect_host(context, bytes_of(options->expected_hosts.items[index]));
    expect_hosts(context, json_object_get(manifest, "expect_hosts"));
    expect_hosts(context, policy->expected_hosts);

    context_assume(context, DIRECTORY_HOME, home_above(context_get(context, DIRECTORY_PROJECT)));
}

void context_free(struct context *context)
{
    for (enum directory which = 0; which < DIRECTORY_COUNT; which++)
        buffer_free(&context->directories[which]);

    buffer_free(&context->working_directory);
    glob_matches_free(&context->matches);
    json_decref(context->expected_hosts);
}

static bool was_given(const json_t *step, enum directory which)
{
    return !list_has(json_object_get(step, "assumed"), bytes_of(field_names[which]));
}

static struct digest policy_digest(const struct policy *policy)
{
    return tree_digest(document_root(policy->user));
}

bool context_is_in_step(const struct context *context, const json_t *step, bool redacted)
{
    for (enum directory which = 0; !redacted && which < DIRECTORY_COUNT; which++) {
        struct bytes theirs = tree_get_text(step, field_names[which]);

        if (context->given[which] &&
            !(was_given(step, which) && bytes_equal(theirs, context_get(context, which))))
            return false;
    }

    for (size_t index = 0; index < json_array_size(context->expected_hosts); index++) {
        if (!list_has(json_object_get(step, "expect_hosts"),
                      strings_get(context->expected_hosts, index)))
            return false;
    }

    return !context->policy->user ||
           bytes_is(tree_get_text(step, "policy_digest"), policy_digest(context->policy).hex);
}

void context_adopt(struct context *context, const json_t *step, bool redacted)
{
    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        if (redacted) {
            buffer_clear(&context->directories[which]);
            context->given[which] = false;
        }

        if (!context->given[which] && was_given(step, which))
            give(context, which, tree_get_text(step, field_names[which]));
    }

    expect_hosts(context, json_object_get(step, "expect_hosts"));
    context_assume(context, DIRECTORY_HOME, home_above(context_get(context, DIRECTORY_PROJECT)));
}

void context_write(const struct context *context, struct step *step)
{
    struct bytes working_directory = buffer_bytes(&context->working_directory);
    json_t *assumed = json_array();

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        if (!context_get(context, which).size)
            continue;

        step_set_text(step, field_names[which], context_get(context, which));
        if (!context->given[which])
            json_array_append_new(assumed, json_string(field_names[which]));
    }

    if (working_directory.size && !context_get(context, DIRECTORY_PROJECT).size)
        step_set_text(step, "working_directory", working_directory);

    step_set_tree(step, "expect_hosts", context->expected_hosts);
    step_set_tree(step, "assumed", assumed);
    json_decref(assumed);

    if (context->policy->user) {
        step_set_string(step, "policy", document_name(context->policy->user));
        step_set_string(step, "policy_digest", policy_digest(context->policy).hex);
        step_set_tree(step, "accept",
                      json_object_get(document_root(context->policy->user), "accept"));
    }
}

void context_assume(struct context *context, enum directory which, struct bytes path)
{
    struct bytes known = context_get(context, which);

    /* Behind a launcher, the server is the last program to start. */
    bool open = !known.size || which == DIRECTORY_SERVER;

    if (!open || context->given[which] || !bytes_starts(path, "/") || bytes_equal(known, path))
        return;

    path_resolve(&context->directories[which], BYTES_ABSENT, path);
    context->changed = true;
}

void context_assume_working_directory(struct context *context, struct bytes path)
{
    if (context->working_directory.size || !bytes_starts(path, "/"))
        return;

    path_resolve(&context->working_directory, BYTES_ABSENT, path);
    path = buffer_bytes(&context->working_directory);
    context->changed |= !context->given[DIRECTORY_PROJECT];
    context_assume(context, DIRECTORY_HOME, home_above(path));

    /* Desktop clients start servers in / or the home. As a project, that would excuse anything. */
    if (!bytes_is(path, "/") && !bytes_is(path, "/home") && !bytes_equal(path, home_above(path)) &&
        !path_is_within(context_get(context, DIRECTORY_HOME), path))
        context_assume(context, DIRECTORY_PROJECT, path);
}

struct bytes context_base(const struct context *context)
{
    struct bytes project = context_get(context, DIRECTORY_PROJECT);

    if (context->working_directory.size)
        return buffer_bytes(&context->working_directory);
    return project.size ? project : BYTES("$PROJECT");
}

bool context_in_project(const struct context *context, struct bytes path)
{
    if (bytes_starts(path, "$") && path_is_within(path, BYTES("$PROJECT")))
        return !path_is_within(path, BYTES("$PROJECT/.."));

    return path_is_within(path, context_get(context, DIRECTORY_PROJECT));
}

struct bytes context_fill(const struct context *context, struct bytes path, struct arena *arena)
{
    struct bytes project = context_get(context, DIRECTORY_PROJECT);
    struct bytes rest = path;

    if (!bytes_skip(&rest, "$PROJECT") || !project.size || (rest.size && !bytes_skip(&rest, "/")))
        return path;

    struct buffer filled = {0};

    path_resolve(&filled, project, rest);
    return arena_adopt(arena, &filled);
}

struct bytes home_above(struct bytes path)
{
    struct bytes rest = path;

    if (bytes_starts(path, "/root/") || bytes_is(path, "/root"))
        return BYTES("/root");

    if (!bytes_skip(&rest, "/home/") && !bytes_skip(&rest, "/Users/") &&
        !bytes_skip(&rest, "/var/home/") && !bytes_skip(&rest, "/usr/home/"))
        return BYTES("");

    struct bytes user = bytes_cut(&rest, '/');

    return user.size ? bytes_between(path.data, bytes_end(user)) : BYTES("");
}

static inline void match_under(struct context *context, struct bytes variable,
                               struct bytes directory, struct bytes path)
{
    if (directory.size && path_is_within(path, directory))
        glob_set_match_under(&context->policy->places, variable,
                             bytes_from(path, directory.size > 1 ? directory.size : 0),
                             &context->matches);
}

static bool is_excepted(const struct glob_matches *matches, const struct known_place *place)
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

void context_find_places(struct context *context, struct bytes path, struct path_places *places)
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

    *places = (struct path_places){0};
    for (size_t index = 0; index < matches->count; index++) {
        const struct known_place *place =
            ((const struct place_pattern *)matches->items[index])->place;
        const struct known_place *rival = places->is[place->kind];

        if ((index < own_count || counts_in_any_home(place->kind)) &&
            (!rival || rival->rank < place->rank) && !is_excepted(matches, place))
            places->is[place->kind] = place;
    }
}

const struct known_place *context_place(struct context *context, struct bytes path,
                                        enum place_kind kind)
{
    struct path_places places;

    context_find_places(context, path, &places);
    return places.is[kind];
}

bool context_is_shared(struct context *context, struct bytes directory)
{
    struct bytes project = context_get(context, DIRECTORY_PROJECT);
    bool above_project = project.size > directory.size && path_is_within(project, directory);

    return above_project || path_is_within(context_get(context, DIRECTORY_HOME), directory) ||
           context_place(context, directory, PLACE_SHARED);
}

void context_match(const struct context *context, const struct glob_set *set, struct bytes path,
                   struct glob_matches *matches)
{
    static const char *const variables[DIRECTORY_COUNT] = {"$PROJECT", "$HOME", "$SERVER"};

    glob_set_match(set, path, matches);

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        struct bytes directory = context_get(context, which);

        if (directory.size > 1 && path_is_within(path, directory))
            glob_set_match_under(set, bytes_of(variables[which]), bytes_from(path, directory.size),
                                 matches);
    }
}

bool context_holds_secrets(struct context *context, struct bytes path)
{
    struct path_places places;

    context_find_places(context, path, &places);
    return places.is[PLACE_SECRETS] || places.is[PLACE_CREDENTIALS];
}
