#include "capture/audit/site.h"

#include <stdlib.h>
#include <unistd.h>

#include "capture/audit/registry.h"
#include "capture/plan/manifest.h"
#include "capture/process/program.h"
#include "capture/sandbox/copy.h"
#include "capture/sandbox/decoys.h"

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

const char *site_work_path(const struct site *site, const char *name)
{
    return program_path(&site->plan->arena, site->work, name);
}

/* Without a sandbox the copy of the project cannot take the original's place. */
static const char *relocate(const struct site *site, const char *text)
{
    const char *project = site->plan->project;

    if (site->bubblewrap || !program_is_within(text, project))
        return text;

    return arena_printf(&site->plan->arena, "%s%s", site->project.path, text + strlen(project))
        .data;
}

static bool choose_places(struct site *site, struct error *error)
{
    struct plan *plan = site->plan;
    bool usable = plan->home && !program_is_within("/tmp", plan->home);
    const char *home = usable ? plan->home : SPARE_HOME;

    if (plan->project && program_is_within(home, plan->project))
        return error_set(error,
                         "the project %s holds your home, which the server must not see; "
                         "name a directory with only what the task needs",
                         plan->project);

    site->work = program_path(&plan->arena, site->output, ".work");
    site->home = (struct stand_in){home, site_work_path(site, "now/home")};
    site->project = (struct stand_in){
        plan->project ? plan->project : program_path(&plan->arena, home, "project"),
        site_work_path(site, "now/project"),
    };

    if (!site->bubblewrap) {
        site->home.path = site->home.source;
        site->project.path = site->project.source;
    }
    context_begin(&site->context, site->policy,
                  &(struct context_options){.project = site->project.path, .home = home}, NULL);
    site->exposure = (struct exposure){&plan->arena, home, site->project.path, &site->context,
                                       .bound = &site->bound};
    site->secret_files = (struct secret_files){&plan->arena, .context = &site->context};
    return true;
}

/* Adds the real path of each that has one. */
static void resolve_binds(const struct site *site, const struct permissions *permissions,
                          struct words *paths)
{
    struct arena *arena = &site->plan->arena;

    for (size_t index = 0; index < permissions->binds.count; index++) {
        const char *real = program_real_path(
            arena, program_path(arena, site->plan->origin, permissions->binds.items[index]));

        if (real)
            words_add(paths, real);
    }
}

bool site_is_bound(const struct site *site, const struct permissions *permissions, const char *path)
{
    struct words bound = {0};

    resolve_binds(site, permissions, &bound);

    bool is_bound = words_have(&bound, path);

    free(bound.items);
    return is_bound;
}

static void place_command(struct site *site)
{
    struct plan *plan = site->plan;

    plan_place_command(plan, plan->project ? plan->project : site->project.source, &site->command);
    for (size_t index = 0; index < site->command.count; index++) {
        const char *word = site->command.items[index];

        /* The project's place is the original's, so a word that climbs out of it starts there. */
        if (plan->project && bytes_starts(bytes_of(word), "../"))
            word = program_path(&plan->arena, plan->project, word);
        site->command.items[index] = relocate(site, word);
    }
}

bool site_prepare(struct site *site, const struct permissions *permissions, struct error *error)
{
    site->variables = json_object();
    resolve_binds(site, permissions, &site->bound);
    if (!choose_places(site, error) || !site_furnish(site, error))
        return false;

    place_command(site);
    site->installer =
        (struct installer){&site->plan->arena, site->home, .project = site->project.source};

    if (!site->options->setup && !installer_read(&site->installer, &site->command, error))
        return false;
    if (!site->installer.manager &&
        !(site_expose_command(site, error) && site_copy_folder(site, error)))
        return false;

    return site_run_setup(site, permissions, error) &&
           (rename(site_work_path(site, "now"), site_work_path(site, "start")) == 0 ||
            error_set_system(error, "cannot keep the starting state in %s", site->work));
}

void site_begin_venue(const struct site *site, const struct exposure *exposure, struct venue *venue)
{
    struct arena *arena = &site->plan->arena;
    struct buffer path = {0};

    *venue = (struct venue){
        .bubblewrap = site->bubblewrap,
        .strace = site->strace,
        .directory = site->project.path,
        .project = site->project.path,
        .home = site->home.path,
        .server_directory = exposure->server_directory,
        .limits = {site->options->memory_limit, site->options->process_limit, .disk = site->work},
        .description = json_object(),
    };

    for (size_t index = 0; index < exposure->search.count; index++) {
        if (!strstr(":" SYSTEM_PATH ":",
                    arena_printf(arena, ":%s:", exposure->search.items[index]).data))
            buffer_printf(&path, "%s:", exposure->search.items[index]);
    }
    if (site->options->setup)
        buffer_printf(&path, "%s/.local/bin:", site->home.path);
    buffer_add_string(&path, SYSTEM_PATH);

    words_add_all(&venue->environment, pinned_environment);
    venue_set(venue, arena, "HOME", site->home.path);
    venue_set(venue, arena, "PATH", buffer_string(&path));
    buffer_free(&path);
}

bool site_add_binds(const struct site *site, const struct permissions *permissions,
                    struct exposure *exposure, struct error *error)
{
    for (size_t index = 0; index < permissions->binds.count; index++) {
        const char *given = permissions->binds.items[index];
        const char *path = program_path(exposure->arena, site->plan->origin, given);
        const char *real = program_real_path(exposure->arena, path);

        if (!real)
            return error_set_system(error, "--bind %s", given);

        for (size_t which = 0; which < COUNT_OF(unbindable); which++) {
            if (program_is_within(real, unbindable[which]) ||
                program_is_within(unbindable[which], real))
                return error_set(error, "--bind %s would show the server this machine's %s", given,
                                 unbindable[which]);
        }
        if (program_is_within(real, site->output))
            return error_set(error, "--bind %s would show the server its own recording", given);

        exposure_add_path(exposure, path);
    }
    return true;
}

