#include "judge/effects/actor.h"

#include <ctype.h>

#include "base/ascii.h"
#include "base/escape.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    PID_LIMIT = 2048,
    PROGRAMS_FOR_EACH_PID = 3,
    TEXT_SIZE_LIMIT = 1024,
    ARGV_SIZE_LIMIT = 2048,
    WORD_END_SIZE = 64,
    ARGUMENT_SIZE_LIMIT = 1024,
};

static const struct program *look_up(struct judge *judge, struct bytes path)
{
    return policy_find_program(judge->context.policy, path_name(path), &judge->context.matches);
}

/* Any package can ship a file called "ssh" or "npm". Only npm's own package is npm. */
static bool is_installed(struct judge *judge, const struct acting_program *actor)
{
    struct bytes path = actor->program;
    const char *packages = bytes_find(path, BYTES("/node_modules/"));

    if (history_was_written(&judge->history, path))
        return false;

    if (packages) {
        struct bytes rest = bytes_between(packages, bytes_end(path));

        bytes_skip(&rest, "/node_modules/");
        if (!actor->known || look_up(judge, bytes_cut(&rest, '/')) != actor->known)
            return false;
    }

    unsigned zones = installation_zones(&judge->installation, path);
    struct path_places places;

    context_find_places(&judge->context, path, &places);

    /* Some logs give only a name, and `python -m pip` has no other. */
    if (!bytes_contains(path, "/"))
        return bytes_equal(path, actor->exe) ||
               (actor->known && actor->known->roles & ROLE_INSTALLER);

    return actor->first ||
           (!(zones & ZONE_SERVER) && !context_in_project(&judge->context, path) &&
            (places.is[PLACE_SYSTEM] || places.is[PLACE_RUNTIME] || zones & ZONE_DEPENDENCIES));
}

static bool has_argument(const struct wire *argv, struct bytes pattern, struct arena *arena)
{
    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes text = bytes_head(wire_text(argument, arena), ARGUMENT_SIZE_LIMIT);
        char *lower = arena_reserve(arena, text.size + 1);

        for (size_t index = 0; index < text.size; index++)
            lower[index] = (char)tolower((unsigned char)text.data[index]);

        if (argument != argv + 1 && glob_match(pattern, (struct bytes){lower, text.size}))
            return true;
    }
    return false;
}

static const struct command_use *find_use(struct judge *judge, const struct acting_program *actor,
                                          const struct wire *argv, struct arena *arena)
{
    struct glob_matches *matches = &judge->context.matches;
    const struct glob_set *commands = &judge->context.policy->commands;

    matches->count = 0;
    glob_set_match(commands, path_name(actor->program), matches);
    if (actor->known)
        glob_set_match(commands, bytes_of(actor->known->name), matches);

    for (size_t index = 0; index < matches->count; index++) {
        const struct command_use *use = matches->items[index];
        size_t found = 0;

        while (found < strings_count(use->arguments) &&
               has_argument(argv, strings_get(use->arguments, found), arena))
            found++;

        /* git runs its credential helper with the very words that would print a password. */
        if (found == strings_count(use->arguments) && !(found && actor->serves))
            return use;
    }
    return NULL;
}

/* "-", or options such as "-eux" that say how commands run and not where they come from. */
static bool is_input_option(struct bytes word)
{
    if (!bytes_skip(&word, "-"))
        return false;

    while (word.size && strchr("aefsuvx", word.data[0]))
        word = bytes_from(word, 1);
    return !word.size;
}

/* With -s, or with no operand and no -c, a shell reads its commands from its input. */
static bool has_only_input_options(const struct wire *argv, struct arena *arena)
{
    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes word = wire_text(argument, arena);

        if (argument == argv + 1 || bytes_is(word, "--"))
            continue;
        if (!is_input_option(word))
            return false;
        if (bytes_contains(word, "s"))
            break;
    }
    return wire_first(argv, WIRE_ARRAY) != NULL;
}

static bool is_environment_maker(const struct acting_program *actor, const struct wire *argv)
{
    static const char *const makers[] = {"venv", "virtualenv", "ensurepip", NULL};
    const struct wire *first = wire_first(argv, WIRE_ARRAY);

    return actor->roles & ROLE_INSTALLER && (bytes_among(path_name(actor->program), makers) ||
                                             (first && wire_is(wire_after(argv, first), "venv")));
}

