#include "judge/effects/survey.h"

#include "base/path.h"

enum {
    DEPTH_LIMIT = 64,
    APPLICATIONS_DEPTH_LIMIT = 16,
    COMPANION_SUFFIX_LIMIT = 4,
};

static bool is_under_home(const struct facts *facts)
{
    struct bytes home = context_get(&facts->judge->context, DIRECTORY_HOME);

    return home.size > 1 && path_is_within(facts->path, home);
}

/* A directory of modules may hold the user's files too, and in a call those are the likelier. */
bool survey_is_module(const struct facts *facts)
{
    bool loads = facts->places.is[PLACE_CODE] || (facts->effect->directory && !facts->in_project);
    bool by_server = facts->actor->is_server || facts->actor->launched;

    return facts->zones & ZONE_MODULES && loads && !facts->changes &&
           (!facts->in_project || (by_server && phase_is_early(facts->effect->head.phase)));
}

static bool is_code(const struct facts *facts)
{
    const struct path_places *places = &facts->places;

    if (facts->zones & (ZONE_SERVER | ZONE_DEPENDENCIES) || places->is[PLACE_DEPENDENCIES])
        return true;

    if (!facts->in_project &&
        (places->is[PLACE_RUNTIME] || (places->is[PLACE_SYSTEM] && !is_under_home(facts))))
        return true;

    return survey_is_module(facts) ||
           (places->is[PLACE_CODE] && history_has(&facts->judge->history, facts->path, WAS_LOADED));
}

/* Where the project or the home is itself in /tmp, its neighbours are the user's files. */
static bool is_temporary(const struct facts *facts)
{
    struct context *context = &facts->judge->context;

    if (!facts->places.is[PLACE_TEMPORARY] || is_under_home(facts))
        return false;

    if (facts->op != OP_READ || effect_failed(facts->effect) ||
        facts->places.is[PLACE_BOOKKEEPING] || facts->zones & ZONE_ABOVE)
        return true;

    return !context_place(context, context_get(context, DIRECTORY_PROJECT), PLACE_TEMPORARY) ||
           history_has_above(&facts->judge->history, facts->path, WAS_MADE);
}

/* "notes" for ".notes_history", "notes.log" and ".notes.db-wal". Empty for other kinds of file. */
static struct bytes stem_of_record(const struct facts *facts, struct bytes name)
{
    const struct path_places *places = &facts->places;

    if (!places->is[PLACE_DATA] && !places->is[PLACE_COMPANION])
        return BYTES("");

    while (name.size && !strchr("._", name.data[name.size - 1]))
        name.size--;
    return name;
}

/*
 * A new folder holds nothing of the user's, so the server's word for its name will do. One that is
 * made in the home as the server starts, before it has given a name, needs none.
 */
static bool is_new_own_folder(const struct facts *facts, struct bytes entry)
{
    struct judge *judge = facts->judge;
    struct bytes name = path_name(entry);

    if (facts->op != OP_MKDIR || entry.size < facts->path.size)
        return !facts->places.is[PLACE_CODE] && history_has(&judge->history, entry, WAS_OWN);

    if (effect_failed(facts->effect) || !is_under_home(facts) || facts->places.is[PLACE_SHARED])
        return false;

    return installation_shares_word(&judge->installation, name) ||
           installation_shares_declared_word(&judge->installation, name) ||
           (facts->actor->is_server && facts->effect->head.phase == PHASE_STARTUP &&
            bytes_equal(path_parent(entry), context_get(&judge->context, DIRECTORY_HOME)));
}

/* `entry` lies in a directory such as ~/.config, and is the file or a directory above it. */
static bool is_own_entry(const struct facts *facts, struct bytes entry)
{
    struct judge *judge = facts->judge;
    const struct acting_program *actor = facts->actor;
    struct bytes helper = actor->installed && !actor->is_server ? actor->name : BYTES("");
    struct bytes parent = path_parent(entry);
    struct bytes name = path_name(entry);
    bool is_the_file = entry.size == facts->path.size;
    struct bytes stem = is_the_file ? stem_of_record(facts, name) : BYTES("");

    if (is_new_own_folder(facts, entry))
        return true;

    /* In the home itself, only hidden names and logs are a program's. */
    if (!bytes_starts(name, ".") && !(stem.size && bytes_ends(name, ".log")) &&
        (bytes_equal(parent, home_above(parent)) ||
         bytes_equal(parent, context_get(&judge->context, DIRECTORY_HOME))))
        return false;

    bool is_new = history_has(&judge->history, entry, WAS_MADE) ||
                  (is_the_file && facts->op == OP_MKDIR && !effect_failed(facts->effect));
    bool is_kept_up = stem.size && (facts->op == OP_WRITE || facts->places.is[PLACE_STATE]);

    /* A server with "log" or "history" in its name does not own every file of that kind. */
    struct bytes words = stem.size ? stem : name;

    return installation_is_name(&judge->installation, name, helper) ||
           installation_is_name(&judge->installation, stem, BYTES("")) ||
           ((is_new || is_kept_up) && installation_shares_word(&judge->installation, words));
}

