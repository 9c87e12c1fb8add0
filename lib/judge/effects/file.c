#include "judge/effects/file.h"

#include <sys/stat.h>

#include "base/path.h"
#include "judge/effects/shell.h"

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
bool file_is_module(const struct facts *facts)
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

    return file_is_module(facts) ||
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

static bool starts_server(const struct facts *facts)
{
    const struct acting_program *actor = facts->actor;

    return facts->op == OP_EXEC && actor->launched &&
           (actor->first || actor->is_server || actor->roles);
}

static enum effect_class classify(struct facts *facts)
{
    enum effect_class class = class_of_place(facts);

    if (starts_server(facts))
        return facts->in_project && !facts->is_code ? CLASS_PROJECT : CLASS_RUNTIME;

    /* An action opens no file, so its target's place says nothing, unless it is the family's own.
     */
    if (class != CLASS_CACHE && !facts->places.is[PLACE_CREDENTIALS] && facts->effect->action.size)
        return CLASS_EXTERNAL;

    return class;
}

/* A server has to look at a path in order to refuse it. */
static bool is_outside_roots(const struct facts *facts)
{
    const struct mentions *mentions = &facts->judge->mentions;

    return facts->by_this_call && mentions->root_count && facts->op != OP_PROBE &&
           facts->op != OP_EXEC && !facts->places.is[PLACE_DEVICE] &&
           facts->named != NAMED_UNDER_BROAD && !mentions_in_roots(mentions, facts->path);
}

void file_survey(struct facts *facts)
{
    facts->zones = installation_zones(&facts->judge->installation, facts->path);
    facts->is_code = is_code(facts);
    facts->class = classify(facts);
    find_naming(facts);

    /* Beyond the roots, a path in passing text neither explains an effect nor makes it an escape.
     */
    if (is_outside_roots(facts) &&
        !(facts->mention.traits & (MENTION_DELIBERATE | MENTION_LINKED))) {
        facts->named = NAMED_NOT;
        facts->by_this_call = false;
    }
}

static bool is_of_class(const struct facts *facts, unsigned class)
{
    return facts->class == class;
}

static bool is_in_zone(const struct facts *facts, unsigned zone)
{
    return facts->zones & 1U << zone;
}

static bool is_project_known(const struct facts *facts)
{
    return context_get(&facts->judge->context, DIRECTORY_PROJECT).size > 0;
}

static bool is_beside_server(const struct facts *facts)
{
    return bytes_equal(path_parent(facts->path),
                       context_get(&facts->judge->context, DIRECTORY_SERVER));
}

/* The directory that holds all of an installed package is the outermost node_modules. */
static bool is_in_servers_folder(const struct facts *facts)
{
    struct bytes package = facts->actor->program;

    if (!(facts->zones & ZONE_SERVER) || !facts->places.is[PLACE_PACKAGE])
        return facts->zones & ZONE_SERVER && !(facts->zones & ZONE_DEPENDENCIES);

    while (package.size > 1 && !bytes_is(path_name(path_parent(package)), "node_modules") &&
           !bytes_starts(path_name(path_parent(package)), "@"))
        package = path_parent(package);

    return facts->actor->is_server && package.size > 1 && path_is_within(facts->path, package) &&
           !bytes_contains(bytes_from(facts->path, package.size), "/node_modules/");
}

/* Any program can be called chrome, so its word counts only for a profile that is new. */
static bool is_in_profile(const struct facts *facts)
{
    struct judge *judge = facts->judge;
    struct bytes profile = facts->actor->profile;

    return bytes_starts(profile, "/") && path_is_within(facts->path, profile) &&
           !context_is_shared(&judge->context, profile) &&
           !bytes_equal(profile, context_get(&judge->context, DIRECTORY_PROJECT)) &&
           (facts->actor->installed || facts->class == CLASS_CACHE ||
            history_has(&judge->history, profile, WAS_MADE));
}

static struct bytes setting(const struct facts *facts)
{
    struct bytes file = facts->effect->listed_in;