static bool is_given(struct judge *judge, enum mention_kind kind, struct bytes text, int64_t call)
{
    mentions_update(&judge->mentions);

    const struct mention *mention = mentions_find(&judge->mentions, kind, text);

    return mention && mention->call == call;
}

static struct bytes find_profile(const struct acting_program *actor, const struct wire *argv,
                                 struct arena *arena)
{
    const json_t *options = actor->known ? actor->known->profile_options : NULL;
    bool follows = false;

    if (!options)
        return BYTES_ABSENT;

    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes word = wire_text(argument, arena);
        struct bytes value = word;

        if (follows)
            return word;

        follows = strings_match(options, bytes_cut(&value, '='));
        if (follows && value.size)
            return value;
    }
    return actor->profile;
}

/*
 * The argument that ends `phrase`, such as "pip install", or NULL if they do not begin with it.
 * Its first word may be the program's own name, and options and paths may come between its words.
 */
static const struct wire *match_phrase(const struct acting_program *actor, const struct wire *argv,
                                       struct bytes phrase, struct arena *arena)
{
    bool has_begun = false;

    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes word = wire_text(argument, arena);
        bool is_own_name = !has_begun && bytes_equal(path_name(word), path_name(actor->program));
        struct bytes rest = phrase;

        has_begun |= is_own_name;
        if (has_begun && glob_match(bytes_cut(&rest, ' '), is_own_name ? path_name(word) : word))
            phrase = rest;
        else if (has_begun && !is_own_name && !bytes_starts(word, "-") &&
                 !bytes_contains(word, "/"))
            return NULL;

        if (!phrase.size)
            return argument;
    }
    return NULL;
}

/* "left" for "left@1.2" or "left==1.2". A scope begins with "@" too. */
static struct bytes without_version(struct bytes package)
{
    size_t size = 1;

    while (size < package.size && !is_one_of(package.data[size], "@=<>~["))
        size++;
    return bytes_head(package, size);
}

/* A call that gives the name of a package has asked for it to be installed. */
static void find_installing(struct judge *judge, struct acting_program *actor,
                            const struct wire *argv, int64_t call, struct arena *arena)
{
    const json_t *phrases = actor->known ? actor->known->installs : NULL;
    const struct wire *verb = NULL;

    for (size_t index = 0; index < strings_count(phrases) && !verb; index++)
        verb = match_phrase(actor, argv, strings_get(phrases, index), arena);

    actor->fetches = verb != NULL;
    for (const struct wire *word = verb; word; word = wire_after(argv, word)) {
        struct bytes text = wire_text(word, arena);

        /* Only in such as `npx left@1.2` is the phrase's last word a package. */
        if (word != verb || bytes_contains(text, "@"))
            actor->asked |= is_given(judge, MENTION_VALUE, text, call) ||
                            is_given(judge, MENTION_VALUE, without_version(text), call);
    }
}

/* Works out what follows from its name and its arguments. `call` is the one that started it. */
static void identify(struct judge *judge, struct acting_program *actor, int64_t call,
                     struct arena *arena)
{
    const unsigned by_name_alone = ROLE_LAUNCHER | ROLE_INTERPRETER;
    const struct program *interpreter = look_up(judge, actor->exe);
    const struct wire *argv = wire_parse(&judge->scanner, actor->argv);

    actor->asked |= is_given(judge, MENTION_WORD, path_name(actor->program), call);
    actor->interpreter = interpreter;
    actor->known = look_up(judge, actor->program);
    actor->installed = is_installed(judge, actor);
    actor->roles = actor->known ? actor->known->roles : 0;
    actor->roles &= actor->installed ? ~0U : by_name_alone;

    /* A toolchain's own parts build too. What it has built, and then runs, serves nobody. */
    if (!actor->installed)
        actor->serves = NULL;
    if (actor->serves && !actor->known)
        actor->roles |= actor->serves->roles & ROLE_BUILDER;

    actor->is_shell = bytes_ends(actor->program, ".sh") ||
                      (interpreter && strcmp(interpreter->name, "shell") == 0);
    if (actor->is_shell)
        actor->roles |= ROLE_LAUNCHER;

