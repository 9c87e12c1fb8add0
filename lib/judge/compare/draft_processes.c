/* The processes of a run, each under the one that started it or that it replaced. */
#include <math.h>

#include "judge/compare/draft.h"

enum {
    /* More than a report shows of a command. */
    ARGUMENTS_COMPARED = 1000,
};

/* The key of a pid among the processes of the step's server. */
static struct bytes pid_key(struct draft *draft, struct step *step, const char *field)
{
    key_begin(&draft->key, STEP_PROCESS);
    key_add_number(&draft->key, (uintptr_t)step_integer(step, field, 0));
    buffer_add(&draft->key, draft_merged_server(draft, step_text(step, "server")));
    return buffer_bytes(&draft->key);
}

static void note_command(struct compared_run *run, struct bytes server, const struct step *step)
{
    if (!run->command)
        run->command = step_tree(step, "argv");
    if (server.size && !json_object_get(run->commands, server.data))
        json_object_set_new(run->commands, server.data, step_tree(step, "argv"));
}

static void end_process(struct draft *draft, struct compared *process, struct step *step)
{
    struct bytes signal = step_text(step, "signal");

    process->sightings->duration = step_real(step, "time", NAN) - process->sightings->time;
    process->sightings->ending =
        signal.data
            ? arena_printf(&draft->arena, "killed by %.*s", BYTES_PRINTF(signal))
            : arena_printf(&draft->arena, "exit %lld", (long long)step_integer(step, "status", 0));
}

static struct bytes program_of(struct step *process)
{
    return step_text(process, step_has(process, "program") ? "program" : "exe");
}

static void describe_process(struct draft *draft, struct compared *process, struct step *step)
{
    buffer_clear(&draft->line);
    places_write(draft_run(draft)->places, &draft->line, step_json(step, "argv"));
    process->sightings->arguments =
        arena_copy(&draft->arena, bytes_head(buffer_bytes(&draft->line), ARGUMENTS_COMPARED));
    process->forked = step_boolean(step, "forked", false);
    draft_keep_step(draft, process, step);
}

static struct compared *begin_process(struct draft *draft, struct step *step)
{
    struct compared within = {0};
    int64_t pid = step_integer(step, "pid", 0);

    draft_place(draft, &within, step);
    if (draft->processes.count >= draft->comparison->options.effect_limit) {
        draft_count_past_limit(draft, &within, "processes", BYTES_ABSENT, step);
        return NULL;
    }

    if (within.phase != PHASE_INSTALL)
        note_command(draft_run(draft), within.server, step);

    key_begin(&draft->key, STEP_PROCESS);

    struct compared *process = draft_add(draft, &draft->processes, STEP_PROCESS, program_of(step));

    /* A program that replaces another is shown under it. */
    process->parent = table_get(&draft->processes_by_pid, pid_key(draft, step, "pid"));
    if (!process->parent || process->parent->sightings->ending.data)
        process->parent = table_get(&draft->processes_by_pid, pid_key(draft, step, "parent"));

    process->call = within.call;
    process->phase = within.phase;
    process->sightings->count = 1;
    table_put(&draft->processes_by_pid, pid_key(draft, step, "pid"))->value = process;
    table_put(&draft->pids, TABLE_KEY(pid));
    describe_process(draft, process, step);
    return process;
}

void draft_take_process(struct draft *draft, struct step *step)
{
    struct compared *process = table_get(&draft->processes_by_pid, pid_key(draft, step, "pid"));

    if (step_has(step, "status")) {
        if (process && !process->sightings->ending.data)
            end_process(draft, process, step);
        return;
    }

    bool speaks = step_boolean(step, "speaks", false);

    /* A child that only prepared to run a program is shown as that program. */
    if (process && process->forked && !process->sightings->ending.data && !speaks) {
        process->name = arena_copy(&draft->arena, program_of(step));
        describe_process(draft, process, step);
    } else if (!process || !speaks) {
        process = begin_process(draft, step);
    }
    if (process)
        process->speaks |= speaks;
}