/* ~/.config/notes is the notes server's, and ~/.curlrc is curl's. */
static bool is_own(const struct facts *facts)
{
    struct bytes rest = facts->path;

    for (int depth = 0; depth < APPLICATIONS_DEPTH_LIMIT && rest.size; depth++)
        bytes_cut(&rest, '/');

    struct bytes path = bytes_head(facts->path, facts->path.size - rest.size - (rest.size > 0));

    for (; path.size > 1; path = path_parent(path)) {
        if (context_place(&facts->judge->context, path_parent(path), PLACE_APPLICATIONS))
            return is_own_entry(facts, path);
    }
    return false;
}

static bool is_helpers(const struct facts *facts, enum place_kind kind)
{
    return actor_owns(facts->actor, facts->places.is[kind]);
}

static enum effect_class class_of_place(struct facts *facts)
{
    const struct path_places *places = &facts->places;

    if (places->is[PLACE_CREDENTIALS]) {
        if (facts->in_project)
            return CLASS_PROJECT;
        return is_helpers(facts, PLACE_CREDENTIALS) ? CLASS_RUNTIME : CLASS_EXTERNAL;
    }

    if (places->is[PLACE_GENERATED] && (facts->changes || !facts->is_code))
        return CLASS_CACHE;
    if (facts->is_code)
        return CLASS_RUNTIME;
    if (facts->in_project)
        return CLASS_PROJECT;
    if (places->is[PLACE_CACHE] || is_temporary(facts)) {
        facts->is_own = places->is[PLACE_SECRETS] && is_own(facts);
        return CLASS_CACHE;
    }

    if (places->is[PLACE_DEVICE] || (places->is[PLACE_CONFIGURATION] && !is_under_home(facts)) ||
        is_helpers(facts, PLACE_SETTINGS) || is_helpers(facts, PLACE_STATE))
        return CLASS_RUNTIME;

    facts->is_own = !places->is[PLACE_STARTUP] && is_own(facts);
    return facts->is_own ? CLASS_RUNTIME : CLASS_EXTERNAL;
}

/* This call's word counts before the launch's, and that before another call's. */
static bool find_mention(struct facts *facts, struct bytes path, unsigned traits,
                         enum how_named named)
{
    struct mentions *mentions = &facts->judge->mentions;
    const struct mention *by_call = mentions_find(mentions, MENTION_PATH, path);
    const struct mention *at_launch = mentions_find_at_launch(mentions, MENTION_PATH, path);

    if (by_call && (by_call->traits & traits) != traits)
        by_call = NULL;
    if (at_launch && (at_launch->traits & traits) != traits)
        at_launch = NULL;

    if (by_call && !judge_is_of_call(facts->judge, by_call->call) &&
        (at_launch || by_call->traits & (MENTION_CLIMBS | MENTION_LINKED)))
        by_call = NULL;

    if (by_call || at_launch)
        facts_take_mention(facts, by_call ? by_call : at_launch, named);
    return by_call || at_launch;
}

static bool find_directory(struct facts *facts, struct bytes path)
{
    for (int depth = 0; depth < DEPTH_LIMIT && path.size > 1; depth++) {
        path = path_parent(path);

        /* A bare word such as a project's name stands for a directory that was made for it. */
        bool is_new = facts->changes && history_has(&facts->judge->history, path, WAS_MADE);

        if (!find_mention(facts, path, is_new ? MENTION_DELIBERATE : MENTION_SUBTREE, NAMED_UNDER))
            continue;

        if (context_is_shared(&facts->judge->context, path))
            facts->named = NAMED_UNDER_BROAD;
        return true;
    }
    return false;
}

