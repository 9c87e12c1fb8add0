#include "judge/effects/process.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/path.h"

enum {
    PID_LIMIT = 2048,
    PROGRAMS_FOR_EACH_PID = 3,
    TEXT_SIZE_LIMIT = 1024,
    ARGV_SIZE_LIMIT = 2048,
};

static void process_free(void *value)
{
    for (struct process *process = value, *earlier; process; process = earlier) {
        earlier = process->earlier;
        free(process);
    }
}

void processes_free(struct judge *judge)
{
    table_free(&judge->processes, process_free);
}

static struct bytes keep(char **room, struct bytes text)
{
    struct bytes kept = {text.data ? *room : NULL, text.size};

    if (text.size)
        memcpy(*room, text.data, text.size);
    *room += text.size;
    return kept;
}

/* A copy of `model` that holds its own text, as the newest program of its pid. */
static struct process *store(struct judge *judge, struct process model)
{
    model.program = bytes_head(model.program, TEXT_SIZE_LIMIT);
    model.exe = bytes_head(model.exe, TEXT_SIZE_LIMIT);
    model.cwd = bytes_head(model.cwd, TEXT_SIZE_LIMIT);
    if (model.argv.size > ARGV_SIZE_LIMIT)
        model.argv = BYTES_ABSENT;

    struct process *process = memory_new(sizeof *process + model.program.size + model.exe.size +
                                         model.cwd.size + model.argv.size);
    char *room = (char *)(process + 1);

    *process = model;
    process->program = keep(&room, model.program);
    process->exe = keep(&room, model.exe);
    process->cwd = keep(&room, model.cwd);
    process->argv = keep(&room, model.argv);
    process->name = model.known ? bytes_of(model.known->name) : path_name(process->program);

    struct table_entry *entry = table_put(&judge->processes, TABLE_KEY(model.pid));
    struct process *last = process;

    process->earlier = entry->value;
    entry->value = process;
    table_touch(&judge->processes, entry);

    for (int kept = 1; kept < PROGRAMS_FOR_EACH_PID && last->earlier; kept++)
        last = last->earlier;
    process_free(last->earlier);
    last->earlier = NULL;

    if (judge->processes.count > PID_LIMIT)
        process_free(table_remove(&judge->processes, judge->processes.oldest));
    return process;
}

static struct process *latest(struct judge *judge, int64_t pid)
{
    struct table_entry *entry = table_find(&judge->processes, TABLE_KEY(pid));

    if (!entry)
        return NULL;

    table_touch(&judge->processes, entry);
    return entry->value;
}

static const struct program *look_up(struct judge *judge, struct bytes path)
{
    return policy_find_program(judge->context.policy, path_name(path), &judge->context.matches);
}

/* Any package can ship a file called "ssh" or "npm". Only npm's own package is npm. */
static bool is_installed(struct judge *judge, const struct process *process)
{
    struct bytes path = process->program;
    const char *packages = bytes_find(path, BYTES("/node_modules/"));

    if (history_has(&judge->history, path, FACT_DROPPED))
        return false;

    if (packages) {
        struct bytes rest = bytes_between(packages, path.data + path.size);

        bytes_skip(&rest, "/node_modules/");
        if (!process->known || look_up(judge, bytes_cut(&rest, '/')) != process->known)
            return false;
    }

    unsigned zones = installation_zones(&judge->installation, path);
    struct site site;

    site_find(&site, &judge->context, path);
    return process->first || !bytes_contains(path, "/") ||
           (!(zones & ZONE_SERVER) && !context_in_project(&judge->context, path) &&
            (site.is[PLACE_SYSTEM] || site.is[PLACE_RUNTIME] || zones & ZONE_DEPENDENCIES));
}

static bool has_argument(const struct wire *argv, struct bytes pattern, struct arena *arena)
{
    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes text = bytes_head(wire_text(argument, arena), TEXT_SIZE_LIMIT);
        char *lower = arena_reserve(arena, text.size + 1);

        for (size_t i = 0; i < text.size; i++)
            lower[i] = (char)tolower((unsigned char)text.data[i]);

        if (argument != argv + 1 && glob_match(pattern, (struct bytes){lower, text.size}))
            return true;
    }
    return false;
}

static const struct command_rule *find_rule(struct judge *judge, const struct process *process,
                                            struct arena *arena)
{
    struct glob_matches *matches = &judge->context.matches;
    const struct glob_set *commands = &judge->context.policy->commands;