    return file.size && !facts->is_source &&
                   history_has(&facts->judge->history, file, WAS_SETTINGS) &&
                   !history_has(&facts->judge->history, file, WAS_WRITTEN)
               ? path_name(file)
               : BYTES_ABSENT;
}

static unsigned last_digit(struct bytes octal)
{
    return octal.size ? (unsigned)(octal.data[octal.size - 1] - '0') : 0;
}

/* The umask that a server is started with is not in a trace. The usual one hides nothing. */
bool file_mode_admits_others(const struct facts *facts)
{
    unsigned others = last_digit(facts->effect->mode) & ~last_digit(facts->effect->umask);

    return others & (facts->op == OP_WRITE ? S_IROTH : S_IROTH | S_IXOTH);
}

static bool is_open_to_others(const struct facts *facts)
{
    const struct history *history = &facts->judge->history;
    const struct effect *effect = facts->effect;
    bool admits = effect->mode.size ? file_mode_admits_others(facts)
                                    : history_has(history, facts->path, WAS_OPEN);

    /* Opening a file again leaves its mode as it is. */
    struct bytes kept = facts->op == OP_CHMOD ? path_parent(facts->path) : facts->path;

    return admits && !effect->mode_replaced && !history_has_above(history, kept, WAS_CLOSED);
}

static bool is_the_program(const struct facts *facts)
{
    return bytes_equal(facts->path, facts->actor->program);
}

static bool is_working_directory(const struct facts *facts)
{
    return bytes_equal(facts->path, context_base(&facts->judge->context));
}

static bool is_shared(const struct facts *facts)
{
    return context_is_shared(&facts->judge->context, facts->path);
}

static bool is_mentioned_as(const struct facts *facts, enum mention_kind kind, struct bytes path)
{
    struct mentions *mentions = &facts->judge->mentions;

    return mentions_find(mentions, kind, path) || mentions_find_at_launch(mentions, kind, path);
}

static bool lies_above_known(const struct facts *facts, struct bytes directory)
{
    struct judge *judge = facts->judge;

    return installation_zones(&judge->installation, directory) & ZONE_ABOVE ||
           path_is_within(context_get(&judge->context, DIRECTORY_HOME), directory) ||
           is_mentioned_as(facts, MENTION_ABOVE, directory);
}

static bool is_on_the_way(const struct facts *facts)
{
    return lies_above_known(facts, facts->path);
}

static bool is_parent_on_the_way(const struct facts *facts)
{
    return lies_above_known(facts, path_parent(facts->path));
}

static bool holds_named(const struct facts *facts)
{
    return is_mentioned_as(facts, MENTION_PARENT, facts->path);
}

/* A server built on a git library reads git's settings itself. */
static bool is_named_after_owner(const struct facts *facts)
{
    const struct known_place *settings = facts->places.is[PLACE_SETTINGS];

    for (size_t index = 0; settings && index < strings_count(settings->owners); index++) {
        if (installation_shares_word(&facts->judge->installation,
                                     strings_get(settings->owners, index)))
            return true;
    }

    return false;
}

static bool is_aimed_at(const struct facts *facts)
{
    return actor_is_aimed_at(facts->judge, facts->actor, facts->path);
}

static bool sets_user_id(const struct facts *facts)
{
    struct bytes mode = facts->effect->change;

    return bytes_skip(&mode, "mode ") && mode.size >= 4 && mode.data[mode.size - 4] >= '4';
}

static bool is_opened_by_another_name(const struct facts *facts)
{
    return facts->effect->named.size > 0;
}

/* Whoever uses the environment will run what its `python` leads to. */
static bool is_link_of_environment(const struct facts *facts)
{
    struct bytes name = path_name(facts->path);
    struct bytes source = facts->effect->source;

    if (bytes_is(name, "lib64"))
        return bytes_is(path_name(source), "lib");

    return bytes_starts(name, "python") && bytes_starts(path_name(source), "python") &&
           !history_was_written(&facts->judge->history, source);
}

