/* The one command that has the network before the runs do: --setup, or an installer. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/terminal.h"
#include "capture/audit/workspace.h"
#include "capture/plan/manifest.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/run/scrubber.h"

/* How the user reaches package registries: mirrors, proxies and certificate authorities. */

enum {
    SETTINGS_SIZE_LIMIT = 1 << 20,
};

/* Each names a file or a directory of certificates. */
static const char *const authorities[] = {
    "SSL_CERT_FILE",  "SSL_CERT_DIR",        "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "DENO_CERT",      "AWS_CA_BUNDLE",
};

/* Patterns for the names of variables, in any case. */
static const char *const passed_on[] = {
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "npm_config_registry",
    "npm_config_@*:registry",
    "npm_config_*proxy",
    "npm_config_cafile",
    "npm_config_strict[-_]ssl",
    "corepack_npm_registry",
    "pip_*index[-_]url",
    "pip_trusted[-_]host",
    "pip_cert",
    "pip_proxy",
    "uv_*index",
    "uv_*index_url",
    "uv_native_tls",
    "uv_python_install_mirror",
    "goproxy",
    "gosumdb",
};

/* A key in one of these is the variable of that name, after the prefix. Later ones win. */
static const struct {
    const char *path;
    const char *prefix;
} settings_files[] = {
    {"/etc/npmrc", "npm_config_"},
    {"/usr/etc/npmrc", "npm_config_"},
    {"/usr/local/etc/npmrc", "npm_config_"},
    {".npmrc", "npm_config_"},
    {"/etc/pip.conf", "PIP_"},
    {".pip/pip.conf", "PIP_"},
    {".config/pip/pip.conf", "PIP_"},
};

static void offer(json_t *variables, const char *name, struct bytes value)
{
    for (size_t index = 0; index < COUNT_OF(passed_on); index++) {
        if (value.size && fnmatch(passed_on[index], name, FNM_CASEFOLD) == 0)
            tree_set_text(variables, name, value);
    }
}

static void read_settings(struct plan *plan, const char *path, const char *prefix,
                          json_t *variables)
{
    struct buffer text = {0};

    for (struct bytes rest = program_read(path, SETTINGS_SIZE_LIMIT, &text); rest.size;) {
        struct bytes value = bytes_cut(&rest, '\n');
        struct bytes key = bytes_trim(bytes_cut(&value, '='));

        value = bytes_trim(value);
        if (bytes_skip(&value, "\""))
            value = bytes_cut(&value, '"');
        if (!bytes_starts(key, "#") && !bytes_starts(key, ";"))
            offer(variables, arena_printf(&plan->arena, "%s%.*s", prefix, BYTES_PRINTF(key)).data,
                  value);
    }
    buffer_free(&text);
}

static void note_value(struct plan *plan, struct exposure *exposure, json_t *hosts,
                       struct bytes value)
{
    if (bytes_starts(value, "/"))
        exposure_add_path(exposure, value.data);

    while (value.size) {
        struct bytes word = bytes_head(value, strcspn(value.data, " ,|"));
        struct url url = url_split(word);

        credentials_add_url(plan->scrubber, word);
        if (url_is_web(&url))
            json_array_append_new(hosts, tree_string(url.host));
        value = bytes_from(value, word.size + 1);
    }
}

json_t *registry_authorities(struct exposure *exposure)
{
    json_t *variables = json_object();

    for (size_t index = 0; index < COUNT_OF(authorities); index++) {
        const char *given = getenv(authorities[index]);
        const char *path = given ? program_real_path(exposure->arena, given) : NULL;

        if (path && exposure_add_path(exposure, path))
            tree_set_text(variables, authorities[index], bytes_of(path));
    }
    return variables;
}

/*
 * A new object of variables that give a set-up those settings, from the caller's environment and
 * the settings files of npm and pip. Login tokens are never among them. The files that they name
 * are shown, and those and their hosts go into the `files` and `hosts` of the manifest's `setup`.
 */
