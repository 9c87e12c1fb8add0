/* Why a server may fail in the sandbox and nowhere else, and which option mends that. */
#include <stdlib.h>

#include "capture/audit/workspace.h"
#include "capture/process/program.h"
#include "redact/looks.h"
#include "redact/names.h"

enum {
    ADVICE_LIMIT = 4,
    WORD_LIMIT = 2000,
};

static const char *const missing_module_signs[] = {
    "No module named",  "Cannot find module",    "Cannot find package",
    "Module not found", "cannot load such file", NULL,
};

static const char *const read_only_signs[] = {"Read-only file system", "EROFS", NULL};
static const char *const missing_file_signs[] = {
    "No such file", "ENOENT", "not exist", "not found", "not accessible", "Cannot find", NULL};
static const char *const offline_uv_signs[] = {"network was disabled", "connectivity is disabled",
                                               NULL};

static const char *const taken_port_signs[] = {"EADDRINUSE", "address already in use", NULL};
static const char *const unset_signs[] = {"not set",  "required", "missing",    "environment",
                                          "KeyError", "must be",  "please set", NULL};

struct adviser {
    struct workspace *workspace;
    const struct launch *launch;
    struct arena *arena;
    json_t *advice;
};

static bool has_sign(const char *text, const char *const *signs)
{
    while (*signs && !strcasestr(text, *signs))
        signs++;
    return *signs != NULL;
}

static bool is_unseen(struct workspace *workspace, const struct exposure *exposure,
                      const char *path)
{
    const char *real = *path == '/' ? program_real_path(exposure->arena, path) : NULL;

    return real && !exposure_covers(exposure, real) && !program_is_within("/tmp", real) &&
           !program_is_within(real, "/dev") && !program_is_within(real, "/proc") &&
           !program_is_within(real, workspace->output);
}

static void warn_if_unseen(struct workspace *workspace, const struct exposure *exposure,
                           const char *path)
{
    if (is_unseen(workspace, exposure, path))
        plan_tell(workspace->plan,
                  "the server will not see %s; if it should, use --project or --bind", path);
}

void workspace_warn_of_unseen_paths(struct workspace *workspace,
                                    const struct permissions *permissions)
{
    struct exposure exposure;

    exposure_copy(&exposure, &workspace->exposure);
    workspace_add_binds(workspace, permissions, &exposure, &(struct error){0});

    for (size_t index = 1; index < workspace->command.count; index++) {
        const char *word = workspace->command.items[index];

        warn_if_unseen(workspace, &exposure,
                       *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word);
    }
    TREE_EACH_MEMBER (name, value, workspace->plan->variables) {
        if (!json_object_get(workspace->plan->secrets, name) && strcmp(name, "HOME") != 0)
            warn_if_unseen(workspace, &exposure, json_string_value(value));
    }
    exposure_free(&exposure);
}

static void advise(struct adviser *adviser, struct bytes sentence)
{
    json_t *text = tree_string(sentence);

    if (json_array_size(adviser->advice) < ADVICE_LIMIT && !tree_has_element(adviser->advice, text))
        json_array_append(adviser->advice, text);
    json_decref(text);
}

/* What this very run was shown, its binds included. */
static bool was_shown(const struct adviser *adviser, const char *path)
{
    const json_t *sandbox = json_object_get(adviser->launch->description, "sandbox");

    TREE_EACH (shown, json_object_get(sandbox, "shown")) {
        if (program_is_within(path, json_string_value(shown)))
            return true;
    }
    return false;
}

/* A server could name the user's keys in its failure, to have them recommended. */
static bool may_be_recommended(const struct adviser *adviser, const char *path)
{
    struct workspace *workspace = adviser->workspace;

    return !context_holds_secrets(&workspace->context, bytes_of(path)) &&
           !program_is_within(workspace->exposure.home, path) && !program_is_within(path, "/etc") &&
           !bytes_starts(bytes_of(path),
                         arena_printf(adviser->arena, "%s/.", workspace->exposure.home).data);
}

static void advise_on_path(struct adviser *adviser, const char *line, const char *path)
{
    struct workspace *workspace = adviser->workspace;
    struct arena *arena = adviser->arena;

    if (has_sign(line, read_only_signs) && program_is_within(path, workspace->project.path))
        advise(adviser, BYTES("The project was read-only. If the server should write there, leave "
                              "out --read-only."));
    else if (has_sign(line, read_only_signs) && !exposure_is_system(path))
        advise(adviser,
               arena_printf(arena,
                            "%s is read-only in the sandbox. --project %s gives the server "
                            "a copy of that directory to write in.",
                            path, program_parent(arena, path)));
    else if (has_sign(line, missing_file_signs) &&
             is_unseen(workspace, &workspace->exposure, path) && !was_shown(adviser, path) &&
             may_be_recommended(adviser, path))
        advise(adviser, arena_printf(arena,
                                     "The sandbox does not show %s. If the server should read it, "
                                     "add --bind %s.",
                                     path, path));
}

static void advise_on_variable(struct adviser *adviser, const char *name)
{
    if (launch_get(adviser->launch, bytes_of(name)))
        return;

    if (names_secrecy(bytes_of(name), &(struct words){0}).kind)
        advise(adviser,
               arena_printf(adviser->arena,
                            "%s was not set. Set it to a made-up value, and add --secret %s.", name,
                            name));
    else if (getenv(name))
        advise(adviser, arena_printf(adviser->arena,
                                     "The sandbox does not pass on your %s. If the server should "
                                     "have it, add --env %s.",
                                     name, name));
}

static void advise_on_line(struct adviser *adviser, const char *line)
{
    struct bytes rest = bytes_of(line);

    for (size_t count = 0; rest.size && count < WORD_LIMIT; count++) {
        struct bytes word = looks_take_word(rest, "_-./@+~");

        rest = bytes_from(rest, word.size ? word.size : 1);
        while (bytes_ends(word, "."))
            word.size--;

        const char *text = arena_copy(adviser->arena, word).data;

        if (word.size > 1 && *text == '/')
            advise_on_path(adviser, line, program_path(adviser->arena, "/", text));
        else if (looks_like_variable_name(word) && has_sign(line, unset_signs))
            advise_on_variable(adviser, text);
    }
}

void workspace_advise(void *workspace, const struct launch *launch, const char *failure,
                      json_t *advice)
{
    struct arena arena = {0};
    struct adviser adviser = {workspace, launch, &arena, advice};
    const char *lone = adviser.workspace->exposure.scratch_folder;

    if (has_sign(failure, offline_uv_signs))
        advise(&adviser, BYTES("A run has no network for uv. Install first, with --setup 'uv sync' "
                               "and the same --directory or --script."));

    if (has_sign(failure, taken_port_signs) && launch->stand_in.network)
        advise(&adviser, BYTES("The stand-in for the network may have held that port. If the "
                               "server should listen there, add --no-net."));

    if (has_sign(failure, missing_module_signs) && lone && !was_shown(&adviser, lone))
        advise(&adviser, arena_printf(&arena,
                                      "Of %s the sandbox shows only the script and what it plainly "
                                      "imports. If all of it is the server's, add --bind %s.",
                                      lone, lone));
    else if (has_sign(failure, missing_module_signs))
        advise(&adviser, BYTES("If the missing module is on this machine, show its directory with "
                               "--bind. If not, install it with --setup."));

    for (struct bytes rest = bytes_of(failure); rest.size;)
        advise_on_line(&adviser, arena_copy(&arena, bytes_cut(&rest, '\n')).data);
    arena_free(&arena);
}