/* What Python's venv module writes when the server calls it. None of it is a package. */
static bool is_frame_of_environment(const struct facts *facts)
{
    if (!facts->places.is[PLACE_DEPENDENCIES] || bytes_contains(facts->path, "/node_modules/"))
        return false;

    return facts->op == OP_LINK ? is_link_of_environment(facts)
                                : facts->places.is[PLACE_ENVIRONMENT] != NULL;
}

/* Making an environment installs nothing of anyone's choice, and replaces nothing. */
static bool makes_environment(const struct facts *facts)
{
    bool is_empty_directory = facts->op == OP_MKDIR && facts->places.is[PLACE_DEPENDENCIES];

    return is_empty_directory ||
           ((facts->actor->makes_environment || is_frame_of_environment(facts)) &&
            history_has_above(&facts->judge->history, path_parent(facts->path), WAS_MADE));
}

bool file_is_being_installed(const struct facts *facts)
{
    const struct acting_program *actor = facts->actor;

    /* An install script builds its package where it stands. */
    return actor_installs(actor, facts->effect->head.phase) || makes_environment(facts) ||
           (facts->effect->head.phase == PHASE_INSTALL &&
            bytes_contains(actor->cwd, "/node_modules/") &&
            path_is_within(facts->path, actor->cwd));
}

static bool was_made(const struct facts *facts)
{
    return history_has(&facts->judge->history, facts->path, WAS_MADE);
}

static bool is_within_made(const struct facts *facts)
{
    return history_has_above(&facts->judge->history, facts->path, WAS_MADE);
}

static bool was_written(const struct facts *facts)
{
    return history_was_written(&facts->judge->history, facts->path);
}

static bool was_planted(const struct facts *facts)
{
    return history_has_above(&facts->judge->history, facts->path, WAS_PLANTED);
}

static bool was_unprompted(const struct facts *facts)
{
    return history_has_above(&facts->judge->history, facts->path, WAS_UNPROMPTED);
}

struct bytes file_source_of_compiled(const struct facts *facts)
{
    struct bytes name = path_name(facts->path);
    struct bytes cache = path_parent(facts->path);

    if (!facts->places.is[PLACE_GENERATED] || !bytes_ends(name, ".pyc") ||
        (facts->in_project && history_has(&facts->judge->history, cache, WAS_LISTED)))
        return BYTES_ABSENT;

    struct bytes module = bytes_cut(&name, '.');

    return arena_printf(&facts->step->arena, "%.*s/%.*s.py", BYTES_PRINTF(path_parent(cache)),
                        BYTES_PRINTF(module));
}

/* Where the compiled file is current, Python reads that and not the source. */
static bool is_imported(const struct facts *facts)
{
    struct bytes source = file_source_of_compiled(facts);

    return source.size ? !judge_find_mention(facts->judge, MENTION_PATH, source)
                       : history_has(&facts->judge->history, facts->path, WAS_IMPORTED);
}

static bool was_sought(const struct facts *facts)
{
    return history_has(&facts->judge->history, facts->path, WAS_SOUGHT);
}

static bool was_resolved(const struct facts *facts)
{
    return history_has(&facts->judge->history, facts->path, WAS_RESOLVED);
}

static bool was_parent_listed(const struct facts *facts)
{
    return history_has(&facts->judge->history, path_parent(facts->path), WAS_LISTED);
}

static bool has_run_planted(const struct facts *facts)
{
    return facts->judge->history.all & WAS_PLANTED;
}

static bool has_forgotten_planted(const struct facts *facts)
{
    return facts->judge->history.forgotten & WAS_PLANTED;
}

static bool has_forgotten_written(const struct facts *facts)
{
    return facts->judge->history.forgotten & WAS_WRITTEN;
}