static json_t *registry_variables(struct plan *plan, struct exposure *exposure, json_t *setup)
{
    json_t *variables = registry_authorities(exposure);
    const char *name;
    json_t *value;

    for (size_t index = 0; index < COUNT_OF(settings_files); index++)
        read_settings(plan, program_path(&plan->arena, exposure->home, settings_files[index].path),
                      settings_files[index].prefix, variables);

    for (char **setting = environ; *setting; setting++) {
        struct bytes rest = bytes_of(*setting);

        name = arena_copy(&plan->arena, bytes_cut(&rest, '=')).data;
        offer(variables, name, rest);
    }

    json_t *files = json_object();

    json_object_foreach (variables, name, value) {
        note_value(plan, exposure, json_object_get(setup, "hosts"), tree_text(value));
        if (bytes_starts(tree_text(value), "/"))
            json_object_set(files, name, value);
    }

    json_object_set_new(setup, "files", files);
    return variables;
}

/* The set-up */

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
static void expose_shell_command(struct workspace *workspace, const char *text)
{
    struct exposure before = workspace->exposure;

    while (*text) {
        text += strspn(text, " \t\n;&|()");

        struct bytes word = {text, strcspn(text, " \t\n;&|()")};

        exposure_add_program(&workspace->exposure, arena_copy(&workspace->plan->arena, word).data);
        text += memchr(word.data, '=', word.size) ? word.size : strcspn(text, "\n;&|(");
    }
    workspace->exposure.server_directory = before.server_directory;
    workspace->exposure.own_folder = before.own_folder;
    workspace->exposure.scratch_folder = before.scratch_folder;
}

static bool choose_command(struct workspace *workspace, struct words *command, struct error *error)
{
    const struct words *install = &workspace->installer.install;

    if (workspace->options->setup) {
        expose_shell_command(workspace, workspace->options->setup);
        words_add_all(command, WORDS("/bin/sh", "-c", workspace->options->setup));
        return true;
    }

    words_add(command, exposure_add_program(&workspace->exposure, install->items[0]));
    words_add_from(command, install, 1);
    if (workspace->installer.runtime)
        exposure_add_program(&workspace->exposure, workspace->installer.runtime);

    return command->items[0] || error_set(error, "%s: no such program", install->items[0]);
}

/* An install script has the network, so it gets no secret but those that are meant for it. */
static bool set_variables(struct workspace *workspace, struct exposure *exposure,
                          struct launch *launch, struct error *error)
{
    struct plan *plan = workspace->plan;
    const struct words *settings = &workspace->options->setup_variables;
    json_t *variables = registry_variables(plan, exposure, workspace->setup);
    const char *name;
    const char *text;
    json_t *value;

    words_add_all(&launch->environment, quiet_npm);
    launch_set_all(launch, &plan->arena, variables);
    json_decref(variables);

    json_object_foreach (plan->variables, name, value) {
        if (!json_object_get(plan->secrets, name) &&
            !scrubber_finds(plan->scrubber, tree_text(value)))
            launch_set(launch, &plan->arena, name, json_string_value(value));
    }

    EACH_WORD (setting, settings) {
        if (!plan_split_setting(plan, "--setup-env", setting, &name, &text, error))
            return false;

        credentials_add_variable(plan->scrubber, bytes_of(name), bytes_of(text));
        launch_set(launch, &plan->arena, name, text);
    }
    return true;
}

static const char *what_became_of(const struct server_process *server, struct arena *arena)
{
    if (error_is_set(&server->watch.excess))
        return arena_printf(arena, "was stopped, since %s", server->watch.excess.message).data;
    if (signals_interrupted())
        return "was interrupted";

    return server->signalled ? "took too long (--timeout allows more)" : "failed";
}