/* Those in the copies were found when the copies were made. */
static bool find_shown_secrets(struct site *site, const struct exposure *exposure,
                               struct error *error)
{
    for (size_t index = 0; index < exposure->mixed.count && !error_is_set(error); index++) {
        const char *path = exposure->mixed.items[index];

        if (!program_is_within(path, site->folder.path))
            secret_files_find(&site->secret_files, path, NULL, &site->bound, error);
    }
    return !error_is_set(error);
}

bool site_enclose(struct site *site, const struct exposure *exposure,
                  const struct permissions *permissions, struct venue *venue, struct error *error)
{
    bool has_decoys = permissions->is_setup || !permissions->network;
    struct words bound = {0};
    struct sandbox sandbox = {
        .exposure = exposure,
        .environment = &venue->environment,
        .home = site->home,
        .project = site->project,
        .read_only = permissions->read_only,
        .network = permissions->network,
        .folder = site->folder,
        .uncopied = &site->uncopied,
        .secret_files = has_decoys ? &site->secret_files : NULL,
        .spared = &bound,
        .output = site->output,
        .settings = site_work_path(site, "etc"),
    };

    venue->own_network = site->bubblewrap && !permissions->network;
    if (!site->bubblewrap)
        return true;

    resolve_binds(site, permissions, &bound);
    if (!has_decoys || find_shown_secrets(site, exposure, error))
        sandbox_write_options(&sandbox, &venue->bubblewrap_options, &venue->limits.scratch, error);

    free(bound.items);
    return !error_is_set(error);
}

/* A file in the copies is ours to read only if no link leads out of them. */
static const char *locate(void *owner, const char *path)
{
    const struct site *site = owner;
    struct arena *arena = &site->plan->arena;
    const struct stand_in *place =
        program_is_within(path, site->project.path) ? &site->project : &site->home;

    if (place == &site->home && exposure_covers(&site->exposure, path))
        return path;
    if (!program_is_within(path, place->path))
        return exposure_covers(&site->exposure, program_real_path(arena, path)) ? path : NULL;

    const char *real = program_real_path(arena, stand_in_locate(place, arena, path));

    return program_is_within(real, place->source) || exposure_is_system(real) ? real : NULL;
}

static void describe(struct site *site, const struct exposure *exposure,
                     const struct permissions *permissions, struct venue *venue)
{
    struct arena *arena = &site->plan->arena;
    const char *program = venue->command.items[0];

    venue->decoy_texts = site_decoy_texts(site, permissions);
    venue->advise = site->bubblewrap ? site_advise : NULL;
    venue->owner = site;

    json_object_set_new(
        venue->description, "sandbox",
        json_pack("{sb sb sb so so}", "enabled", site->bubblewrap != NULL, "network",
                  !venue->own_network, "read_only_project", permissions->read_only, "binds",
                  manifest_words(&permissions->binds), "shown", manifest_words(&exposure->shown)));
    json_object_set(venue->description, "setup", site->setup);

    manifest_describe_program(
        venue, arena,
        strchr(program, '/') ? program_path(arena, site->project.path, program) : NULL,
        &(struct locator){locate, site});
}

/* They are the user's settings as much as an --env is, so the manifest names them. */
static void add_authorities(struct plan *plan, struct exposure *exposure, struct venue *venue)
{
    json_t *variables = registry_authorities(exposure);
    const char *name;
    json_t *value;

    json_object_foreach (plan->variables, name, value)
        json_object_del(variables, name);

    venue_set_all(venue, &plan->arena, variables);
    if (json_object_size(variables))
        json_object_set(venue->description, "environment", variables);
    json_decref(variables);
}

bool site_open_run(struct site *site, struct plan *plan, const struct permissions *permissions,
                   struct venue *venue, struct error *error)
{
    struct exposure exposure;
    const char *name;
    json_t *value;

    exposure_copy(&exposure, &site->exposure);
    site_begin_venue(site, &exposure, venue);
    words_add_from(&venue->command, &site->command, 0);
    venue_set_all(venue, &plan->arena, site->variables);
    if (permissions->network)
        add_authorities(plan, &exposure, venue);

    json_object_foreach (plan->variables, name, value)
        venue_set(venue, &plan->arena, name, relocate(site, json_string_value(value)));

    copy_remove(site_work_path(site, "now"));
    bool opened =
        copy_tree(site_work_path(site, "start"), site_work_path(site, "now"), NULL, error) &&
        site_restore_secrets(site, permissions, error) &&
        site_add_binds(site, permissions, &exposure, error) &&
        site_enclose(site, &exposure, permissions, venue, error);

    if (opened)
        describe(site, &exposure, permissions, venue);
    exposure_free(&exposure);
    return opened;
}

void site_free(struct site *site)
{
    if (site->work)
        copy_remove(site->work);

    if (site->context.policy)
        context_free(&site->context);

    exposure_free(&site->exposure);
    secret_files_free(&site->secret_files);
    installer_free(&site->installer);
    run_free(&site->setup_run);
    json_decref(site->setup);
    json_decref(site->variables);
    free(site->command.items);
    free(site->bound.items);
    free(site->uncopied.items);

    *site = (struct site){site->options,    site->plan,   site->output,          site->strace,
                          site->bubblewrap, site->decoys, .policy = site->policy};
}
