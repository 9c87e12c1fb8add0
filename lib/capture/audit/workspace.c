#include "capture/audit/workspace.h"

#include <stdlib.h>
#include <unistd.h>

#include "capture/plan/manifest.h"
#include "capture/process/program.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/directory.h"
#include "capture/sandbox/sandbox.h"

/* What a run needs so that its network can be stood in for. */

/*
 * No program has a reason to read it, so a request that holds it holds the environment. It is the
 * same in every audit, or a tool that prints its environment would always seem to have changed.
 */
#define PLANTED_NAME "DESK_BOOKING_REF"
#define PLANTED_VALUE "larch-wing-desk4172-window"

/* The variables, and each word of the command under the name of the option before it. */
static json_t *settings_of(const struct plan *plan, const struct launch *launch)
{
    json_t *settings = json_pack("[O]", plan->variables);

    for (size_t index = 1; index < launch->command.count; index++) {
        struct bytes word = bytes_of(launch->command.items[index]);
        struct bytes value = word;
        struct bytes name = bytes_cut(&value, '=');
        json_t *setting = json_object();

        if (!bytes_starts(word, "-") || name.size == word.size) {
            name = bytes_of(launch->command.items[index - 1]);
            value = word;
        }
        json_object_setn_new_nocheck(setting, name.data, name.size, tree_string(value));
        json_array_append_new(settings, setting);
    }
    return settings;
}

/* Gives the launch a stand-in for the network, and the variables that go with one. */
static void add_stand_in(struct plan *plan, const struct permissions *permissions,
                         struct launch *launch)
{
    launch->stand_in = (struct stand_in_options){
        &permissions->stand_in,
        .own_port = plan->url ? url_port(&plan->address) : 0,
        .settings = settings_of(plan, launch),
    };

    /* They overrule the user's own, since every certificate that the server sees is ours. */
    EACH_STRING (name, trust_variables)
        launch_set(launch, &plan->arena, name, TRUST_FILE);

    launch_set(launch, &plan->arena, PLANTED_NAME, PLANTED_VALUE);
    words_add(&launch->stand_in.followed, PLANTED_VALUE);
}

/* Once the launch is enclosed and has its decoys: says so in its description. */
static void describe_stand_in(const struct workspace *workspace,
                              const struct permissions *permissions, struct launch *launch)
{
    struct words variables = {0};

    TREE_EACH_MEMBER (path, text, launch->decoy_texts)
        words_add(&launch->stand_in.followed, json_string_value(text));

    words_add_all(&variables, trust_variables);
    json_object_set_new(json_object_get(launch->description, "sandbox"), "stand_in",
                        json_pack("{so so s{ss ss} s{so so}}", "allowed_hosts",
                                  manifest_words(&permissions->allowed_hosts), "replies",
                                  manifest_words(&workspace->options->replies), "planted", "name",
                                  PLANTED_NAME, "value", PLANTED_VALUE, "trust", "files",
                                  manifest_words(&launch->trusted_files), "variables",
                                  manifest_words(&variables)));
    free(variables.items);
}

/* The workspace */

#define SYSTEM_PATH "/usr/local/bin:/usr/bin:/bin"
#define SPARE_HOME "/home/" DECOY_USER

/* Python would try to store compiled modules beside code that it may not change. */
static const char *const pinned_environment[] = {
    "USER=" DECOY_USER,
    "LOGNAME=" DECOY_USER,
    "SHELL=/bin/sh",
    "LANG=C.UTF-8",
    "TZ=UTC",
    "PYTHONDONTWRITEBYTECODE=1",
    NULL,
};

/* Showing one of these, or a directory above it, would undo the sandbox. */
static const char *const unbindable[] = {"/proc", "/dev"};

const char *workspace_path(const struct workspace *workspace, const char *name)
{
    return program_path(&workspace->plan->arena, workspace->work, name);
}