/* Its trace may be the whole story, so it is kept. */
static void explain_failure(struct workspace *workspace, const struct server_process *server,
                            struct error *error)
{
    const char *kept = program_path(&workspace->plan->arena, workspace->output, "failed-setup");
    const char *what = what_became_of(server, &workspace->plan->arena);
    char *tail = manifest_tail(workspace->plan, server);
    struct buffer quoted = {0};

    tree_set_text(run_section(&workspace->setup_run, "ending"), "stderr_tail", bytes_of(tail));
    run_finish(&workspace->setup_run, error);
    concealer_read(workspace->plan->concealer, &workspace->setup_run);
    rename(workspace->setup_run.path, kept);

    plan_quote(&quoted, bytes_of(tail));
    error_set(error, "the set-up %s, and its recording is in %s\n%.*s", what, kept,
              BYTES_PRINTF(bytes_from(buffer_bytes(&quoted), 1)));
    buffer_free(&quoted);
    free(tail);
}

static bool record_setup(struct workspace *workspace, struct launch *launch, struct error *error)
{
    struct plan *plan = workspace->plan;
    struct run *run = &workspace->setup_run;
    struct server_options options = {.streams = SERVER_DETACHED, .tracing = TRACING_SETUP};
    const char *path = program_path(&plan->arena, workspace->work, "setup");
    double seconds =
        plan->timeout > SHORTEST_TIMEOUT_SECONDS ? plan->timeout : SHORTEST_TIMEOUT_SECONDS;
    struct server_process *server = NULL;

    json_object_set(launch->description, "setup", workspace->setup);
    if (run_open(run, path, plan->scrubber, plan->size_limit, error) != RUN_CLAIMED ||
        !manifest_begin(run, plan, launch, "setup", error) ||
        !(server = server_start(launch, options, run, error)))
        return false;

    for (double deadline = moment_steady() + seconds;
         !server_has_ended(server) && !signals_interrupted() && moment_steady() < deadline;)
        clock_nap(CLOCK_TICK_MILLISECONDS);

    server_stop(server);
    if (server->left_running)
        json_object_set_new(workspace->setup, "left_running",
                            json_integer((json_int_t)server->left_running));

    if (run_check_writes(run, error) && server_check_capture(server, error) &&
        run_finish(run, error) && (server->signalled || server_status(server) != 0))
        explain_failure(workspace, server, error);

    server_free(server);
    return !error_is_set(error);
}

static bool use_installed(struct workspace *workspace, struct error *error)
{
    struct installer *installer = &workspace->installer;

    if (!installer_inspect(installer, workspace->setup, error))
        return false;

    workspace->exposure.server_directory = installer->directory;
    workspace->command.count = 0;
    words_add(&workspace->command, installer->program);
    words_add_from(&workspace->command, &installer->arguments, 0);
    return true;
}

bool workspace_run_setup(struct workspace *workspace, const struct permissions *permissions,
                         struct error *error)
{
    struct permissions online = {NETWORK_REAL, .binds = permissions->binds, .is_setup = true};
    struct words command = {0};
    struct exposure exposure;
    struct launch launch;

    if (!workspace->options->setup && !workspace->installer.manager)
        return true;
    if (!choose_command(workspace, &command, error)) {
        free(command.items);
        return false;
    }

    terminal_progress(BYTES("setting up"));
    workspace->setup = json_pack("{so s[]}", "command", manifest_words(&command), "hosts");
    exposure_copy(&exposure, &workspace->exposure);
    workspace_begin_launch(workspace, &exposure, &launch);
    launch.command = command;

    bool done = set_variables(workspace, &exposure, &launch, error) &&
                workspace_add_binds(workspace, &online, &exposure, error) &&
                workspace_enclose(workspace, &exposure, &online, &launch, error) &&
                record_setup(workspace, &launch, error);

    terminal_progress(BYTES(""));
    launch_free(&launch);
    exposure_free(&exposure);
    return done && (!workspace->installer.manager || use_installed(workspace, error));
}
