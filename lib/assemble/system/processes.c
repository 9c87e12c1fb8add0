/* Which process each line of a log belongs to. */
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    TASK_LIMIT = 16384,
    DIRECTORIES_LIMIT = 8 << 20,
};

static void forget_id(struct table *table, int64_t id)
{
    struct table_entry *entry = table_find(table, TABLE_KEY(id));

    if (entry)
        table_remove(table, entry);
}

static void remove_task(struct system *system, struct task *task, const struct system_event *ending)
{
    if (task->process->watched)
        family_remember(system, task->id);

    forget_id(&system->processes.tasks, task->id);
    forget_id(&system->processes.unseen, task->id);
    if (system->processes.current == task)
        system->processes.current = NULL;

    if (!--task->process->task_count)
        process_end(system, task->process, ending);
    free(task);
}

/* Others' processes go first, and then the one that has been silent the longest. */
static void make_room(struct system *system)
{
    struct table *tasks = &system->processes.tasks;

    if (tasks->count < TASK_LIMIT && system->processes.directories_size < DIRECTORIES_LIMIT)
        return;

    struct task *task = tasks->oldest->value;

    for (int tries = 0; task->process->watched && tries < 8; tries++) {
        table_touch(tasks, tasks->oldest);
        task = tasks->oldest->value;
    }

    if (task->process->watched && !system->options.whole_machine)
        sight_admit(system, BLIND_PROCESSES, BYTES_ABSENT);
    remove_task(system, task, NULL);
}

static struct task *add_task(struct system *system, int64_t id, struct process *process)
{
    struct task *task = memory_new(sizeof *task);

    *task = (struct task){.id = id, .process = process};
    process->task_count++;
    table_put(&system->processes.tasks, TABLE_KEY(id))->value = task;

    return task;
}

/* Inside a PID namespace, a fork returns another number than the child's lines have. */
static struct task *rename_unseen(struct system *system, int64_t id)
{
    struct processes *processes = &system->processes;
    struct task *task = table_remove(&processes->unseen, processes->unseen.oldest);

    family_remember(system, task->id);
    forget_id(&processes->tasks, task->id);
    if (task->process->pid == task->id)
        task->process->pid = id;
    task->id = id;
    table_put(&processes->tasks, TABLE_KEY(id))->value = task;

    return task;
}

static struct task *add_stranger(struct system *system, int64_t id,
                                 const struct system_event *event)
{
    struct processes *processes = &system->processes;
    int64_t parent_id = event ? event->parent : 0;

    if (system->options.whole_machine || parent_id) {
        const struct task *parent = table_get(&processes->tasks, TABLE_KEY(parent_id));
        struct process *process = process_new(system, id, parent ? parent->process : NULL, 0);

        process->parent = parent_id;
        return add_task(system, id, process);
    }

    /* With no sign of a namespace, the log just lacks the lines of those that were made. */
    if (processes->unseen.count && processes->has_namespace)
        return rename_unseen(system, id);

    if (!processes->first || id == system->options.input->pid) {
        struct process *process = process_new(system, id, NULL, 0);

        processes->first = processes->first ? processes->first : process;
        return add_task(system, id, process);
    }

    struct task *task = add_task(system, id, processes->first);

    task->guessed = true;
    return task;
}

/* What no thread would do to its own process. */
static bool shows_own_process(const struct system_event *event)
{
    return event->action == SYSTEM_EXEC || event->action == SYSTEM_CHDIR ||
           (event->action == SYSTEM_DUP && event->result.known && event->result.number <= 2);
}

static void split_off(struct system *system, struct task *task)
{
    struct process *old = task->process;

    task->guessed = false;
    if (old->task_count == 1)
        return;

    task->process = process_new(system, task->id, old, 0);
    task->process->parent = 0;
    task->process->task_count = 1;
    old->task_count--;
}

/* In a log without exits, only its parent tells a new process from an old one with the same id. */
static bool is_reused(struct system *system, const struct task *task,
                      const struct system_event *event)
{
    if (!event || !event->parent || event->parent == task->process->parent)
        return false;

    const struct task *parent = table_get(&system->processes.tasks, TABLE_KEY(event->parent));

    return !task->process->watched && parent && parent->process->watched;
}

struct process *processes_enter(struct system *system, int64_t id, const struct system_event *event)
{
    struct processes *processes = &system->processes;
    struct task *task = processes->current;

