/* Who a process is and which call it acts for. */
#include "assemble/system/state.h"

static struct attribution attribute(struct system *system)
{
    if (system->options.install)
        return (struct attribution){.phase = PHASE_INSTALL};
    if (!system->options.protocol_possible)
        return (struct attribution){.phase = PHASE_UNKNOWN};

    return *conversation_attribute(system->conversation, system->when);
}

struct occasion process_occasion(struct system *system, const struct process *process)
{
    struct occasion now = {.attribution = attribute(system)};

    if (process->owner.mark) {
        const struct attribution *owner = &process->owner.attribution;
        bool other = now.attribution.phase == PHASE_CALL &&
                     (owner->phase != PHASE_CALL || now.attribution.calls[0] != owner->calls[0]);

        now.during = other ? now.attribution.calls[0] : 0;
        now.attribution = *owner;
    }

    occasion_seal(&now);
    return now;
}

static void set_actor(struct actor *actor, const struct process *process)
{
    actor->pid = process->pid;
    actor->exe = process->image->exe;
    actor->program = process->image->program;
    actor->identity = process->image->identity + actor->occasion.mark * 64;
}

void process_announce(struct system *system, struct process *process, struct process_note note)
{
    struct actor actor = {.occasion = process->born};

    set_actor(&actor, process);
    note.actor = &actor;
    note.at = system->at;
    note.when = system->when;
    note.parent = process->parent;
    note.argv = process->image->argv;
    note.argv_cut = process->image->argv_cut;
    if (!system->options.whole_machine || bytes_starts(buffer_bytes(&process->cwd), "/"))
        note.cwd = buffer_bytes(&process->cwd);
    note.forked = process->forked;

    process->announced = true;
    docket_add_flows(&system->docket, docket_add_process(&system->docket, &note),
                     &process->image->carried);
}

const struct actor *process_actor(struct system *system, struct process *process)
{
    if (!process->watched)
        return NULL;

    if (!process->announced)
        process_announce(system, process, (struct process_note){0});

    process->actor.occasion = process_occasion(system, process);
    set_actor(&process->actor, process);

    return &process->actor;
}
