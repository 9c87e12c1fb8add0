/* One process from its start to its end, and the call that it acts for. */
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    FORKED_ARGV_LIMIT = 1024,
};

void process_set_directory(struct system *system, struct buffer *directory, struct bytes path)
{
    system->processes.directories_size += path.size;
    system->processes.directories_size -= directory->size;

    buffer_free(directory);
    if (path.size)
        buffer_add(directory, path);
}

void process_set_umask(struct system *system, struct process *process,
                       const struct system_event *event)
{
    struct processes *processes = &system->processes;

    if (!processes->has_first_umask)
        processes->first_umask = (uint32_t)event->number;
    processes->has_first_umask = true;

    process->umask = event->mode & 0777;
    process->has_own_umask = process->umask != processes->first_umask;
}

struct process *process_new(struct system *system, int64_t pid, struct process *parent,
                            uint32_t flags)
{
    struct process *process = memory_new(sizeof *process);

    process->pid = pid;
    if (!parent) {
        process->image = image_new(system, BYTES_ABSENT, BYTES_ABSENT, BYTES_ABSENT);
        process->descriptors = descriptors_new(system);
        process_set_directory(system, &process->cwd, BYTES("$PROJECT"));
        process->born = process_occasion(system, process);
        return process;
    }

    process->parent = parent->pid;
    process->watched = parent->watched;
    process->forked = true;
    process->umask = parent->umask;
    process->has_own_umask = parent->has_own_umask;
    process->logged_exe = parent->logged_exe;
    process->image = parent->image;
    process->image->references++;
    process_set_directory(system, &process->cwd, buffer_bytes(&parent->cwd));
    process_set_directory(system, &process->root, buffer_bytes(&parent->root));

    if (flags & SYSTEM_SHARES_DESCRIPTORS) {
        process->descriptors = parent->descriptors;
        process->descriptors->references++;
    } else {
        process->descriptors = descriptors_copy(system, parent->descriptors);
    }

    process->born = process_occasion(system, parent);
    process->born.during = 0;
    process->born.mark = occasion_mark(&process->born.attribution, 0);

    enum phase phase = process->born.attribution.phase;

    if (parent->watched && (phase == PHASE_CALL || phase == PHASE_AMBIGUOUS))
        process->owner = process->born;

    return process;
}

void process_end(struct system *system, struct process *process, const struct system_event *ending)
{
    struct process_note note = {.ended = true, .status = process->status};

    process_settle_exec(system, process);
    descriptors_release(system, process->descriptors);

    if (ending) {
        note.signal = bytes_head(ending->text, 16);
        note.status =
            note.signal.size ? 128 + vocabulary_find(signal_names, note.signal) : ending->number;
    }
    if (process->pid == system->family.head_pid || process->pid == system->streams.speaker) {
        note.knows_client = system->streams.has_input && !system->options.whole_machine;
        note.client_left = system->streams.client_left;
    }
    if (process->announced && (ending || process->exiting))
        process_announce(system, process, note);

    if (system->processes.first == process)
        system->processes.first = NULL;

    image_release(system, process->image);
    arena_free(&process->missed_exec.arena);
    process_set_directory(system, &process->cwd, BYTES_ABSENT);
    process_set_directory(system, &process->root, BYTES_ABSENT);
    free(process);
}

static const struct attribution *attribute(struct system *system)
{
    static const struct attribution install = {.phase = PHASE_INSTALL};
    static const struct attribution unknown = {.phase = PHASE_UNKNOWN};

    if (system->options.install)
        return &install;

    return system->options.protocol_possible
               ? conversation_attribute(system->conversation, system->when)
               : &unknown;
}

/* Most lines leave the occasion as it was, so it is only copied when it differs. */
static void update_occasion(struct system *system, const struct process *process,
                            struct occasion *occasion)
{
    const struct attribution *now = attribute(system);
    const struct attribution *own = process->owner.mark ? &process->owner.attribution : now;
    bool is_other =
        now->phase == PHASE_CALL && (own->phase != PHASE_CALL || own->calls[0] != now->calls[0]);
    int64_t during = is_other ? now->calls[0] : 0;
    uint64_t mark = occasion_mark(own, during);

    if (mark != occasion->mark)
        *occasion = (struct occasion){*own, during, mark};
}

struct occasion process_occasion(struct system *system, const struct process *process)
{
    struct occasion occasion = {0};

    update_occasion(system, process, &occasion);
    return occasion;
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
    struct bytes argv = process->image->argv;

    /* A fork takes one line of the log, and must not repeat a huge command line. */
    bool is_shortened = process->forked && argv.size > FORKED_ARGV_LIMIT;

    set_actor(&actor, process);
    note.actor = &actor;
    note.at = system->at;
    note.when = system->when;
    note.parent = process->parent;
    note.argv = is_shortened ? bytes_head(argv, FORKED_ARGV_LIMIT) : argv;
    note.argv_cut = is_shortened || process->image->argv_cut;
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

    update_occasion(system, process, &process->actor.occasion);
    set_actor(&process->actor, process);

    return &process->actor;
}
