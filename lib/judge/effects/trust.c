/* What a process is, and what may be believed of it. */
#include <ctype.h>

#include "base/path.h"
#include "judge/effects/process.h"

enum {
    ARGUMENT_SIZE_LIMIT = 1024,
};

static const struct program *look_up(struct judge *judge, struct bytes path)
{
    return policy_find_program(judge->context.policy, path_name(path), &judge->context.matches);
}

/* Any package can ship a file called "ssh" or "npm". Only npm's own package is npm. */
static bool is_installed(struct judge *judge, const struct process *process)
{
    struct bytes path = process->program;
    const char *packages = bytes_find(path, BYTES("/node_modules/"));

    if (history_was_dropped(&judge->history, path))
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

    /* Some logs give only a name, and `python -m pip` has no other. */
    if (!bytes_contains(path, "/"))
        return bytes_equal(path, process->exe) ||
               (process->known && process->known->roles & ROLE_INSTALLER);

    return process->first ||
           (!(zones & ZONE_SERVER) && !context_in_project(&judge->context, path) &&
            (site.is[PLACE_SYSTEM] || site.is[PLACE_RUNTIME] || zones & ZONE_DEPENDENCIES));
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

static const struct command_rule *find_rule(struct judge *judge, const struct process *process,
                                            const struct wire *argv, struct arena *arena)
{
    struct glob_matches *matches = &judge->context.matches;
    const struct glob_set *commands = &judge->context.policy->commands;

    matches->count = 0;
    glob_set_match(commands, path_name(process->program), matches);
    if (process->known)
        glob_set_match(commands, bytes_of(process->known->name), matches);

    for (size_t index = 0; index < matches->count; index++) {
        const struct command_rule *rule = matches->items[index];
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

static bool is_environment_maker(const struct process *process, const struct wire *argv)
{
    static const char *const makers[] = {"venv", "virtualenv", "ensurepip", NULL};
    const struct wire *first = wire_first(argv, WIRE_ARRAY);

    return process->roles & ROLE_INSTALLER && (bytes_among(path_name(process->program), makers) ||
                                               (first && wire_is(wire_after(argv, first), "venv")));
}

void process_identify(struct judge *judge, struct process *process, struct arena *arena)
{
    const unsigned by_name_alone = ROLE_LAUNCHER | ROLE_INTERPRETER;
    const struct program *interpreter = look_up(judge, process->exe);
    const struct wire *argv = wire_parse(&judge->scanner, process->argv);

    process->interpreter = interpreter;
    process->known = look_up(judge, process->program);
    process->installed = is_installed(judge, process);
    process->roles = process->known ? process->known->roles : 0;
    process->roles &= process->installed ? ~0U : by_name_alone;

    /* A toolchain's own parts build too. What it has built, and then runs, serves nobody. */
    if (!process->installed)
        process->serves = NULL;
    if (process->serves && !process->known)
        process->roles |= process->serves->roles & ROLE_BUILDER;

    process->is_shell = bytes_ends(process->program, ".sh") ||
                        (interpreter && strcmp(interpreter->name, "shell") == 0);
    if (process->is_shell)
        process->roles |= ROLE_LAUNCHER;

    process->takes_piped_script = process->is_shell && process->started_by_shell &&
                                  bytes_equal(process->program, process->exe) && interpreter &&
                                  has_only_input_options(argv, arena);
    process->makes_environment |= is_environment_maker(process, argv);
    process->rule = find_rule(judge, process, argv, arena);
}

/* Whether what it starts is its own affair, as git's helpers are, and not its caller's choice. */
static bool is_tool(const struct process *process)
{
    return process->installed && process->known && !process->rule &&
           (process->roles & ROLE_BUILDER ||
            !(process->roles & (ROLE_LAUNCHER | ROLE_INTERPRETER)));
}

void process_inherit(struct process *process, const struct process *starter, bool may_launch)
{
    bool replaces = starter->pid == process->pid;

    process->launched =
        may_launch && starter->launched && (replaces || (starter->roles & ROLE_LAUNCHER) != 0);
    process->asked = starter->asked && !starter->is_server;

    /* A wrapper such as env passes its input on to the program that it becomes. */
    process->started_by_shell =
        replaces ? starter->started_by_shell && !starter->is_shell : starter->is_shell;
    process->makes_environment = starter->makes_environment;
    process->serves = is_tool(starter) && !starter->is_server ? starter->known : starter->serves;
}

bool process_owns(const struct process *process, const struct place *place)
{
    if (!place || !place->owners)
        return false;

    bool is_shared_with_parts = place->kind != PLACE_CREDENTIALS && place->kind != PLACE_SECRETS &&
                                process->roles & ROLE_BUILDER && process->serves;

    /* Servers bring their own ripgrep. Settings hold no secrets, so its name is taken on trust. */
    bool is_believed =
        process->installed || (place->kind == PLACE_SETTINGS && !process->is_server &&
                               bytes_contains(process->program, "/node_modules/"));

    return (is_believed && strings_match(place->owners, process->name)) ||
           (is_shared_with_parts &&
            strings_match(place->owners, bytes_of(process->serves->name))) ||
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
    bool aimed = process->has_lost_argv;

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
