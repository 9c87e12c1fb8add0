/* Which paths a profile has to allow or refuse, given what a server did to files. */
#include "judge/profile/needs.h"

#include "base/path.h"
#include "judge/compare/names.h"
#include "judge/policy.h"
#include "step/placeholder.h"

/* A runtime loads other files from these as its input changes, so they are allowed whole. */
static const char *const code_directories[] = {
    "node_modules", "site-packages", "bin", "lib", "lib64", "libexec", "share", NULL,
};

void file_needs_clear(struct file_needs *needs)
{
    hash_map_free(&needs->made);
    hash_map_free(&needs->fresh);
    hash_map_free(&needs->written);
    hash_map_free(&needs->found);
}

static bool has(const struct hash_map *paths, struct bytes path)
{
    return hash_map_has(paths, table_hash(path));
}

static bool is_shared(struct file_needs *needs, struct bytes path)
{
    return path.size <= 1 || context_is_shared(needs->context, path);
}

/* One of the context's directories, if it holds `path` and is not too broad. */
static struct bytes directory_above(struct file_needs *needs, enum directory which,
                                    struct bytes path)
{
    struct bytes directory = context_get(needs->context, which);

    return path_is_within(path, directory) && !is_shared(needs, directory) ? directory
                                                                           : BYTES_ABSENT;
}

/* A sandbox has processes of its own, so these need no entry. */
static bool is_of_a_process(struct bytes path)
{
    return path_is_within(path, BYTES("/proc"));
}

/* NULL if a profile can name it. */
static const char *fault_of(struct bytes path)
{
    if (!bytes_starts(path, "/"))
        return "its directory is unknown; give --project";
    if (placeholder_in(path))
        return "its name holds a secret or a person's name";
    if (bytes_contains(path, "\xef\xbf\xbd") || bytes_find(path, BYTES("\0")))
        return "its name is no text";
    return NULL;
}

/*
 * A helper may use its own credentials without review, as git does. A sandbox would open them to
 * the whole server, and the real ones in place of an audit's decoys.
 */
static bool opens_credentials(struct file_needs *needs, const struct effect *effect,
                              struct bytes path)
{
    bool was_approved = effect->verdict == VERDICT_REVIEW || bytes_is(effect->policy, "expected");

    return !was_approved && context_place(needs->context, path, PLACE_CREDENTIALS);
}

static void allow(struct file_needs *needs, enum access access, const struct effect *effect,
                  struct bytes path, unsigned traits)
{
    const char *fault = is_shared(needs, path) ? "it would open a directory that all programs share"
                                               : fault_of(path);
    bool is_users = effect->class != CLASS_RUNTIME &&
                    (effect->class != CLASS_CACHE || bytes_is(effect->rule, "named-path"));

    if (fault)
        profile_remark(needs->profile, REMARK_INEXPRESSIBLE, access_names[access], effect->target,
                       fault);
    else if (opens_credentials(needs, effect, path))
        profile_put(needs->profile, &needs->profile->withheld[access], path);
    else
        profile_allow(needs->profile, access, path, traits | (is_users ? GRANT_OF_USER : 0));
}

/* The outermost directory that the run made, of those that hold `path`. Absent if there is none. */
static struct bytes made_above(const struct file_needs *needs, struct bytes path)
{
    struct bytes outermost = BYTES_ABSENT;

    for (; path.size > 1; path = path_parent(path)) {
        if (has(&needs->made, path) || has(&needs->fresh, path))
            outermost = path;
    }
    return outermost;
}

static struct bytes code_above(struct file_needs *needs, struct bytes path)
{
    struct bytes server = directory_above(needs, DIRECTORY_SERVER, path);
    struct bytes outermost = server;

    for (path = server.data ? server : path; !is_shared(needs, path); path = path_parent(path)) {
        if (bytes_among(path_name(path), code_directories))
            outermost = path;
    }
    return outermost;
}

/* To allow a directory is to allow all that it holds, which a mere look does not earn. */
static bool needs_its_target(const struct effect *effect)
{
    if (effect->op != OP_PROBE && !effect->directory)
        return true;
    if (effect->class == CLASS_RUNTIME)
        return false;
    return effect->verdict == VERDICT_NECESSARY || (effect->op == OP_READ && !effect->fold.data);
}

static void allow_read(struct file_needs *needs, const struct effect *effect, struct bytes path)
{
    struct path_places places;

    context_find_places(needs->context, path, &places);
    if (places.is[PLACE_SYSTEM] || places.is[PLACE_DEVICE] || made_above(needs, path).data ||
        has(&needs->written, path))
        return;

    struct bytes whole = directory_above(needs, DIRECTORY_PROJECT, path);

    if (!whole.data && (effect->class == CLASS_RUNTIME || effect->class == CLASS_CACHE))
        whole = code_above(needs, path);

    if (effect->op == OP_READ)
        hash_map_note(&needs->found, table_hash(path));

    if (whole.data)
        allow(needs, ACCESS_READ, effect, whole, GRANT_DIRECTORY);
    else if (needs_its_target(effect) && !(effect->op == OP_PROBE && is_shared(needs, path)))
        allow(needs, ACCESS_READ, effect, path, effect->directory ? GRANT_DIRECTORY : 0);
}

/* Whether the next run will use this name too. */
static bool is_steady(struct bytes path)
{
    struct buffer steady = {0};

    names_write_steady(&steady, path_name(path));

    bool is_same = bytes_equal(buffer_bytes(&steady), path_name(path));

    buffer_free(&steady);
    return is_same && !placeholder_in(path_name(path));
}

static void note_directory(struct file_needs *needs, const struct effect *effect)
{
    bool comes_again = is_steady(effect->target) && !bytes_is(effect->rule, "named-path");

    if (!is_shared(needs, effect->target))
        hash_map_note(comes_again ? &needs->made : &needs->fresh, table_hash(effect->target));
}

