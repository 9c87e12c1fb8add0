/* Which processes are the server's, and what is left out with the others. */
#include <inttypes.h>

#include "assemble/system/family.h"
#include "assemble/system/program.h"
#include "base/path.h"

enum {
    PROGRAM_LIMIT = 8,
};

static bool is_sandbox(struct bytes exe)
{
    return bytes_is(path_name(exe), "bwrap");
}

static enum family_rule choose_rule(const struct family *family, const struct system_event *first)
{
    if (family->log->options.input->pid && !family->log->options.install)
        return FAMILY_BY_PID;
    if (family->log->options.input->exe && !family->log->options.install)
        return FAMILY_BY_EXE;
    if (family->log->options.whole_machine)
        return FAMILY_BY_NAME;

    return first && first->action == SYSTEM_EXEC && is_sandbox(first->path.name) ? FAMILY_IN_SANDBOX
                                                                                 : FAMILY_ALL;
}

static bool is_named(struct bytes path, const char *wanted)
{
    return path.size && bytes_is(strchr(wanted, '/') ? path : path_name(path), wanted);
}

static bool heads_family(struct family *family, const struct live_process *process,
                         const struct system_event *event)
{
    const struct input_options *input = family->log->options.input;
    const struct image *image = process->image;

    switch (family->rule) {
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
        family->has_rival |= family->found;
        return !family->found;
    default:
        return true;
    }
}

void family_consider(struct family *family, struct live_process *process,
                     const struct system_event *event)
{
    if (!family->rule)
        family->rule = choose_rule(family, event);
    if (process->watched || !heads_family(family, process, event))
        return;

    process->watched = true;
    if (family->found)
        return;

    family->found = true;
    family->head_pid = process->pid;
    family->head_parent = process->parent;
    family->head_login = event ? event->login : 0;
    buffer_set(&family->head_program, process->image->program);

    /* What the sandbox mounted is simply the server's file system. */
    if (family->rule == FAMILY_IN_SANDBOX)
        process_set_directory(process, &process->root, BYTES_ABSENT);
}

/* An orphan is handed to init or to a subreaper, and a subshell may leave no line of its own. */
static bool may_be_detached(const struct family *family, const struct live_process *process,
                            const struct system_event *event)
{
    if (!family->found || family->has_spawns || !process->is_latecomer || !event ||
        event->login != family->head_login)
        return false;

    return process->parent == 1 || (event->login && process->parent != family->head_parent &&
                                    !family_find(family, process->parent));
}

void family_leave_out(struct family *family, const struct live_process *process,
                      const struct system_event *event)
{
    struct bytes program = process->image->program;

    if (may_be_detached(family, process, event))
        system_log_admit(family->log, BLIND_DETACHED,
                         arena_printf(&family->log->arena, "%.*s (pid %" PRId64 ")",
                                      BYTES_PRINTF(program.size ? program : BYTES("a program")),
                                      process->pid));

    family->events_left_out++;
    if (!family->found && program.size && family->programs_left_out.count < PROGRAM_LIMIT)
        table_put(&family->programs_left_out, program);
}

static void admit_no_family(struct family *family)
{
    struct buffer programs = {0};

    TABLE_EACH (entry, &family->programs_left_out)
        buffer_printf(&programs, "%s%.*s", programs.size ? ", " : " The log has ",
                      BYTES_PRINTF(bytes_head(entry->key, 200)));

    system_log_admit(family->log, BLIND_NO_FAMILY, buffer_bytes(&programs));
    buffer_free(&programs);
}

void family_finish(struct family *family, struct step *end)
{
    if (family->rule && !family->found)
        admit_no_family(family);
    else if (family->rule == FAMILY_BY_NAME)
        system_log_assume(family->log,
                          "The server is taken to be %.*s (pid %" PRId64 "), for its name.",
                          BYTES_PRINTF(buffer_bytes(&family->head_program)), family->head_pid);

    if (family->has_rival)
        system_log_admit(family->log, BLIND_RIVAL, buffer_bytes(&family->head_program));

    if (family->events_left_out) {
        step_set_integer(end, "left_out", (int64_t)family->events_left_out);
        if (family->found)
            system_log_assume(
                family->log, "%" PRIu64 " %s of %s left out.", family->events_left_out,
                family->events_left_out == 1 ? "event" : "events",
                family->rule == FAMILY_IN_SANDBOX ? "bubblewrap's own set-up" : "other processes");
    }

    table_free(&family->ids, free);
    buffer_free(&family->head_program);
    table_free(&family->programs_left_out, NULL);
}