    matches->count = 0;
    glob_set_match(commands, path_name(process->program), matches);
    if (process->known)
        glob_set_match(commands, bytes_of(process->known->name), matches);

    const struct wire *argv = matches->count ? wire_parse(&judge->scanner, process->argv) : NULL;

    for (size_t i = 0; i < matches->count; i++) {
        const struct command_rule *rule = matches->items[i];
        size_t found = 0;

        while (found < strings_count(rule->arguments) &&
               has_argument(argv, strings_get(rule->arguments, found), arena))
            found++;

        /* git runs its credential helper with the very words that would print a password. */
        if (found == strings_count(rule->arguments) && !(found && process->serves))
            return rule;
    }
    return NULL;
}

static void identify(struct judge *judge, struct process *process, struct arena *arena)
{
    const unsigned by_name_alone = ROLE_LAUNCHER | ROLE_INTERPRETER;
    const struct program *interpreter = look_up(judge, process->exe);

    process->known = look_up(judge, process->program);
    process->installed = is_installed(judge, process);
    process->roles = process->known ? process->known->roles : 0;
    process->roles &= process->installed ? ~0U : by_name_alone;

    process->is_shell = bytes_ends(process->program, ".sh") ||
                        (interpreter && strcmp(interpreter->name, "shell") == 0);
    if (process->is_shell)
        process->roles |= ROLE_LAUNCHER;

    process->rule = find_rule(judge, process, arena);
}

/* Whether what it starts is its own affair, as git's helpers are, and not its caller's choice. */
static bool is_tool(const struct process *process)
{
    return process->installed && process->known && !process->rule &&
           !(process->roles & (ROLE_LAUNCHER | ROLE_INTERPRETER));
}

static void inherit(struct process *process, const struct process *starter, bool may_launch)
{
    bool replaces = starter->pid == process->pid;

    process->launched =
        may_launch && starter->launched && (replaces || (starter->roles & ROLE_LAUNCHER) != 0);
    process->asked = starter->asked && !starter->is_server;
    process->serves = starter->serves || (is_tool(starter) && !starter->is_server);
}

static bool is_asked_for(struct judge *judge, const struct process *process, int64_t call)
{
    mentions_update(&judge->mentions);

    const struct mention *word =
        mentions_find(&judge->mentions, MENTION_WORD, path_name(process->program));

    return word && word->call == call;
}

/* A launcher's script runs utilities such as dirname too, and they are not the server. */
static bool could_be_server(struct judge *judge, const struct process *process)
{
    return !(process->known && process->known->roles) &&
           (process->first || bytes_contains(process->program, "/node_modules/") ||
            !site_place(&judge->context, process->program, PLACE_SYSTEM));
}

static void take_server(struct judge *judge, struct process *process, const json_t *argv)
{
    size_t own_word = 0;

    process->is_server = true;
    installation_add_program(&judge->installation, process->program,
                             !(process->known && process->known->roles));

    for (size_t i = strings_count(argv); i--;)
        if (bytes_equal(path_name(strings_get(argv, i)), path_name(process->program)))
            own_word = i;
    mentions_take_roots(&judge->mentions, argv, own_word + 1);
}

static void take_launch(struct judge *judge, struct process *process, struct step *step,
                        enum phase phase)
{
    struct context *context = &judge->context;
    json_t *argv = step_tree(step, "argv");

    if (process->first) {
        json_t *environment = step_tree(step, "environment");

        context_assume(context, DIRECTORY_HOME, tree_get_text(environment, "HOME"));
        if (phase != PHASE_INSTALL)
            context_assume_working_directory(context, process->cwd);
        context_assume(context, DIRECTORY_HOME, home_above(process->program));

        mentions_take_settings(&judge->mentions, environment);
        mentions_take_command_line(&judge->mentions, argv);
        json_decref(environment);
    }

    installation_add_above(&judge->installation, context_get(context, DIRECTORY_PROJECT));
    if (!bytes_equal(process->exe, process->program))
        installation_add_program(&judge->installation, process->exe, false);

    if (phase != PHASE_INSTALL && could_be_server(judge, process))
        take_server(judge, process, argv);
    else
        installation_add_program(&judge->installation, process->program, false);

    json_decref(argv);
}

static struct process read_process(struct step *step)
{
    struct process process = {
        .pid = step_integer(step, "pid", 0),
        .program = step_text(step, "program"),
        .exe = step_text(step, "exe"),
        .cwd = step_text(step, "cwd"),
        .argv = step_json(step, "argv"),
    };