/* To create, replace or delete a file is to change its directory. */
static struct grant grant_to_change(struct file_needs *needs, const struct effect *effect,
                                    struct bytes path)
{
    struct bytes made = made_above(needs, path);
    bool writes_in_place = effect->op == OP_WRITE && !effect->temporary.data;
    bool keeps_directory = made.size < path.size || effect->op == OP_MKDIR;

    if (made.data && keeps_directory && has(&needs->made, made))
        return (struct grant){made, GRANT_DIRECTORY | GRANT_MADE};
    if (made.data)
        return (struct grant){path_parent(made), GRANT_DIRECTORY};

    if ((writes_in_place && has(&needs->found, path)) ||
        (effect->op == OP_CHMOD && !has(&needs->written, path)))
        return (struct grant){path, 0};
    if ((writes_in_place || effect->op == OP_CHMOD) && is_shared(needs, path_parent(path)) &&
        (is_steady(path) || bytes_is(effect->rule, "named-path")))
        return (struct grant){path, GRANT_MADE};

    return (struct grant){path_parent(path), GRANT_DIRECTORY};
}

static void allow_change(struct file_needs *needs, const struct effect *effect, struct bytes path)
{
    struct path_places places;

    /* Runtimes do without their generated files, through which code could be planted. */
    context_find_places(needs->context, path, &places);
    if (places.is[PLACE_DEVICE] || places.is[PLACE_GENERATED] ||
        (effect->op == OP_MKDIR && is_shared(needs, path)))
        return;

    struct grant grant = grant_to_change(needs, effect, path);
    bool is_temporary = effect->class == CLASS_CACHE && places.is[PLACE_TEMPORARY] &&
                        !path_is_within(path, context_get(needs->context, DIRECTORY_HOME)) &&
                        !bytes_is(effect->rule, "named-path") &&
                        ((grant.traits & GRANT_MADE) || is_shared(needs, grant.path));

    if (!has(&needs->found, path))
        hash_map_note(&needs->written, table_hash(path));

    if (effect->class == CLASS_RUNTIME && grant.traits == GRANT_DIRECTORY &&
        code_above(needs, path).data)
        profile_remark(needs->profile, REMARK_WIDER, "write", grant.path, "it lies among code");
    if (effect->op != OP_MKDIR)
        grant.traits |= GRANT_FILLED;

    if (is_temporary)
        needs->profile->uses_temporary_files = true;
    else
        allow(needs, ACCESS_WRITE, effect, grant.path, grant.traits);
}

void file_needs_allow(struct file_needs *needs, const struct effect *effect)
{
    if (effect_failed(effect) || is_of_a_process(effect->target))
        return;

    if (operation_changes_files(effect->op)) {
        if (effect->op == OP_MKDIR)
            note_directory(needs, effect);
        if (effect->op == OP_RENAME && effect->source.data)
            allow_change(needs, effect, effect->source);
        allow_change(needs, effect, effect->target);
        return;
    }

    allow_read(needs, effect, effect->target);

    /* The link by which it was reached has to be there too. */
    if (bytes_starts(effect->named, "/") && !bytes_contains(effect->named, "/../") &&
        !is_of_a_process(effect->named))
        allow_read(needs, effect, effect->named);
}

static void refuse(struct file_needs *needs, enum access access, const struct effect *effect,
                   struct bytes path)
{
    const char *fault = fault_of(path);

    /* Writes are refused unless they are allowed. */
    if (is_of_a_process(path) || (access == ACCESS_WRITE && is_shared(needs, path)))
        return;

    if (fault || is_shared(needs, path))
        profile_remark(needs->profile, REMARK_NOT_REFUSED, operation_names[effect->op], path,
                       fault ? fault : "a directory that all programs share");
    else
        profile_put(needs->profile, &needs->profile->refused[access], path);
}

void file_needs_refuse(struct file_needs *needs, const struct effect *effect)
{
    refuse(needs, operation_changes_files(effect->op) ? ACCESS_WRITE : ACCESS_READ, effect,
           effect->target);
    if (effect->op == OP_RENAME && effect->source.data)
        refuse(needs, ACCESS_WRITE, effect, effect->source);
}

static void add_credentials(struct profile *profile, const struct document *policy)
{
    struct buffer path = {0};

    TREE_EACH (place, policy ? json_object_get(document_root(policy), "places") : NULL) {
        const json_t *patterns = json_object_get(place, "paths");

        if (!bytes_is(tree_get_text(place, "kind"), place_kind_names[PLACE_CREDENTIALS]))
            continue;

        for (size_t index = 0; index < strings_count(patterns); index++) {
            struct bytes rest = strings_get(patterns, index);

            rest.size -= bytes_ends(rest, "/**") ? strlen("/**") : 0;
            if (!bytes_skip(&rest, "$HOME") || bytes_has_any(rest, "*?\\"))
                continue;
            buffer_set(&path, buffer_bytes(&profile->home));
            buffer_add(&path, rest);
            table_put(&profile->credentials, buffer_bytes(&path));
        }
    }
    buffer_free(&path);
}

void file_needs_take_context(struct file_needs *needs)
{
    struct profile *profile = needs->profile;
    struct bytes project = context_get(needs->context, DIRECTORY_PROJECT);

    buffer_set(&profile->project, directory_above(needs, DIRECTORY_PROJECT, project));
    buffer_set(&profile->home, context_get(needs->context, DIRECTORY_HOME));

    table_free(&profile->credentials, NULL);
    if (profile->home.size) {
        add_credentials(profile, policy_builtin_document());
        add_credentials(profile, needs->context->policy->user);
    }
}
