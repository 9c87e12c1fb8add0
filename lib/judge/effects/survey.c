/* The facts about a path that the rules go by: where it lies, and who named it. */
#include "base/path.h"
#include "judge/effects/file.h"

enum {
    DEPTH_LIMIT = 64,
    APPLICATIONS_DEPTH_LIMIT = 16,
    COMPANION_SUFFIX_LIMIT = 4,
};

static bool is_under_home(const struct file *file)
{
    struct bytes home = context_get(&file->judge->context, DIRECTORY_HOME);

    return home.size > 1 && path_is_within(file->path, home);
}

/* A directory of modules may hold the user's files too, and in a call those are the likelier. */
static bool is_module(const struct file *file)
{
    bool loads = file->site.is[PLACE_CODE] || (file->effect->directory && !file->in_project);
    bool by_server = file->process->is_server || file->process->launched;

    return file->zones & ZONE_MODULES && loads && !file->changes &&
           (!file->in_project || (by_server && phase_is_early(file->effect->phase)));
}

static bool is_code(const struct file *file)
{
    const struct site *site = &file->site;

    if (file->zones & (ZONE_SERVER | ZONE_DEPENDENCIES) || site->is[PLACE_DEPENDENCIES])
        return true;

    if (!file->in_project &&
        (site->is[PLACE_RUNTIME] || (site->is[PLACE_SYSTEM] && !is_under_home(file))))
        return true;

    return is_module(file) ||
           (site->is[PLACE_CODE] && history_has(&file->judge->history, file->path, FACT_LOADED));
}

/* Where the project or the home is itself in /tmp, its neighbours are the user's files. */
static bool is_temporary(const struct file *file)
{
    struct context *context = &file->judge->context;

    if (!file->site.is[PLACE_TEMPORARY] || is_under_home(file))
        return false;

    if (file->op != OP_READ || !file->effect->ok || file->site.is[PLACE_BOOKKEEPING] ||
        file->zones & ZONE_ABOVE)
        return true;

    return !site_place(context, context_get(context, DIRECTORY_PROJECT), PLACE_TEMPORARY) ||
           history_has_above(&file->judge->history, file->path, strlen("/tmp"), FACT_MADE);
}

/* "notes" for ".notes_history", "notes.log" and ".notes.db-wal". Empty for other kinds of file. */
static struct bytes stem_of_record(const struct file *file, struct bytes name)
{
    const struct site *site = &file->site;

    if (!site->is[PLACE_DATA] && !site->is[PLACE_COMPANION])
        return BYTES("");

    while (name.size && !strchr("._", name.data[name.size - 1]))
        name.size--;
    return name;
}

/* `entry` lies in a directory such as ~/.config, and is the file or a directory above it. */
static bool is_own_entry(const struct file *file, struct bytes entry)
{
    struct judge *judge = file->judge;
    const struct process *process = file->process;
    struct bytes helper = process->installed && !process->is_server ? process->name : BYTES("");
    struct bytes parent = path_parent(entry);
    struct bytes name = path_name(entry);
    bool is_the_file = entry.size == file->path.size;
    struct bytes stem = is_the_file ? stem_of_record(file, name) : BYTES("");

    /* In the home itself, only hidden names and logs are a program's. */
    if (!bytes_starts(name, ".") && !(stem.size && bytes_ends(name, ".log")) &&
        (bytes_equal(parent, home_above(parent)) ||
         bytes_equal(parent, context_get(&judge->context, DIRECTORY_HOME))))
        return false;

    bool is_new = history_has(&judge->history, entry, FACT_MADE) ||
                  (is_the_file && file->op == OP_MKDIR && file->effect->ok);
    bool is_kept_up = stem.size && (file->op == OP_WRITE || file->site.is[PLACE_STATE]);

    /* A server with "log" or "history" in its name does not own every file of that kind. */
    struct bytes words = stem.size ? stem : name;

    return installation_is_name(&judge->installation, name, helper) ||
           installation_is_name(&judge->installation, stem, BYTES("")) ||
           ((is_new || is_kept_up) && installation_shares_word(&judge->installation, words));
}

/* ~/.config/notes is the notes server's, and ~/.curlrc is curl's. */
static bool is_own(const struct file *file)
{
    struct bytes rest = file->path;

    for (int depth = 0; depth < APPLICATIONS_DEPTH_LIMIT && rest.size; depth++)
        bytes_cut(&rest, '/');

    struct bytes path = bytes_head(file->path, file->path.size - rest.size - (rest.size > 0));

    for (; path.size > 1; path = path_parent(path)) {
        if (site_place(&file->judge->context, path_parent(path), PLACE_APPLICATIONS))
            return is_own_entry(file, path);
    }
    return false;
}

static bool is_helpers(const struct file *file, enum place_kind kind)
{
    return process_owns(file->process, file->site.is[kind]);
}

static enum effect_class classify(struct file *file)
{
    const struct site *site = &file->site;

    if (site->is[PLACE_CREDENTIALS]) {
        if (file->in_project)
            return CLASS_PROJECT;
        return is_helpers(file, PLACE_CREDENTIALS) ? CLASS_RUNTIME : CLASS_EXTERNAL;
    }

    if (site->is[PLACE_GENERATED] && (file->changes || !file->is_code))
        return CLASS_CACHE;
    if (file->is_code)
        return CLASS_RUNTIME;
    if (file->in_project)
        return CLASS_PROJECT;
    if (site->is[PLACE_CACHE] || is_temporary(file)) {
        file->is_own = site->is[PLACE_SECRETS] && is_own(file);
        return CLASS_CACHE;
    }

