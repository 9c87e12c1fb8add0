/* The one command that has the network before the runs do: --setup, or an installer. */
#include <stdlib.h>
#include <sys/wait.h>

#include "base/terminal.h"
#include "capture/audit/registry.h"
#include "capture/audit/site.h"
#include "capture/plan/manifest.h"
#include "capture/process/clock.h"
#include "capture/process/program.h"
#include "capture/process/signals.h"
#include "capture/run/credentials.h"

enum {
    SHORTEST_TIMEOUT_SECONDS = 900,
};

/* So that what npm leaves in the home and the project does not name the user's registry. */
static const char *const quiet_npm[] = {
    "npm_config_logs_max=0",
    "npm_config_omit_lockfile_registry_resolved=true",
    "npm_config_update_notifier=false",
    NULL,
};

/* The runs keep these programs: what a set-up builds often needs the runtime that built it. */
static void expose_shell_command(struct site *site, const char *text)
{
    struct exposure before = site->exposure;

    while (*text) {
        text += strspn(text, " \t\n;&|()");

        struct bytes word = {text, strcspn(text, " \t\n;&|()")};

        exposure_add_program(&site->exposure, arena_copy(&site->plan->arena, word).data);
        text += memchr(word.data, '=', word.size) ? word.size : strcspn(text, "\n;&|(");
    }
    site->exposure.server_directory = before.server_directory;
    site->exposure.own_folder = before.own_folder;
    site->exposure.scratch_folder = before.scratch_folder;
}

static bool choose_command(struct site *site, struct words *command, struct error *error)
{
    const struct words *install = &site->installer.install;

    if (site->options->setup) {
        expose_shell_command(site, site->options->setup);
        words_add_all(command, WORDS("/bin/sh", "-c", site->options->setup));
        return true;
    }

    words_add(command, exposure_add_program(&site->exposure, install->items[0]));
    words_add_from(command, install, 1);
    if (site->installer.manager == &manager_uv)
        exposure_add_program(&site->exposure, "python3");

    return command->items[0] || error_set(error, "%s: no such program", install->items[0]);
}

/* An install script has the network, so it gets no secret but those that are meant for it. */
static bool set_variables(struct site *site, struct exposure *exposure, struct venue *venue,
                          struct error *error)
{
    struct plan *plan = site->plan;
    const struct words *settings = &site->options->setup_variables;
    json_t *variables = registry_variables(plan, exposure, json_object_get(site->setup, "hosts"));
    const char *name;
    const char *text;
    json_t *value;

    words_add_all(&venue->environment, quiet_npm);
    venue_set_all(venue, &plan->arena, variables);
    json_decref(variables);

    json_object_foreach (plan->variables, name, value) {
        if (!json_object_get(plan->secrets, name) &&
            !scrubber_finds(plan->scrubber, tree_text(value)))
            venue_set(venue, &plan->arena, name, json_string_value(value));
    }

    for (size_t index = 0; index < settings->count; index++) {
        if (!plan_split_setting(plan, "--setup-env", settings->items[index], &name, &text, error))
            return false;

        credentials_add_variable(plan->scrubber, bytes_of(name), bytes_of(text));
        venue_set(venue, &plan->arena, name, text);
    }
    return true;
}

static const char *what_became_of(const struct server *server, struct arena *arena)
{
    if (error_is_set(&server->watch.excess))
        return arena_printf(arena, "was stopped, since %s", server->watch.excess.message).data;
    if (signals_interrupted())
        return "was interrupted";

    return server->signalled ? "took too long (--timeout allows more)" : "failed";
}

/* Its trace may be the whole story, so it is kept. */
static void explain_failure(struct site *site, const struct server *server, struct error *error)
{
    const char *kept = program_path(&site->plan->arena, site->output, "failed-setup");
    const char *what = what_became_of(server, &site->plan->arena);
    char *tail = manifest_tail(site->plan, server);
    struct buffer quoted = {0};

    tree_set_text(run_section(&site->setup_run, "ending"), "stderr_tail", bytes_of(tail));
    run_finish(&site->setup_run, error);
    concealer_read(site->plan->concealer, &site->setup_run);
    rename(site->setup_run.path, kept);

    plan_quote(&quoted, bytes_of(tail));
    error_set(error, "the set-up %s, and its recording is in %s\n%.*s", what, kept,
              BYTES_PRINTF(bytes_from(buffer_bytes(&quoted), 1)));
    buffer_free(&quoted);
    free(tail);
}

static bool record_setup(struct site *site, struct venue *venue, struct error *error)
{
    struct plan *plan = site->plan;
    struct run *run = &site->setup_run;
    struct server_options options = {.streams = SERVER_DETACHED, .tracing = TRACING_SETUP};
    const char *path = program_path(&plan->arena, site->work, "setup");
    double seconds =
        plan->timeout > SHORTEST_TIMEOUT_SECONDS ? plan->timeout : SHORTEST_TIMEOUT_SECONDS;
    struct server *server = NULL;

    json_object_set(venue->description, "setup", site->setup);
    if (run_open(run, path, plan->scrubber, plan->size_limit, error) != RUN_CLAIMED ||
        !manifest_begin(run, plan, venue, "setup", error) ||
        !(server = venue_start(venue, options, run, error)))
        return false;

    for (double deadline = moment_steady() + seconds;
         !server_has_ended(server) && !signals_interrupted() && moment_steady() < deadline;)
        clock_nap(CLOCK_TICK_MILLISECONDS);

    server_stop(server);
    if (server->left_running)
        json_object_set_new(site->setup, "left_running",
                            json_integer((json_int_t)server->left_running));

    if (run_check_writes(run, error) && server_check_capture(server, error) &&
        run_finish(run, error) && (server->signalled || server_status(server) != 0))
        explain_failure(site, server, error);

    server_free(server);
    return !error_is_set(error);
}

static bool use_installed(struct site *site, struct error *error)
{
    struct installer *installer = &site->installer;

    if (!installer_inspect(installer, site->setup, error))
        return false;

    site->exposure.server_directory = installer->directory;
    site->command.count = 0;
    words_add(&site->command, installer->program);
    words_add_from(&site->command, &installer->arguments, 0);
    return true;
}

bool site_run_setup(struct site *site, const struct permissions *permissions, struct error *error)
{
    struct permissions online = {.network = true, .binds = permissions->binds, .is_setup = true};
    struct words command = {0};
    struct exposure exposure;
    struct venue venue;

    if (!site->options->setup && !site->installer.manager)
        return true;
    if (!choose_command(site, &command, error)) {
        free(command.items);
        return false;
    }

    terminal_progress(BYTES("setting up"));
    site->setup = json_pack("{so s[]}", "command", manifest_words(&command), "hosts");
    exposure_copy(&exposure, &site->exposure);
    site_begin_venue(site, &exposure, &venue);
    venue.command = command;

    bool done = set_variables(site, &exposure, &venue, error) &&
                site_add_binds(site, &online, &exposure, error) &&
                site_enclose(site, &exposure, &online, &venue, error) &&
                record_setup(site, &venue, error);

    terminal_progress(BYTES(""));
    venue_free(&venue);
    exposure_free(&exposure);
    return done && (!site->installer.manager || use_installed(site, error));
}
