#include "capture/plan/venue.h"

#include <unistd.h>

#include "capture/plan/manifest.h"
#include "capture/process/diagnosis.h"
#include "capture/process/program.h"
#include "capture/run/credentials.h"

const char *venue_get(const struct venue *venue, struct bytes name)
{
    for (size_t index = 0; index < venue->environment.count; index++) {
        struct bytes value = bytes_of(venue->environment.items[index]);

        if (bytes_equal(bytes_cut(&value, '='), name))
            return value.size ? value.data : "";
    }
    return NULL;
}

void venue_set(struct venue *venue, struct arena *arena, const char *name, const char *value)
{
    struct words *environment = &venue->environment;
    const char *setting = arena_printf(arena, "%s=%s", name, value).data;

    for (size_t index = 0; index < environment->count; index++) {
        if (strncmp(environment->items[index], setting, strlen(name) + 1) == 0) {
            environment->items[index] = setting;
            return;
        }
    }
    words_add(environment, setting);
}

void venue_set_all(struct venue *venue, struct arena *arena, json_t *variables)
{
    const char *name;
    json_t *value;

    json_object_foreach (variables, name, value)
        venue_set(venue, arena, name, json_string_value(value));
}

bool venue_open_here(struct venue *venue, struct plan *plan, bool traced, struct error *error)
{
    *venue = (struct venue){
        .directory = plan->project ? plan->project : plan->origin,
        .project = plan->project,
        .home = plan->home,
        .description = json_object(),
    };
    if (!plan->command.count)
        return true;

    plan_place_command(plan, venue->directory, &venue->command);
    words_add_all(&venue->environment, (const char *const *)environ);
    credentials_add_environment(plan->scrubber, environ);
    venue_set_all(venue, &plan->arena, plan->variables);

    const char *program = program_find(&plan->arena, venue->directory, venue->command.items[0]);

    if (!program && !json_object_get(plan->variables, "PATH"))
        return error_set(error, "%s: no such program", venue->command.items[0]);
    if (traced && !(venue->strace = diagnosis_find_strace(&plan->arena, error)))
        return false;

    manifest_describe_program(venue, &plan->arena, program, NULL);
    return true;
}

void venue_free(struct venue *venue)
{
    free(venue->command.items);
    free(venue->environment.items);
    buffer_free(&venue->bubblewrap_options);
    free(venue->limits.scratch.items);
    json_decref(venue->description);
    json_decref(venue->decoy_texts);
    *venue = (struct venue){0};
}

struct server *venue_start(struct venue *venue, struct server_options options, struct run *run,
                           struct error *error)
{
    struct surroundings surroundings = {
        .environment = words_list(&venue->environment),
        .directory = venue->directory,
        .limits = venue->limits.disk ? &venue->limits : NULL,
        .bubblewrap = venue->bubblewrap,
        .bubblewrap_options = buffer_bytes(&venue->bubblewrap_options),
    };

    options.command = &venue->command;
    options.surroundings = &surroundings;
    options.strace = venue->strace;
    if (!venue->strace)
        options.tracing = TRACING_NONE;

    return server_start(&options, run, error);
}