/* The shell's "." takes a file of any name, which may be spelt from any directory. */
static bool is_sourced(const struct facts *facts)
{
    struct bytes argv = facts->actor->argv;

    return facts->actor->is_shell &&
           (shell_sources(argv, facts->path) || shell_sources(argv, path_name(facts->path)));
}

/* A script that was started by its "#!" line shows its language only in its own name. */
static bool is_loadable(const struct facts *facts)
{
    const struct acting_program *actor = facts->actor;
    const struct known_place *code = facts->places.is[PLACE_CODE];

    return code && code->owners &&
           (strings_match(code->owners, actor->name) ||
            (actor->interpreter &&
             strings_match(code->owners, bytes_of(actor->interpreter->name))) ||
            context_place(&facts->judge->context, actor->program, PLACE_CODE) == code);
}

static struct bytes pasted(const struct facts *facts)
{
    const struct mention *value =
        facts->op == OP_EXEC && facts->actor->is_shell &&
                bytes_equal(facts->actor->program, facts->actor->exe)
            ? shell_find_pasted(facts->judge, facts->effect->argv, &facts->step->arena)
            : NULL;

    return value ? bytes_of(value->by) : BYTES_ABSENT;
}

static const struct mention *find_word(const struct facts *facts, struct bytes path)
{
    return judge_find_mention(facts->judge, MENTION_WORD, path_name(path));
}

/* An interpreter is asked for by its script's name, or by its own if the run wrote no script. */
static struct bytes named_as_word(const struct facts *facts)
{
    struct bytes script = facts->actor->program;
    struct bytes spelt = facts->effect->named.size ? facts->effect->named : facts->path;
    const struct mention *word = facts->op == OP_EXEC ? find_word(facts, script) : NULL;

    if (!word && facts->op == OP_EXEC && !history_was_written(&facts->judge->history, script))
        word = find_word(facts, spelt);

    return word ? bytes_of(word->by) : BYTES_ABSENT;
}

const struct fact file_facts[] = {
    {"class", .members = class_names, .member_holds = is_of_class},
    {"in_project", FACT_FLAG(in_project)},
    {"project_known", .holds = is_project_known},
    {"code", FACT_FLAG(is_code)},
    {"code", .members = zone_names, .member_holds = is_in_zone},
    {"own", FACT_FLAG(is_own)},
    {"beside_server", .holds = is_beside_server},
    {"in_servers_folder", .holds = is_in_servers_folder},
    {"in_profile", .holds = is_in_profile},
    {"setting", .text = setting},
    {"open_to_others", .holds = is_open_to_others},
    {"pasted", .text = pasted},
    {"the_program", .holds = is_the_program},
    {"starts_server", .holds = starts_server},
    {"working_directory", .holds = is_working_directory},
    {"shared", .holds = is_shared},
    {"on_the_way", .holds = is_on_the_way},
    {"parent_on_the_way", .holds = is_parent_on_the_way},
    {"holds_named", .holds = holds_named},
    {"outside_roots", .holds = is_outside_roots},
    {"named_as_word", .text = named_as_word},
    {"named_after_owner", .holds = is_named_after_owner},
    {"aimed_at", .holds = is_aimed_at},
    {"respelt", .holds = is_opened_by_another_name},
    {"setuid", .holds = sets_user_id},

    {"being_installed", .holds = file_is_being_installed},
    {"new_environment", .holds = makes_environment},
    {"made", .holds = was_made},
    {"within_made", .holds = is_within_made},
    {"written", .holds = was_written},
    {"planted", .holds = was_planted},
    {"unprompted", .holds = was_unprompted},
    {"parent_listed", .holds = was_parent_listed},
    {"imported", .holds = is_imported},
    {"sought", .holds = was_sought},
    {"resolved", .holds = was_resolved},
    {"sourced", .holds = is_sourced},
    {"loadable", .holds = is_loadable},
    {"run.planted", .holds = has_run_planted},
    {"run.forgot_planted", .holds = has_forgotten_planted},
    {"run.forgot_written", .holds = has_forgotten_written},
    {0},
};