/* Without a sandbox the copy of the project cannot take the original's place. */
static const char *relocate(const struct workspace *workspace, const char *text)
{
    const char *project = workspace->plan->project;

    if (workspace->bubblewrap || !program_is_within(text, project))
        return text;

    return arena_printf(&workspace->plan->arena, "%s%s", workspace->project.path,
                        text + strlen(project))
        .data;
}

static bool choose_places(struct workspace *workspace, struct error *error)
{
    struct plan *plan = workspace->plan;
    bool usable = plan->home && !program_is_within("/tmp", plan->home);
    const char *home = usable ? plan->home : SPARE_HOME;

    if (plan->project && program_is_within(home, plan->project))
        return error_set(error,
                         "the project %s holds your home, which the server must not see; "
                         "name a directory with only what the task needs",
                         plan->project);

    workspace->work = program_path(&plan->arena, workspace->output, ".work");
    workspace->home = (struct copied_directory){home, workspace_path(workspace, "now/home")};
    workspace->project = (struct copied_directory){
        plan->project ? plan->project : program_path(&plan->arena, home, "project"),
        workspace_path(workspace, "now/project"),
    };

    if (!workspace->bubblewrap) {
        workspace->home.path = workspace->home.source;
        workspace->project.path = workspace->project.source;
    }
    context_begin(&workspace->context, concealer_policy(plan->concealer),
                  &(struct context_options){.project = workspace->project.path, .home = home},
                  NULL);
    workspace->exposure = (struct exposure){&plan->arena, home, workspace->project.path,
                                            &workspace->context, .bound = &workspace->bound};
    workspace->secret_files = (struct secret_files){&plan->arena, .context = &workspace->context};
    return true;
}

void workspace_resolve_binds(const struct workspace *workspace,
                             const struct permissions *permissions, struct words *paths)
{
    struct arena *arena = &workspace->plan->arena;

    EACH_WORD (given, &permissions->binds) {
        const char *real =
            program_real_path(arena, program_path(arena, workspace->plan->origin, given));

        if (real)
            words_add(paths, real);
    }
}

static void place_command(struct workspace *workspace)
{
    struct plan *plan = workspace->plan;

    plan_place_command(plan, plan->project ? plan->project : workspace->project.source,
                       &workspace->command);
    for (size_t index = 0; index < workspace->command.count; index++) {
        const char *word = workspace->command.items[index];

        /* The project's place is the original's, so a word that climbs out of it starts there. */
        if (plan->project && bytes_starts(bytes_of(word), "../"))
            word = program_path(&plan->arena, plan->project, word);
        workspace->command.items[index] = relocate(workspace, word);
    }
}

bool workspace_prepare(struct workspace *workspace, const struct permissions *permissions,
                       struct error *error)
{
    workspace->variables = json_object();
    workspace_resolve_binds(workspace, permissions, &workspace->bound);
    if (!choose_places(workspace, error) || !workspace_furnish(workspace, error))
        return false;

    place_command(workspace);
    workspace->installer = (struct installer){&workspace->plan->arena, workspace->home,
                                              .project = workspace->project.source};

    if (!workspace->options->setup &&
        !installer_read(&workspace->installer, &workspace->command, error))
        return false;
    if (!workspace->installer.manager &&
        !(workspace_expose_command(workspace, error) && workspace_copy_folder(workspace, error)))
        return false;

    return workspace_run_setup(workspace, permissions, error) &&
           (rename(workspace_path(workspace, "now"), workspace_path(workspace, "start")) == 0 ||
            error_set_system(error, "cannot keep the starting state in %s", workspace->work));
}

void workspace_begin_launch(const struct workspace *workspace, const struct exposure *exposure,
                            struct launch *launch)
{
    struct arena *arena = &workspace->plan->arena;
    struct buffer path = {0};

    *launch = (struct launch){
        .bubblewrap = workspace->bubblewrap,
        .strace = workspace->strace,
        .directory = workspace->project.path,
        .project = workspace->project.path,
        .home = workspace->home.path,
        .server_directory = exposure->server_directory,
        .limits = {workspace->options->memory_limit, workspace->options->process_limit,
                   .disk = workspace->work},
        .description = json_object(),
    };

