#include <inttypes.h>

#include "assemble/system/program.h"
#include "assemble/system/state.h"
#include "base/memory.h"
#include "base/path.h"

enum {
    PROGRAM_LIMIT = 8,
    ID_LIMIT = 1 << 22, /* the kernel's PID_MAX_LIMIT */
};

static bool is_sandbox(struct bytes exe)
{
    return bytes_is(path_name(exe), "bwrap");
}

static enum family_rule choose_rule(const struct system *system, const struct system_event *first)
{
    if (system->options.input->pid && !system->options.install)
        return FAMILY_BY_PID;
    if (system->options.input->exe && !system->options.install)
        return FAMILY_BY_EXE;
    if (system->options.whole_machine)
        return FAMILY_BY_NAME;

    return first && first->action == SYSTEM_EXEC && is_sandbox(first->path.name) ? FAMILY_IN_SANDBOX
                                                                                 : FAMILY_ALL;
}

static bool is_named(struct bytes path, const char *wanted)
{
    return path.size && bytes_is(strchr(wanted, '/') ? path : path_name(path), wanted);
}

static bool heads_family(struct system *system, const struct process *process,
                         const struct system_event *event)
{
    const struct input_options *input = system->options.input;
    const struct image *image = process->image;

    switch (system->family.rule) {
    case FAMILY_BY_PID:
        return process->pid == input->pid || process->parent == input->pid;
    case FAMILY_BY_EXE:
        return is_named(image->exe, input->exe) || is_named(image->program, input->exe) ||
               (event && is_named(event->exe, input->exe));
    case FAMILY_IN_SANDBOX:
        return image->exe.size && !is_sandbox(image->exe);
    case FAMILY_BY_NAME:
        if (!program_looks_like_server(image->program))
            return false;
        system->family.has_rival |= system->family.found;
        return !system->family.found;
    default:
        return true;
    }
}

void family_consider(struct system *system, struct process *process,
                     const struct system_event *event)
{
    struct family *family = &system->family;

    if (!family->rule)
        family->rule = choose_rule(system, event);
    if (process->watched || !heads_family(system, process, event))
        return;

    process->watched = true;
    if (family->found)
        return;

    family->found = true;
    family->head_pid = process->pid;
    buffer_set(&family->head_program, process->image->program);

    /* What the sandbox mounted is simply the server's file system. */
    if (family->rule == FAMILY_IN_SANDBOX)
        process_set_directory(system, &process->root, BYTES_ABSENT);
}

void family_remember(struct system *system, int64_t id)
{
    struct family *family = &system->family;

    if (id <= 0 || id >= ID_LIMIT)
        return;

    if (!family->ids)
        family->ids = memory_new(ID_LIMIT / 8);
    family->ids[id / 8] |= (uint8_t)(1 << id % 8);
}

enum kinship family_kinship(const struct system *system, int64_t id)
{
    const uint8_t *ids = system->family.ids;
    const struct task *task = table_get(&system->processes.tasks, TABLE_KEY(id));

    if (task)
        return task->process->watched ? KIN_MEMBER : KIN_STRANGER;
    if (id == system->processes.first_inner_pid ||
        (ids && id > 0 && id < ID_LIMIT && ids[id / 8] >> id % 8 & 1))
        return KIN_MEMBER;

    return system->options.whole_machine || system->sight.admitted[BLIND_ATTACHED] ||
                   !system->filter.first_task
               ? KIN_UNKNOWN
               : KIN_STRANGER;
}

void family_leave_out(struct system *system, const struct process *process)
{
    struct family *family = &system->family;
    struct bytes program = process->image->program;

    family->events_left_out++;
    if (!family->found && program.size && family->programs_left_out.count < PROGRAM_LIMIT)
        table_put(&family->programs_left_out, program);
}

static void admit_no_family(struct system *system)
{
    struct buffer *programs = &system->text;

    buffer_clear(programs);
    TABLE_EACH (entry, &system->family.programs_left_out)
        buffer_printf(programs, "%s%.*s", programs->size ? ", " : " The log has ",
                      BYTES_PRINTF(bytes_head(entry->key, 200)));

    sight_admit(system, BLIND_NO_FAMILY, buffer_bytes(programs));
}

void family_finish(struct system *system, struct step *end)
{
    struct family *family = &system->family;

    if (family->rule && !family->found)
        admit_no_family(system);
    else if (family->rule == FAMILY_BY_NAME)
        sight_assume(system, "The server is taken to be %.*s (pid %" PRId64 "), for its name.",
                     BYTES_PRINTF(buffer_bytes(&family->head_program)), family->head_pid);

    if (family->has_rival)
        sight_admit(system, BLIND_RIVAL, buffer_bytes(&family->head_program));

    if (family->events_left_out) {
        step_set_integer(end, "left_out", (int64_t)family->events_left_out);
        if (family->found)
            sight_assume(system, "%" PRIu64 " %s of %s left out.", family->events_left_out,
                         family->events_left_out == 1 ? "event" : "events",
                         family->rule == FAMILY_IN_SANDBOX ? "bubblewrap's own set-up"
                                                           : "other processes");
    }

    free(family->ids);
    buffer_free(&family->head_program);
    table_free(&family->programs_left_out, NULL);
}