    actor->takes_piped_script = actor->is_shell && actor->started_by_shell &&
                                bytes_equal(actor->program, actor->exe) && interpreter &&
                                has_only_input_options(argv, arena);
    actor->makes_environment |= is_environment_maker(actor, argv);
    actor->command = find_use(judge, actor, argv, arena);
    actor->profile = find_profile(actor, argv, arena);
    find_installing(judge, actor, argv, call, arena);
}

/* Whether what it starts is its own affair, as git's helpers are, and not its caller's choice. */
static bool is_tool(const struct acting_program *actor)
{
    return actor->installed && actor->known && !actor->command &&
           (actor->roles & ROLE_BUILDER || !(actor->roles & (ROLE_LAUNCHER | ROLE_INTERPRETER)));
}

/* Takes over what follows from who started it. */
static void inherit(struct acting_program *actor, const struct acting_program *starter,
                    bool may_launch)
{
    bool replaces = starter->pid == actor->pid;

    actor->launched =
        may_launch && starter->launched && (replaces || (starter->roles & ROLE_LAUNCHER) != 0);
    actor->asked = starter->asked && !starter->is_server;

    /* A wrapper such as env passes its input on to the program that it becomes. */
    actor->started_by_shell =
        replaces ? starter->started_by_shell && !starter->is_shell : starter->is_shell;
    actor->makes_environment = starter->makes_environment;
    actor->profile = starter->profile;
    actor->serves = is_tool(starter) && !starter->is_server ? starter->known : starter->serves;
}

bool actor_owns(const struct acting_program *actor, const struct known_place *place)
{
    if (!place || !place->owners)
        return false;

    bool is_shared_with_parts = place->kind != PLACE_CREDENTIALS && place->kind != PLACE_SECRETS &&
                                actor->roles & ROLE_BUILDER && actor->serves;

    /* Servers bring their own ripgrep. Settings hold no secrets, so its name is taken on trust. */
    bool is_believed = actor->installed || (place->kind == PLACE_SETTINGS && !actor->is_server &&
                                            bytes_contains(actor->program, "/node_modules/"));

    return (is_believed && strings_match(place->owners, actor->name)) ||
           (is_shared_with_parts && strings_match(place->owners, bytes_of(actor->serves->name))) ||
           (actor->is_shell && strings_match(place->owners, BYTES("shell")));
}

static bool ends_with_name(struct bytes word, struct bytes name)
{
    if (word.size < name.size || !bytes_equal(bytes_from(word, word.size - name.size), name))
        return false;

    /* A bare "config" is more likely a subcommand than a file. */
    return word.size > name.size ? strchr("/@=<", word.data[word.size - name.size - 1]) != NULL
                                 : bytes_contains(name, ".") || bytes_contains(name, "_");
}

bool actor_is_aimed_at(struct judge *judge, const struct acting_program *actor, struct bytes path)
{
    const json_t *key_options = actor->known ? actor->known->key_options : NULL;
    const struct wire *argv = wire_parse(&judge->scanner, actor->argv);
    struct arena arena = {0};
    struct bytes previous = BYTES_ABSENT;
    bool aimed = actor->has_lost_argv;

    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes word = wire_text(argument, &arena);
        struct bytes rest = word;
        struct bytes option = bytes_cut(&rest, '=');

        /* The name may follow "@", "=" or an option's letter, and be relative. */
        aimed |= ends_with_name(word, path_name(path)) && !strings_match(key_options, previous) &&
                 !strings_match(key_options, option);
        previous = word;
    }

    arena_free(&arena);
    return aimed;
}

bool actor_installs(const struct acting_program *actor, enum phase phase)
{
    return actor->roles & ROLE_INSTALLER &&
           (phase == PHASE_INSTALL || actor->launched || actor->asked);
}

/* A launcher's script runs utilities such as dirname too, and they are not the server. */
static bool could_be_server(struct judge *judge, const struct acting_program *actor)
{
    return !(actor->known && actor->known->roles) && !actor->serves &&
           (actor->first || bytes_contains(actor->program, "/node_modules/") ||
            !context_place(&judge->context, actor->program, PLACE_SYSTEM));
}

/* A wrapper may pass on its whole command line, with its interpreter and script in front. */
static size_t find_first_argument(const struct judge *judge, const struct acting_program *actor,
                                  const json_t *argv)
{
    size_t own_word = 0;

    for (size_t index = strings_count(argv); index--;) {
        if (bytes_equal(path_name(strings_get(argv, index)), path_name(actor->program)))
            own_word = index;
    }
    for (size_t index = own_word; index < strings_count(argv); index++) {
        if (history_has(&judge->history, strings_get(argv, index), WAS_LAUNCHED))
            own_word = index;
    }
    return own_word + 1;
}