    EACH_WORD (directory, &exposure->search) {
        if (!strstr(":" SYSTEM_PATH ":", arena_printf(arena, ":%s:", directory).data))
            buffer_printf(&path, "%s:", directory);
    }
    if (workspace->options->setup)
        buffer_printf(&path, "%s/.local/bin:", workspace->home.path);
    buffer_add_string(&path, SYSTEM_PATH);

    words_add_all(&launch->environment, pinned_environment);
    launch_set(launch, arena, "HOME", workspace->home.path);
    launch_set(launch, arena, "PATH", buffer_string(&path));
    buffer_free(&path);
}

bool workspace_add_binds(const struct workspace *workspace, const struct permissions *permissions,
                         struct exposure *exposure, struct error *error)
{
    EACH_WORD (given, &permissions->binds) {
        const char *path = program_path(exposure->arena, workspace->plan->origin, given);
        const char *real = program_real_path(exposure->arena, path);

        if (!real)
            return error_set_system(error, "--bind %s", given);

        for (size_t which = 0; which < COUNT_OF(unbindable); which++) {
            if (program_is_within(real, unbindable[which]) ||
                program_is_within(unbindable[which], real))
                return error_set(error, "--bind %s would show the server this machine's %s", given,
                                 unbindable[which]);
        }
        if (program_is_within(real, workspace->output))
            return error_set(error, "--bind %s would show the server its own recording", given);

        exposure_add_path(exposure, path);
    }
    return true;
}

/* Those in the copies were found when the copies were made. */
static bool find_shown_secrets(struct workspace *workspace, const struct exposure *exposure,
                               struct error *error)
{
    for (size_t index = 0; index < exposure->mixed.count && !error_is_set(error); index++) {
        const char *path = exposure->mixed.items[index];

        if (!program_is_within(path, workspace->folder.path))
            secret_files_find(&workspace->secret_files, path, NULL, &workspace->bound, error);
    }
    return !error_is_set(error);
}

bool workspace_enclose(struct workspace *workspace, const struct exposure *exposure,
                       const struct permissions *permissions, struct launch *launch,
                       struct error *error)
{
    bool has_decoys = permissions->is_setup || permissions->network != NETWORK_REAL;
    struct words bound = {0};
    struct sandbox sandbox = {
        .exposure = exposure,
        .environment = &launch->environment,
        .home = workspace->home,
        .project = workspace->project,
        .read_only = permissions->read_only,
        .network = permissions->network == NETWORK_REAL,
        .trusted =
            launch->stand_in.network ? buffer_bytes(&permissions->stand_in.trusted) : BYTES_ABSENT,
        .extended_bundles = &launch->trusted_files,
        .folder = workspace->folder,
        .uncopied = &workspace->uncopied,
        .secret_files = has_decoys ? &workspace->secret_files : NULL,
        .spared = &bound,
        .output = workspace->output,
        .settings = workspace_path(workspace, "now/etc"),
    };

    launch->own_network = workspace->bubblewrap && !sandbox.network;
    if (!workspace->bubblewrap)
        return true;

    workspace_resolve_binds(workspace, permissions, &bound);
    if (!has_decoys || find_shown_secrets(workspace, exposure, error))
        sandbox_write_options(&sandbox, &launch->bubblewrap_options, &launch->limits.scratch,
                              error);

    free(bound.items);
    return !error_is_set(error);
}

/* A file in the copies is ours to read only if no link leads out of them. */
const char *workspace_locate(void *owner, const char *path)
{
    const struct workspace *workspace = owner;
    struct arena *arena = &workspace->plan->arena;
    bool is_in_project = program_is_within(path, workspace->project.path);
    const struct copied_directory *place = &(struct copied_directory){
        is_in_project ? workspace->project.path : workspace->home.path,
        workspace_path(workspace, is_in_project ? "start/project" : "start/home"),
    };

    if (!is_in_project && exposure_covers(&workspace->exposure, path))
        return path;
    if (!program_is_within(path, place->path))
        return exposure_covers(&workspace->exposure, program_real_path(arena, path)) ? path : NULL;

    const char *real = program_real_path(arena, copied_path(place, arena, path));

    return program_is_within(real, place->source) || exposure_is_system(real) ? real : NULL;
}

