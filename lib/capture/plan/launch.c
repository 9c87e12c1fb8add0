#include "capture/plan/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "capture/process/descriptor.h"
#include "capture/process/diagnosis.h"
#include "capture/process/program.h"
#include "capture/run/credentials.h"

const char *launch_get(const struct launch *launch, struct bytes name)
{
    for (size_t index = 0; index < launch->environment.count; index++) {
        struct bytes value = bytes_of(launch->environment.items[index]);

        if (bytes_equal(bytes_cut(&value, '='), name))
            return value.size ? value.data : "";
    }
    return NULL;
}

void launch_set(struct launch *launch, struct arena *arena, const char *name, const char *value)
{
    struct words *environment = &launch->environment;
    const char *setting = arena_printf(arena, "%s=%s", name, value).data;

    for (size_t index = 0; index < environment->count; index++) {
        if (strncmp(environment->items[index], setting, strlen(name) + 1) == 0) {
            environment->items[index] = setting;
            return;
        }
    }
    words_add(environment, setting);
}

void launch_set_all(struct launch *launch, struct arena *arena, json_t *variables)
{
    const char *name;
    json_t *value;

    json_object_foreach (variables, name, value)
        launch_set(launch, arena, name, json_string_value(value));
}

static void set_digest(json_t *object, const char *key, const char *path)
{
    struct digest digest;

    if (file_digest(path, &digest))
        tree_set_text(object, key, bytes_of(digest.hex));
}

static const char *locate(const struct locator *locator, const char *path)
{
    return locator && path ? locator->locate(locator->owner, path) : path;
}

void launch_describe_program(struct launch *launch, struct arena *arena, const char *program,
                             const struct locator *locator)
{
    json_t *described = json_object();
    json_t *versions = json_object();

    tree_set_text(described, "path", bytes_of(program));
    set_digest(described, "digest", locate(locator, program));

    for (size_t index = 1; index < launch->command.count; index++) {
        const char *script = program_path(arena, launch->directory, launch->command.items[index]);

        if (program_is_script(script)) {
            tree_set_text(described, "script", bytes_of(script));
            set_digest(described, "script_digest", locate(locator, script));
            break;
        }
    }

    tree_set_text(versions, "strace", bytes_of(diagnosis_version(arena, launch->strace)));
    tree_set_text(versions, "bubblewrap", bytes_of(diagnosis_version(arena, launch->bubblewrap)));
    json_object_set_new(launch->description, "program", described);
    json_object_set_new(launch->description, "versions", versions);
}

bool launch_open_here(struct launch *launch, struct plan *plan, bool traced, struct error *error)
{
    *launch = (struct launch){
        .directory = plan->project ? plan->project : plan->origin,
        .project = plan->project,
        .home = plan->home,
        .description = json_object(),
    };
    if (!plan->command.count)
        return true;

    plan_place_command(plan, launch->directory, &launch->command);
    words_add_all(&launch->environment, (const char *const *)environ);
    credentials_add_environment(plan->scrubber, environ);
    launch_set_all(launch, &plan->arena, plan->variables);

    const char *program = program_find(&plan->arena, launch->directory, launch->command.items[0]);

    if (!program && !json_object_get(plan->variables, "PATH"))
        return error_set(error, "%s: no such program", launch->command.items[0]);
    if (traced && !(launch->strace = diagnosis_find_strace(&plan->arena, error)))
        return false;

    launch_describe_program(launch, &plan->arena, program, NULL);
    return true;
}

void launch_free(struct launch *launch)
{
    free(launch->command.items);
    free(launch->environment.items);
    buffer_free(&launch->bubblewrap_options);
    free(launch->limits.scratch.items);
    free(launch->trusted_files.items);
    free(launch->stand_in.followed.items);
    json_decref(launch->stand_in.settings);
    json_decref(launch->description);
    json_decref(launch->decoy_texts);
    *launch = (struct launch){0};
}

struct server_process *launch_start(struct launch *launch, struct server_options options,
                                    struct run *run, struct error *error)
{
    struct surroundings surroundings = {
        .environment = words_list(&launch->environment),
        .directory = launch->directory,
        .limits = launch->limits.disk ? &launch->limits : NULL,
        .bubblewrap = launch->bubblewrap,
        .bubblewrap_options = buffer_bytes(&launch->bubblewrap_options),
        .stand_in = launch->stand_in.network ? &launch->stand_in : NULL,
    };

    options.command = &launch->command;
    options.surroundings = &surroundings;
    options.strace = launch->strace;
    if (!launch->strace)
        options.tracing = TRACING_NONE;

    return server_start(&options, run, error);
}
