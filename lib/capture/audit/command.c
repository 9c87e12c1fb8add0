/* What a server's command needs of this machine, also when a launcher stands before the server. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/audit/workspace.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"

enum {
    REGISTER_LIMIT = 1 << 20,
};

/* Where conda and mamba keep environments by name, in the home. */
static const char *const usual_roots[] = {
    ".local/share/mamba", "micromamba", ".conda", "miniforge3", "miniconda3", "anaconda3",
};

static const char *const conda_options_with_values[] = {
    "-n", "--name", "-p", "--prefix", "-r", "--root-prefix", "-a", "--attach", NULL,
};

/* The value of the option, among the words before `end`. NULL if it is not there. */
static const char *value_of(const struct words *command, size_t end, const char *const *spellings)
{
    for (size_t index = 1; index < end; index++) {
        struct bytes value = bytes_of(command->items[index]);

        if (bytes_among(bytes_cut(&value, '='), spellings))
            return value.size ? value.data : index + 1 < end ? command->items[index + 1] : NULL;
    }
    return NULL;
}

/* conda run */

/* The place of the first word of the command that is run, or 0 if this is no `conda run`. */
static size_t conda_operand(const struct words *command)
{
    bool is_run = false;

    if (!bytes_among(path_name(bytes_of(command->items[0])), WORDS("conda", "mamba", "micromamba")))
        return 0;

    for (size_t index = 1; index < command->count; index++) {
        struct bytes word = bytes_of(command->items[index]);

        if (bytes_among(word, conda_options_with_values))
            index++;
        else if (!is_run && bytes_is(word, "run"))
            is_run = true;
        else if (!bytes_starts(word, "-"))
            return is_run ? index : 0;
    }
    return 0;
}

/* Adds the directory that the environment would have under `root`, which may be NULL. */
static void add_candidate(struct words *candidates, struct arena *arena, const char *root,
                          const char *name)
{
    if (root)
        words_add(candidates, strcmp(name, "base") == 0
                                  ? root
                                  : arena_printf(arena, "%s/envs/%s", root, name).data);
}

/* Both managers list in one file every environment that they have made. */
static void add_registered(struct words *candidates, struct workspace *workspace, const char *name)
{
    struct arena *arena = &workspace->plan->arena;
    struct buffer text = {0};
    const char *path = program_path(arena, workspace->exposure.home, ".conda/environments.txt");

    for (struct bytes rest = program_read(path, REGISTER_LIMIT, &text); rest.size;) {
        struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));

        if (bytes_is(path_name(line), name))
            words_add(candidates, arena_copy(arena, line).data);
    }
    buffer_free(&text);
}

static void add_named(struct words *candidates, struct workspace *workspace, size_t operand,
                      const char *name)
{
    struct arena *arena = &workspace->plan->arena;
    const char *manager = program_find(arena, workspace->project.path, workspace->command.items[0]);
    const char *roots[] = {
        value_of(&workspace->command, operand, WORDS("-r", "--root-prefix")),
        tree_get_text(workspace->plan->variables, "MAMBA_ROOT_PREFIX").data,
        getenv("MAMBA_ROOT_PREFIX"),
        manager ? program_path(arena, manager, "../..") : NULL,
    };

    for (size_t index = 0; index < COUNT_OF(roots); index++)
        add_candidate(candidates, arena, roots[index], name);
    for (size_t index = 0; index < COUNT_OF(usual_roots); index++)
        add_candidate(candidates, arena,
                      program_path(arena, workspace->exposure.home, usual_roots[index]), name);
    add_registered(candidates, workspace, name);
}