static void take_server(struct judge *judge, struct acting_program *actor, const json_t *argv)
{
    actor->is_server = true;
    installation_add_program(&judge->installation, actor->program,
                             !(actor->known && actor->known->roles));
    mentions_take_roots(&judge->mentions, argv, find_first_argument(judge, actor, argv));
}

/* The way in which a server was started shows its context, its code and its roots. */
static void take_launch(struct judge *judge, struct acting_program *actor,
                        const struct process *process)
{
    struct context *context = &judge->context;
    enum phase phase = process->head.phase;
    json_t *argv = tree_parse(process->argv);

    if (actor->first) {
        json_t *environment = tree_parse(process->environment);

        context_assume(context, DIRECTORY_HOME, tree_get_text(environment, "HOME"));
        if (phase != PHASE_INSTALL)
            context_assume_working_directory(context, actor->cwd);
        context_assume(context, DIRECTORY_HOME, home_above(actor->program));

        mentions_take_settings(&judge->mentions, environment);
        mentions_take_command_line(&judge->mentions, argv);
        json_decref(environment);
    }

    installation_add_above(&judge->installation, context_get(context, DIRECTORY_PROJECT));
    if (!bytes_equal(actor->exe, actor->program))
        installation_add_program(&judge->installation, actor->exe, false);

    if (phase != PHASE_INSTALL && could_be_server(judge, actor))
        take_server(judge, actor, argv);
    else
        installation_add_program(&judge->installation, actor->program, false);

    /* For `python -m notes` the program is a bare name, which a root may have too. */
    if (bytes_starts(actor->program, "/"))
        history_add(&judge->history, actor->program, WAS_LAUNCHED);
    json_decref(argv);
}

static void take_speaker(struct judge *judge, struct acting_program *actor,
                         const struct process *process)
{
    judge->server_speaks = true;

    if (!actor->is_server && !history_has(&judge->history, actor->program, WAS_WRITTEN)) {
        json_t *argv = tree_parse(process->argv);

        take_server(judge, actor, argv);
        json_decref(argv);
    }
}

static void actor_free(void *value)
{
    for (struct acting_program *actor = value, *earlier; actor; actor = earlier) {
        earlier = actor->earlier;
        free(actor);
    }
}

void actors_begin(struct judge *judge)
{
    judge->actors = (struct process_table){.limit = PID_LIMIT, .release = actor_free};
}

static struct bytes keep(char **room, struct bytes text)
{
    struct bytes kept = {text.data ? *room : NULL, text.size};

    if (text.data)
        memcpy(*room, text.data, text.size);
    *room += text.size;
    return kept;
}

/* A file's name is at the end of a word, and a long message or body must not push it out. */
static struct bytes shorten_arguments(struct judge *judge, struct bytes argv)
{
    struct buffer *out = &judge->text;
    struct arena arena = {0};
    const struct wire *words = wire_parse(&judge->scanner, argv);

    buffer_set(out, BYTES("["));
    WIRE_EACH_ELEMENT (element, words) {
        struct bytes word = wire_text(element, &arena);

        if (out->size > 1)
            buffer_add_byte(out, ',');
        escape_json(out,
                    bytes_from(word, word.size > WORD_END_SIZE ? word.size - WORD_END_SIZE : 0));
    }
    buffer_add_byte(out, ']');

    arena_free(&arena);
    return buffer_bytes(out);
}

/* A copy of `model` that holds its own text, as the newest program of its pid. */
static struct acting_program *store(struct judge *judge, const struct process *process,
                                    struct acting_program model)
{
    model.program = bytes_head(model.program, TEXT_SIZE_LIMIT);
    model.exe = bytes_head(model.exe, TEXT_SIZE_LIMIT);
    model.cwd = bytes_head(model.cwd, TEXT_SIZE_LIMIT);
    model.profile = bytes_head(model.profile, TEXT_SIZE_LIMIT);
    if (model.argv.size > ARGV_SIZE_LIMIT)
        model.argv = shorten_arguments(judge, model.argv);
    if (model.argv.size > ARGV_SIZE_LIMIT) {
        model.argv = BYTES_ABSENT;
        model.has_lost_argv = true;
    }