    make_room(system);
    if (!processes->current || task->id != id) {
        struct table_entry *entry = table_find(&processes->tasks, TABLE_KEY(id));

        task = entry ? entry->value : NULL;
        if (entry)
            table_touch(&processes->tasks, entry);
    }

    if (task && is_reused(system, task, event)) {
        remove_task(system, task, NULL);
        task = NULL;
    }

    bool was_made = task ? !task->seen : processes->unseen.count > 0;

    if (!task)
        task = add_stranger(system, id, event);
    if (was_made) {
        forget_id(&processes->unseen, id);
        processes->followed = true;
    }
    if (task->guessed && event && shows_own_process(event))
        split_off(system, task);

    task->seen = true;
    processes->current = task;
    return task->process;
}

struct process *processes_find(struct system *system, int64_t id)
{
    const struct processes *processes = &system->processes;
    const struct task *task = table_get(&processes->tasks, TABLE_KEY(id));

    if (processes->first_inner_pid)
        return id == processes->first_inner_pid ? processes->first : NULL;

    return task ? task->process : NULL;
}

void processes_spawn(struct system *system, struct process *parent,
                     const struct system_event *event)
{
    int64_t id = event->target.logged;
    struct task *old = table_get(&system->processes.tasks, TABLE_KEY(id));

    /* A namespace that was made under the trace counts from 1, and holds no strangers. */
    system->processes.has_namespace |= id < system->filter.first_task;
    if (event->target.inner != id)
        family_remember(system, event->target.inner);
    if (event->action == SYSTEM_SPAWNED)
        return;

    if (event->flags & SYSTEM_UNTRACED) {
        if (parent->watched)
            sight_admit(system, BLIND_UNTRACED, BYTES_ABSENT);
        return;
    }

    if (old && old->process == parent && !old->guessed)
        return;

    /* The child's step names its parent, which must have one by then. */
    if (!(event->flags & SYSTEM_THREAD))
        process_actor(system, parent);

    struct process *process =
        event->flags & SYSTEM_THREAD ? parent : process_new(system, id, parent, event->flags);
    bool seen = old && old->guessed;

    process->task_count++;
    if (old)
        remove_task(system, old, NULL);

    struct task *task = add_task(system, id, process);

    process->task_count--;
    task->seen = seen;
    if (!seen)
        table_put(&system->processes.unseen, TABLE_KEY(task->id))->value = task;
}

void processes_exit(struct system *system, const struct system_event *event)
{
    struct task *task = system->processes.current;
    struct process *process = task->process;

    if (!(event->flags & SYSTEM_NO_RESULT)) {
        remove_task(system, task, event);
    } else if (!task->guessed) {
        process->exiting = true;
        process->status = event->number;
    }
}

static bool is_cut_short(const struct system *system, const struct task *task)
{
    const struct process *process = task->process;

    return process->watched && task->seen && !process->exiting &&
           (process->pid == system->family.head_pid || process->pid == system->streams.speaker);
}

static void admit_remains(struct system *system, const struct task *task)
{
    const struct process *process = task->process;

    if (!process->watched)
        return;

    if (task->seen && process->exiting)
        sight_admit(system, BLIND_EXIT_LINE, BYTES_ABSENT);
    else if (task->seen)
        sight_admit(system, BLIND_SURVIVOR, process->image->program);
    else if (!system->processes.followed)
        sight_admit(system, BLIND_UNFOLLOWED, BYTES_ABSENT);
    else if (task->id == process->pid || filter_shows_every_thread(system))
        sight_admit(system, BLIND_MISSING,
                    arena_printf(&system->arena, "%lld", (long long)task->id));
}

static void admit_all_remains(struct system *system)
{
    TABLE_EACH (entry, &system->processes.tasks) {
        if (is_cut_short(system, entry->value)) {
            sight_admit(system, BLIND_CUT, BYTES_ABSENT);
            return;
        }
    }

    TABLE_EACH (entry, &system->processes.tasks)
        admit_remains(system, entry->value);
}

void processes_finish(struct system *system)
{
    struct processes *processes = &system->processes;

    /* A log of a whole machine need not show exits. */
    if (!system->options.whole_machine)
        admit_all_remains(system);

    while (processes->tasks.oldest)
        remove_task(system, table_remove(&processes->tasks, processes->tasks.oldest), NULL);

    table_free(&processes->tasks, NULL);
    table_free(&processes->unseen, NULL);
}