static const char *find_environment(struct workspace *workspace, size_t operand)
{
    struct arena *arena = &workspace->plan->arena;
    const char *prefix = value_of(&workspace->command, operand, WORDS("-p", "--prefix"));
    const char *name = value_of(&workspace->command, operand, WORDS("-n", "--name"));
    const char *active = getenv("CONDA_PREFIX");
    struct words candidates = {0};
    const char *found = NULL;

    if (prefix || (!name && active))
        words_add(&candidates, prefix ? prefix : active);
    else
        add_named(&candidates, workspace, operand, name ? name : "base");

    for (size_t index = 0; index < candidates.count && !found; index++) {
        const char *path = program_path(arena, workspace->plan->origin, candidates.items[index]);

        if (layout_has(arena, path, "conda-meta"))
            found = program_real_path(arena, path);
    }
    free(candidates.items);
    return found;
}

/* The manager would want its own settings, locks and a shell, and none of that is the server's. */
static bool enter_conda_environment(struct workspace *workspace, size_t operand,
                                    struct error *error)
{
    struct arena *arena = &workspace->plan->arena;
    const char *prefix = find_environment(workspace, operand);
    struct words rest = {0};

    if (!prefix)
        return error_set(error,
                         "cannot find the environment of `%s run`; name its directory with -p",
                         workspace->command.items[0]);

    const char *bin = program_path(arena, prefix, "bin");
    const char *own = program_path(arena, bin, workspace->command.items[operand]);

    words_add(&workspace->exposure.search, bin);
    EACH_STRING (runtime, layout_matches(arena, bin, "{python,node}"))
        exposure_add_program(&workspace->exposure, runtime);

    words_add(&rest, program_is_executable(own) ? own : workspace->command.items[operand]);
    words_add_from(&rest, &workspace->command, operand + 1);
    free(workspace->command.items);
    workspace->command = rest;

    tree_set_text(workspace->variables, "CONDA_PREFIX", bytes_of(prefix));
    return true;
}

/* uv run */

/* Returns the directory in which uv starts the server. */
static const char *expose_uv_project(struct workspace *workspace)
{
    struct arena *arena = &workspace->plan->arena;
    const struct words *command = &workspace->command;
    const char *moved = value_of(command, command->count, WORDS("--directory"));
    const char *named = value_of(command, command->count, WORDS("--project"));
    const char *directory = program_path(arena, workspace->project.path, moved ? moved : ".");
    const char *project = program_path(arena, directory, named ? named : ".");

    exposure_add_folder(&workspace->exposure, project);
    exposure_add_program(&workspace->exposure, "python3");

    /* To bring the environment up to date is the set-up's job, and a run has no network for it. */
    if (workspace->options->setup || layout_has(arena, project, ".venv/pyvenv.cfg"))
        tree_set_text(workspace->variables, "UV_NO_SYNC", BYTES("1"));
    if (!workspace->options->network)
        tree_set_text(workspace->variables, "UV_OFFLINE", BYTES("1"));
    return directory;
}

static void expose_python_module(struct workspace *workspace, const char *python)
{
    struct bytes module =
        bytes_of(value_of(&workspace->command, workspace->command.count, WORDS("-m")));

    exposure_add_module(
        &workspace->exposure, python,
        module.size ? arena_copy(&workspace->plan->arena, bytes_cut(&module, '.')).data : NULL);
}

bool workspace_expose_command(struct workspace *workspace, struct error *error)
{
    struct words *command = &workspace->command;
    size_t operand = conda_operand(command);

    if (operand && !enter_conda_environment(workspace, operand, error))
        return false;

    const char *name = command->items[0];
    const char *program = exposure_add_program(&workspace->exposure, name);
    const char *directory = workspace->project.path;

    if (bytes_is(path_name(bytes_of(name)), "uv") && words_have(command, "run"))
        directory = expose_uv_project(workspace);

    for (size_t index = 1; index < command->count; index++)
        exposure_add_argument(&workspace->exposure, program_path(&workspace->plan->arena, directory,
                                                                 command->items[index]));

    if (program && bytes_starts(path_name(bytes_of(name)), "python"))
        expose_python_module(workspace, program);

    command->items[0] = program ? program : name;
    return program || workspace->options->setup || error_set(error, "%s: no such program", name);
}