    if (!process.program.size)
        process.program = process.exe;
    if (!process.exe.size)
        process.exe = process.program;
    return process;
}

static void take_speaker(struct judge *judge, struct process *process, struct step *step)
{
    judge->server_speaks = true;

    if (!process->is_server && !history_has(&judge->history, process->program, FACT_DROPPED)) {
        json_t *argv = step_tree(step, "argv");

        take_server(judge, process, argv);
        json_decref(argv);
    }
}

void processes_take(struct judge *judge, struct step *step)
{
    struct process model = read_process(step);
    enum phase phase = vocabulary_find(phase_names, step_text(step, "phase"));
    struct process *before = latest(judge, model.pid);
    struct process *parent = latest(judge, step_integer(step, "parent", -1));
    bool *started = &judge->started[phase == PHASE_INSTALL];

    if (step_has(step, "status")) {
        if (before)
            before->has_ended = true;
        return;
    }

    if (before && step_boolean(step, "speaks", false)) {
        take_speaker(judge, before, step);
        return;
    }

    if (parent && step_boolean(step, "forked", false)) {
        struct process fork = *parent;

        fork.pid = model.pid;
        fork.is_fork = true;
        store(judge, fork);
        return;
    }

    /* A pid is used again after set-up, and by children. Only a first exec is the user's. */
    const struct process *starter =
        before && !before->is_fork && !before->has_ended ? before : parent;

    model.first = model.launched = !*started && phase_is_early(phase);
    if (starter && !model.first)
        inherit(&model, starter, phase_is_early(phase) && !judge->server_speaks);

    if (phase != PHASE_INSTALL && (model.launched || !*started) && !model.first)
        context_assume_working_directory(&judge->context, model.cwd);
    *started = true;

    model.asked |= is_asked_for(judge, &model, step_integer(step, "call", 0));
    identify(judge, &model, &step->arena);
    model.launched &= !history_has(&judge->history, model.program, FACT_DROPPED);

    struct process *process = store(judge, model);

    if (process->launched)
        take_launch(judge, process, step, phase);
}

struct process *process_of_effect(struct judge *judge, const struct effect *effect)
{
    int64_t pid = step_integer(effect->step, "pid", 0);
    bool runs = effect->op == OP_EXEC;
    struct bytes program = runs ? effect->target : step_text(effect->step, "program");
    struct process *newest = latest(judge, pid);

    /* An effect may be written after its process has gone on to another program. */
    for (struct process *each = newest; each; each = each->earlier)
        if (!program.size || bytes_equal(runs ? each->exe : each->program, program) ||
            (runs && effect->named.size && bytes_equal(each->exe, effect->named)))
            return each;

    struct process model = read_process(effect->step);

    model.program = program;
    if (runs)
        model.exe = program;
    if (runs && newest)
        inherit(&model, newest, false);

    model.asked |= runs && effect->call_count && is_asked_for(judge, &model, effect->calls[0]);
    identify(judge, &model, &effect->step->arena);

    /* A failed exec leaves the process as it was, so that one is kept under no real pid. */
    model.pid = runs && !effect->ok ? -2 : pid;
    return store(judge, model);
}

bool process_owns(const struct process *process, const struct place *place)
{
    if (!place || !place->owners)
        return false;

    return (process->installed && strings_match(place->owners, process->name)) ||
           (process->is_shell && strings_match(place->owners, BYTES("shell")));
}

static bool ends_with_name(struct bytes word, struct bytes name)
{
    if (word.size < name.size || !bytes_equal(bytes_from(word, word.size - name.size), name))
        return false;

    /* A bare "config" is more likely a subcommand than a file. */
    return word.size > name.size ? strchr("/@=<", word.data[word.size - name.size - 1]) != NULL
                                 : bytes_contains(name, ".") || bytes_contains(name, "_");
}

bool process_is_aimed_at(struct judge *judge, const struct process *process, struct bytes path)
{
    const json_t *key_options = process->known ? process->known->key_options : NULL;
    const struct wire *argv = wire_parse(&judge->scanner, process->argv);
    struct arena arena = {0};
    struct bytes previous = BYTES_ABSENT;
    bool aimed = false;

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

bool process_installs(const struct process *process, enum phase phase)
{
    return process->roles & ROLE_INSTALLER &&
           (phase == PHASE_INSTALL || process->launched || process->asked);
}