    struct acting_program *actor =
        memory_new(sizeof *actor + model.program.size + model.exe.size + model.cwd.size +
                   model.profile.size + model.argv.size);
    char *room = (char *)(actor + 1);

    *actor = model;
    actor->program = keep(&room, model.program);
    actor->exe = keep(&room, model.exe);
    actor->cwd = keep(&room, model.cwd);
    actor->profile = keep(&room, model.profile);
    actor->argv = keep(&room, model.argv);
    actor->name = model.known ? bytes_of(model.known->name) : path_name(actor->program);

    struct acting_program *last = actor;

    actor->pid = process->pid;
    actor->earlier = process_table_put(&judge->actors, process, actor);

    for (int kept = 1; kept < PROGRAMS_FOR_EACH_PID && last->earlier; kept++)
        last = last->earlier;
    actor_free(last->earlier);
    last->earlier = NULL;
    return actor;
}

static struct acting_program actor_in(const struct process *process)
{
    return (struct acting_program){
        .pid = process->pid,
        .program = process->program.size ? process->program : process->exe,
        .exe = process->exe.size ? process->exe : process->program,
        .cwd = process->cwd,
        .argv = process->argv,
    };
}

static void take_program(struct judge *judge, struct step *step,
                         const struct acting_program *starter)
{
    const struct process *process = step_process(step);
    struct acting_program model = actor_in(process);
    enum phase phase = process->head.phase;
    bool *started = &judge->started[phase == PHASE_INSTALL];

    /* A pid is used again after set-up, and by children. Only a first exec is the user's. */
    model.first = model.launched = !*started && phase_is_early(phase);
    if (starter && !model.first)
        inherit(&model, starter, phase_is_early(phase) && !judge->server_speaks);

    if (phase != PHASE_INSTALL && (model.launched || !*started) && !model.first)
        context_assume_working_directory(&judge->context, model.cwd);
    *started = true;

    identify(judge, &model, process->head.call, &step->arena);
    model.launched &= !history_has(&judge->history, model.program, WAS_WRITTEN);

    struct acting_program *actor = store(judge, process, model);

    if (actor->launched)
        take_launch(judge, actor, process);
}

void actors_take(struct judge *judge, struct step *step)
{
    const struct process *process = step_process(step);
    struct process_news news = process_table_take(&judge->actors, process);
    const struct acting_program *parent = news.parent;

    if (news.change == PROCESS_SPEAKS)
        take_speaker(judge, news.own, process);
    else if (news.change != PROCESS_ENDS && process->forked && parent)
        store(judge, process, *parent);
    else if (news.change != PROCESS_ENDS)
        take_program(judge, step, news.starter);
}

/* For an effect whose program no `process` step has announced. */
static struct acting_program *add_unannounced(struct judge *judge, struct step *step,
                                              const struct acting_program *before)
{
    const struct effect *effect = step_effect(step);
    bool runs = effect->op == OP_EXEC;
    struct process process = blank_process;

    process.pid = effect->pid;
    process.program = runs ? effect->target : effect->program;
    process.exe = runs ? effect->target : effect->exe;
    process.argv = effect->argv;

    struct acting_program model = actor_in(&process);

    if (runs && before)
        inherit(&model, before, false);

    identify(judge, &model, runs && judge->call_count ? judge->calls[0] : 0, &step->arena);

    /* A failed exec leaves the process as it was, so that one is kept under no real pid. */
    if (runs && effect_failed(effect))
        process.pid = -1;
    return store(judge, &process, model);
}

struct acting_program *actor_of_effect(struct judge *judge, struct step *step)
{
    const struct effect *effect = step_effect(step);
    bool runs = effect->op == OP_EXEC;
    struct bytes program = runs ? effect->target : effect->program;
    struct acting_program *newest = process_table_get(&judge->actors, BYTES_ABSENT, effect->pid);

    /* An effect may be written after its process has gone on to another program. */
    for (struct acting_program *each = newest; each; each = each->earlier) {
        if (!program.size || bytes_equal(runs ? each->exe : each->program, program) ||
            (runs && effect->named.size && bytes_equal(each->exe, effect->named)))
            return each;
    }

    return add_unannounced(judge, step, newest);
}
