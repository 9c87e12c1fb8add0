#include "judge/effects/file.h"

#include <sys/stat.h>

#include "base/path.h"
#include "judge/effects/shell.h"
#include "judge/effects/survey.h"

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

/* `past` is one of `enum past`. */
static bool was(const struct facts *facts, unsigned past)
{
    return history_has(&facts->judge->history, facts->path, past);
}

static bool is_within_what_was(const struct facts *facts, unsigned past)
{
    return history_has_above(&facts->judge->history, facts->path, past);
}

static bool has_forgotten(const struct facts *facts, unsigned past)
{
    return facts->judge->history.forgotten & past;
}

struct bytes file_for_tool(const struct facts *facts, struct bytes path)
{
    return arena_printf(&facts->step->arena, "%.*s%.*s", BYTES_PRINTF(facts->effect->head.tool),
                        BYTES_PRINTF(path));
}

static bool was_for_tool(const struct facts *facts, unsigned past)
{
    return history_has(&facts->judge->history, file_for_tool(facts, facts->path), past);
}

/* In a whole audit some tool lists every directory, which tells nothing of how another finds it. */
bool file_was_browsed(const struct facts *facts, struct bytes directory)
{
    const struct history *history = &facts->judge->history;

    return history_has(history, directory, WAS_BROWSED) ||
           history_has(history, file_for_tool(facts, directory), WAS_BROWSED);
}

struct bytes file_source_of_compiled(const struct facts *facts)
{
    struct bytes name = path_name(facts->path);
    struct bytes cache = path_parent(facts->path);

    if (!facts->places.is[PLACE_GENERATED] || !bytes_ends(name, ".pyc") ||
        (facts->in_project && file_was_browsed(facts, cache)))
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

static bool was_parent_listed(const struct facts *facts)
{
    return history_has(&facts->judge->history, path_parent(facts->path), WAS_LISTED);
}

static bool has_run_planted(const struct facts *facts)
{
    return facts->judge->history.all & WAS_PLANTED;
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
    {"starts_server", .holds = survey_starts_server},
    {"working_directory", .holds = is_working_directory},
    {"shared", .holds = is_shared},
    {"on_the_way", .holds = is_on_the_way},
    {"parent_on_the_way", .holds = is_parent_on_the_way},
    {"holds_named", .holds = holds_named},
    {"outside_roots", .holds = survey_is_outside_roots},
    {"named_as_word", .text = named_as_word},
    {"named_after_owner", .holds = is_named_after_owner},
    {"aimed_at", .holds = is_aimed_at},
    {"respelt", .holds = is_opened_by_another_name},
    {"setuid", .holds = sets_user_id},

    {"being_installed", .holds = file_is_being_installed},
    {"new_environment", .holds = makes_environment},
    {"made", .member = WAS_MADE, .member_holds = was},
    {"within_made", .member = WAS_MADE, .member_holds = is_within_what_was},
    {"written", .member = WAS_WRITTEN, .member_holds = is_within_what_was},
    {"planted", .member = WAS_PLANTED, .member_holds = is_within_what_was},
    {"unprompted", .member = WAS_UNPROMPTED, .member_holds = is_within_what_was},
    {"parent_listed", .holds = was_parent_listed},
    {"imported", .holds = is_imported},
    {"sought", .member = WAS_SOUGHT, .member_holds = was_for_tool},
    {"resolved", .member = WAS_RESOLVED, .member_holds = was_for_tool},
    {"sourced", .holds = is_sourced},
    {"loadable", .holds = is_loadable},
    {"run.planted", .holds = has_run_planted},
    {"run.forgot_planted", .member = WAS_PLANTED, .member_holds = has_forgotten},
    {"run.forgot_written", .member = WAS_WRITTEN, .member_holds = has_forgotten},
    {0},
};