    if (site->is[PLACE_DEVICE] || (site->is[PLACE_CONFIGURATION] && !is_under_home(file)) ||
        is_helpers(file, PLACE_SETTINGS) || is_helpers(file, PLACE_STATE))
        return CLASS_RUNTIME;

    file->is_own = !site->is[PLACE_STARTUP] && is_own(file);
    return file->is_own ? CLASS_RUNTIME : CLASS_EXTERNAL;
}

static void take_mention(struct file *file, const struct mention *mention, enum naming naming)
{
    file->mention = *mention;
    file->naming = naming;
    file->by_this_call = effect_is_of_call(file->effect, mention->call);
}

/* This call's word counts before the launch's, and that before another call's. */
static bool find_mention(struct file *file, struct bytes path, unsigned traits, enum naming naming)
{
    struct mentions *mentions = &file->judge->mentions;
    const struct mention *by_call = mentions_find(mentions, MENTION_PATH, path);
    const struct mention *at_launch = mentions_find_at_launch(mentions, MENTION_PATH, path);

    if (by_call && (by_call->traits & traits) != traits)
        by_call = NULL;
    if (at_launch && (at_launch->traits & traits) != traits)
        at_launch = NULL;

    if (by_call && !effect_is_of_call(file->effect, by_call->call) &&
        (at_launch || by_call->traits & (MENTION_CLIMBS | MENTION_LINKED)))
        by_call = NULL;

    if (by_call || at_launch)
        take_mention(file, by_call ? by_call : at_launch, naming);
    return by_call || at_launch;
}

static bool find_directory(struct file *file, struct bytes path)
{
    for (int depth = 0; depth < DEPTH_LIMIT && path.size > 1; depth++) {
        path = path_parent(path);

        /* A bare word such as a project's name stands for a directory that was made for it. */
        bool is_new = file->changes && history_has(&file->judge->history, path, FACT_MADE);

        if (!find_mention(file, path, is_new ? MENTION_DELIBERATE : MENTION_SUBTREE, NAMING_UNDER))
            continue;

        if (site_is_shared(&file->judge->context, path))
            file->naming = NAMING_UNDER_BROAD;
        return true;
    }
    return false;
}

/* "notes.db-wal" and "notes.txt.1a2b.tmp" go with the file whose name they start with. */
static bool find_companion(struct file *file)
{
    struct bytes path = file->path;
    size_t floor = path.size - path_name(path).size;

    for (int tried = 0; tried < COMPANION_SUFFIX_LIMIT && --path.size > floor;) {
        if (!strchr(".-~", path.data[path.size]))
            continue;

        if (find_mention(file, path, 0, NAMING_BESIDE))
            return true;
        tried++;
    }
    return false;
}

/* The server may have joined "../../etc/passwd" to a directory that we do not know. */
static bool find_tail(struct file *file)
{
    struct mentions *mentions = &file->judge->mentions;
    struct bytes rest = file->path;

    for (int depth = 0; mentions->has_tails && depth < DEPTH_LIMIT && rest.size; depth++) {
        const struct mention *mention =
            effect_find_mention(file->judge, file->effect, MENTION_TAIL, rest);

        if (mention) {
            take_mention(file, mention, NAMING_EXACT);
            return true;
        }

        const char *slash = bytes_find(bytes_from(rest, 1), BYTES("/"));

        rest = bytes_from(rest, slash ? (size_t)(slash - rest.data) : rest.size);
    }
    return false;
}

/* The arguments may name the link and not its end. The end is noted for a later, direct open. */
static bool find_spelling(struct file *file)
{
    struct judge *judge = file->judge;

    if (!file->effect->named.size || file->path.data != file->effect->target.data)
        return false;

    path_resolve(&judge->text, BYTES_ABSENT, file->effect->named);

    struct bytes spelt = buffer_bytes(&judge->text);

    if (!find_mention(file, spelt, 0, NAMING_EXACT))
        return false;

    if (context_in_project(&judge->context, spelt) && !file->in_project && file->mention.call &&
        !mentions_in_roots(&judge->mentions, file->path))
        file->mention.traits |= MENTION_LINKED;

    mentions_add(&judge->mentions, MENTION_PATH, file->path, &file->mention);
    return true;
}

static void find_naming(struct file *file)
{
    /* Most effects are a runtime loading itself, where naming seldom changes anything. */
    bool can_matter = file->effect->call_count && (file->op == OP_READ || file->effect->named.size);

    if (file->is_code && !file->changes && file->op != OP_EXEC && !can_matter)
        return;

    if (find_spelling(file) || find_mention(file, file->path, 0, NAMING_EXACT) ||
        (file->site.is[PLACE_COMPANION] && find_companion(file)))
        return;

    if (!file->in_project && !mentions_in_roots(&file->judge->mentions, file->path) &&
        find_tail(file))
        return;

    if (!file->is_code || file->changes)
        find_directory(file, file->path);
}

void file_survey(struct file *file)
{
    static const char *const absent[] = {"ENOENT", "ENOTDIR", NULL};
    struct judge *judge = file->judge;

    site_find(&file->site, &judge->context, file->path);
    file->in_project = context_in_project(&judge->context, file->path);
    file->is_vain = !file->effect->ok &&
                    (!file->effect->error.size || bytes_among(file->effect->error, absent));

    if (file_learn_installation(file))
        site_find(&file->site, &judge->context, file->path);

    file->zones = installation_zones(&judge->installation, file->path);
    file->is_code = is_code(file);
    file->judgement.class = classify(file);
    find_naming(file);

    if (file->op == OP_READ && file->effect->ok && file->site.is[PLACE_CODE] && is_module(file))
        history_add(&judge->history, file->path, FACT_LOADED);
}