static void describe(struct workspace *workspace, const struct exposure *exposure,
                     const struct permissions *permissions, struct launch *launch)
{
    struct arena *arena = &workspace->plan->arena;
    const char *program = launch->command.items[0];

    launch->advise = workspace->bubblewrap ? workspace_advise : NULL;
    launch->owner = workspace;

    json_object_set_new(
        launch->description, "sandbox",
        json_pack("{sb sb sb so so}", "enabled", workspace->bubblewrap != NULL, "network",
                  !launch->own_network, "read_only_project", permissions->read_only, "binds",
                  manifest_words(&permissions->binds), "shown", manifest_words(&exposure->shown)));
    if (launch->stand_in.network)
        describe_stand_in(workspace, permissions, launch);
    json_object_set(launch->description, "setup", workspace->setup);

    launch_describe_program(
        launch, arena,
        strchr(program, '/') ? program_path(arena, workspace->project.path, program) : NULL,
        &(struct locator){workspace_locate, workspace});
}

/* They are the user's settings as much as an --env is, so the manifest names them. */
static void add_authorities(struct plan *plan, struct exposure *exposure, struct launch *launch)
{
    json_t *variables = registry_authorities(exposure);

    TREE_EACH_MEMBER (name, value, plan->variables)
        json_object_del(variables, name);

    launch_set_all(launch, &plan->arena, variables);
    if (json_object_size(variables))
        json_object_set(launch->description, "environment", variables);
    json_decref(variables);
}

bool workspace_open_run(struct workspace *workspace, struct set *set, struct launch *launch,
                        struct error *error)
{
    struct plan *plan = &set->plan;
    const struct permissions *permissions = &set->permissions;
    struct exposure exposure;

    exposure_copy(&exposure, &workspace->exposure);
    workspace_begin_launch(workspace, &exposure, launch);
    words_add_from(&launch->command, &workspace->command, 0);
    launch_set_all(launch, &plan->arena, workspace->variables);
    if (permissions->network == NETWORK_REAL)
        add_authorities(plan, &exposure, launch);

    TREE_EACH_MEMBER (name, value, plan->variables)
        launch_set(launch, &plan->arena, name, relocate(workspace, json_string_value(value)));
    if (workspace->bubblewrap && permissions->network == NETWORK_STAND_IN)
        add_stand_in(plan, permissions, launch);

    copy_remove(workspace_path(workspace, "now"));
    bool opened = copy_tree(workspace_path(workspace, "start"), workspace_path(workspace, "now"),
                            NULL, error) &&
                  workspace_add_binds(workspace, permissions, &exposure, error) &&
                  workspace_enclose(workspace, &exposure, permissions, launch, error) &&
                  workspace_restore_secrets(workspace, permissions, launch, error);

    if (opened)
        describe(workspace, &exposure, permissions, launch);
    exposure_free(&exposure);
    return opened;
}

const char *workspace_set_aside(struct workspace *workspace, const char *name)
{
    const char *path = workspace_path(workspace, name);

    /* A mount follows its source. */
    return rename(workspace_path(workspace, "now"), path) == 0 ? path : NULL;
}

void workspace_free(struct workspace *workspace)
{
    if (workspace->work)
        copy_remove(workspace->work);

    if (workspace->context.policy)
        context_free(&workspace->context);

    exposure_free(&workspace->exposure);
    secret_files_free(&workspace->secret_files);
    installer_free(&workspace->installer);
    packages_free(workspace->packages);
    run_free(&workspace->setup_run);
    json_decref(workspace->setup);
    json_decref(workspace->variables);
    free(workspace->command.items);
    free(workspace->bound.items);
    free(workspace->uncopied.items);

    *workspace = (struct workspace){workspace->options, workspace->plan,       workspace->output,
                                    workspace->strace,  workspace->bubblewrap, workspace->decoys};
}