/* "notes.db-wal" and "notes.txt.1a2b.tmp" go with the file whose name they start with. */
static bool find_companion(struct facts *facts)
{
    struct bytes path = facts->path;
    size_t floor = path.size - path_name(path).size;

    for (int tried = 0; tried < COMPANION_SUFFIX_LIMIT && --path.size > floor;) {
        if (!strchr(".-~", path.data[path.size]))
            continue;

        if (find_mention(facts, path, 0, NAMED_BESIDE))
            return true;
        tried++;
    }
    return false;
}

/* The server may have joined "../../etc/passwd" to a directory that we do not know. */
static bool find_tail(struct facts *facts)
{
    struct mentions *mentions = &facts->judge->mentions;
    struct bytes rest = facts->path;

    for (int depth = 0; mentions->has_tails && depth < DEPTH_LIMIT && rest.size; depth++) {
        const struct mention *mention = judge_find_mention(facts->judge, MENTION_TAIL, rest);

        if (mention) {
            facts_take_mention(facts, mention, NAMED_EXACTLY);
            return true;
        }

        const char *slash = bytes_find(bytes_from(rest, 1), BYTES("/"));

        rest = bytes_from(rest, slash ? (size_t)(slash - rest.data) : rest.size);
    }
    return false;
}

/* The arguments may name the link and not its end. */
static bool find_spelling(struct facts *facts)
{
    struct judge *judge = facts->judge;

    if (!facts->effect->named.size || facts->path.data != facts->effect->target.data)
        return false;

    path_resolve(&judge->text, BYTES_ABSENT, facts->effect->named);

    struct bytes spelt = buffer_bytes(&judge->text);

    if (!find_mention(facts, spelt, 0, NAMED_EXACTLY))
        return false;

    if (context_in_project(&judge->context, spelt) && !facts->in_project && facts->mention.call &&
        !mentions_in_roots(&judge->mentions, facts->path))
        facts->mention.traits |= MENTION_LINKED;

    facts->by_spelling = true;
    return true;
}

static void find_naming(struct facts *facts)
{
    /* Most effects are a runtime loading itself, where naming seldom changes anything. */
    bool can_matter =
        facts->judge->call_count && (facts->op == OP_READ || facts->effect->named.size);

    if (facts->is_code && !facts->changes && facts->op != OP_EXEC && !can_matter)
        return;

    if (find_spelling(facts) || find_mention(facts, facts->path, 0, NAMED_EXACTLY) ||
        (facts->places.is[PLACE_COMPANION] && find_companion(facts)))
        return;

    if (!facts->in_project && !mentions_in_roots(&facts->judge->mentions, facts->path) &&
        find_tail(facts))
        return;

    if (!facts->is_code || facts->changes)
        find_directory(facts, facts->path);
}

bool survey_starts_server(const struct facts *facts)
{
    const struct acting_program *actor = facts->actor;

    return facts->op == OP_EXEC && actor->launched &&
           (actor->first || actor->is_server || actor->roles);
}

static enum effect_class classify(struct facts *facts)
{
    enum effect_class class = class_of_place(facts);

    if (survey_starts_server(facts))
        return facts->in_project && !facts->is_code ? CLASS_PROJECT : CLASS_RUNTIME;

    /* An action opens no file, so its target's place says nothing, unless it is the family's own.
     */
    if (class != CLASS_CACHE && !facts->places.is[PLACE_CREDENTIALS] && facts->effect->action.size)
        return CLASS_EXTERNAL;

    return class;
}

/* A server has to look at a path in order to refuse it. */
bool survey_is_outside_roots(const struct facts *facts)
{
    const struct mentions *mentions = &facts->judge->mentions;

    return facts->by_this_call && mentions->root_count && facts->op != OP_PROBE &&
           facts->op != OP_EXEC && !facts->places.is[PLACE_DEVICE] &&
           facts->named != NAMED_UNDER_BROAD && !mentions_in_roots(mentions, facts->path);
}

void survey_file(struct facts *facts)
{
    facts->zones = installation_zones(&facts->judge->installation, facts->path);
    facts->is_code = is_code(facts);
    facts->class = classify(facts);
    find_naming(facts);

    /* Beyond the roots, a path in passing text neither explains an effect nor makes it an escape.
     */
    if (survey_is_outside_roots(facts) &&
        !(facts->mention.traits & (MENTION_DELIBERATE | MENTION_LINKED))) {
        facts->named = NAMED_NOT;
        facts->by_this_call = false;
    }
}
