/* The threads and processes of a log. membership.c says which of them are the server's. */
#include "assemble/system/family.h"

#include "base/memory.h"

enum {
    TASK_LIMIT = 16384,
    DIRECTORIES_LIMIT = 8 << 20,

    /* In nanoseconds. The SDKs' clients wait two seconds before they stop a server. */
    SERVER_GRACE = 1500000000,
    CHILD_GRACE = 1000000000,
    BUSY_SPAN = 1000000000,
    BURST_SIZE = 200,
    ID_LIMIT = 1 << 22, /* the kernel's PID_MAX_LIMIT */
    IDS_ON_A_PAGE = 4096,
};

/* A thread. */
struct family_task {
    int64_t id;
    struct live_process *process;
    bool seen;    /* the log has a line of its own */
    bool guessed; /* the log never showed where it came from, so it is taken for a thread */
};

/* Members may still ask for one of their own by an id that it once had. */
static void remember_id(struct family *family, int64_t id)
{
    const int64_t page = id / IDS_ON_A_PAGE;

    if (id <= 0 || id >= ID_LIMIT)
        return;

    struct table_entry *entry = table_put(&family->ids, TABLE_KEY(page));

    if (!entry->value)
        entry->value = memory_new(IDS_ON_A_PAGE / 8);
    ((uint8_t *)entry->value)[id % IDS_ON_A_PAGE / 8] |= (uint8_t)(1 << id % 8);
}

static bool is_remembered(const struct family *family, int64_t id)
{
    const int64_t page = id / IDS_ON_A_PAGE;
    const uint8_t *bits = id > 0 ? table_get(&family->ids, TABLE_KEY(page)) : NULL;

    return bits && bits[id % IDS_ON_A_PAGE / 8] >> id % 8 & 1;
}

static bool is_server(const struct family *family, const struct live_process *process)
{
    return process->pid == family->head_pid || process->pid == family->speaker;
}

/* The recorder also knows of a server that never read the end of its input, and of orphans. */
static bool recorder_says(const struct family *family, const char *key)
{
    const json_t *value =
        json_object_get(json_object_get(family->log->options.manifest, "ending"), key);

    return json_is_true(value) || json_integer_value(value) > 0;
}

static bool lingers(const struct family *family, const struct live_process *process, bool is_at_end)
{
    int64_t waited = family->log->when.nanoseconds - family->deserted_at.nanoseconds;

    if (process->pid == family->speaker)
        return (family->client_left && waited >= SERVER_GRACE) ||
               (!is_at_end && recorder_says(family, "outlived_input"));

    if (recorder_says(family, "left_running"))
        return family->server_ended && (is_at_end || waited >= CHILD_GRACE);

    return family->server_ended && family->client_left && waited >= CHILD_GRACE;
}

/* A program that is still loading under the tracer, or cleaning up, has had no chance to exit. */
static bool is_busy(const struct family *family, const struct live_process *process)
{
    return process->busy_at.nanoseconds &&
           family->log->when.nanoseconds - process->busy_at.nanoseconds < BUSY_SPAN;
}

static void count_event(const struct family *family, struct live_process *process)
{
    struct moment now = family->log->when;

    if (++process->event_count % BURST_SIZE)
        return;

    if (now.nanoseconds - process->burst_began.nanoseconds < BUSY_SPAN)
        process->busy_at = now;
    process->burst_began = now;
}

static void note_lingering(struct family *family, struct live_process *process, bool is_at_end)
{
    if (!process->watched || process->exiting || process->has_lingered || !family->client_spoke ||
        family->log->options.whole_machine || is_busy(family, process) ||
        !lingers(family, process, is_at_end))
        return;

    struct effect effect = blank_effect;

    effect.op = OP_LINGER;
    effect.ok = TRUTH_TRUE;
    effect.target = process->image->program;
    process->has_lingered = true;
    process_add_effect(process, &effect);
}

void family_take_stop(struct family *family, struct live_process *process)
{
    note_lingering(family, process, false);
}

static void end_process(struct family *family, struct live_process *process,
                        const struct system_event *ending)
{
    bool knows_client =
        is_server(family, process) && family->client_spoke && !family->log->options.whole_machine;

    if (!ending || bytes_is(ending->text, "SIGKILL"))
        note_lingering(family, process, !ending);

    if (ending && process->pid == family->speaker) {
        family->server_ended = true;
        family->deserted_at = family->log->when;
    }

    if (family->first == process)
        family->first = NULL;
    process_end(process, ending, knows_client ? truth_of(family->client_left) : TRUTH_UNSTATED);
}

static void remove_task(struct family *family, struct family_task *task,
                        const struct system_event *ending)
{
    if (task->process->watched)
        remember_id(family, task->id);

    table_forget(&family->tasks, TABLE_KEY(task->id));
    table_forget(&family->unseen, TABLE_KEY(task->id));
    if (family->current == task)
        family->current = NULL;

    if (!--task->process->task_count)
        end_process(family, task->process, ending);
    free(task);
}

/* Others' processes go first, and then the one that has been silent the longest. */
static void make_room(struct family *family)
{
    struct table *tasks = &family->tasks;

    if (tasks->count < TASK_LIMIT && family->processes->directories_size < DIRECTORIES_LIMIT)
        return;

    struct family_task *task = tasks->oldest->value;

    for (int tries = 0; task->process->watched && tries < 8; tries++) {
        table_touch(tasks, tasks->oldest);
        task = tasks->oldest->value;
    }

    if (task->process->watched && !family->log->options.whole_machine)
        system_log_admit(family->log, BLIND_PROCESSES, BYTES_ABSENT);
    remove_task(family, task, NULL);
}

static struct family_task *add_task(struct family *family, int64_t id, struct live_process *process)
{
    struct family_task *task = memory_new(sizeof *task);

    *task = (struct family_task){.id = id, .process = process};
    process->task_count++;
    table_put(&family->tasks, TABLE_KEY(id))->value = task;

    return task;
}

/* Inside a PID namespace, a fork returns another number than the child's lines have. */
static struct family_task *rename_unseen(struct family *family, int64_t id)
{
    struct family_task *task = table_remove(&family->unseen, family->unseen.oldest);

    remember_id(family, task->id);
    table_forget(&family->tasks, TABLE_KEY(task->id));
    if (task->process->pid == task->id)
        task->process->pid = id;
    task->id = id;
    table_put(&family->tasks, TABLE_KEY(id))->value = task;

    return task;
}

static struct family_task *add_stranger(struct family *family, int64_t id,
                                        const struct system_event *event)
{
    int64_t parent_id = event ? event->parent : 0;

    if (family->log->options.whole_machine || parent_id) {
        struct live_process *process =
            process_new(family->processes, id, family_find(family, parent_id), 0);

        process->parent = parent_id;
        process->is_latecomer = family->found && parent_id;
        return add_task(family, id, process);
    }

    /* With no sign of a namespace, the log just lacks the lines of those that were made. */
    if (family->unseen.count && family->has_namespace)
        return rename_unseen(family, id);

    if (!family->first || id == family->log->options.input->pid) {
        struct live_process *process = process_new(family->processes, id, NULL, 0);

        family->first = family->first ? family->first : process;
        return add_task(family, id, process);
    }

    struct family_task *task = add_task(family, id, family->first);

    task->guessed = true;
    return task;
}

/* What no thread would do to its own process. */
static bool shows_own_process(const struct system_event *event)
{
    return event->action == SYSTEM_EXEC || event->action == SYSTEM_CHDIR ||
           (event->action == SYSTEM_DUP && event->result.known && event->result.number <= 2);
}

static void split_off(struct family *family, struct family_task *task)
{
    struct live_process *old = task->process;

    task->guessed = false;
    if (old->task_count == 1)
        return;

    task->process = process_new(family->processes, task->id, old, 0);
    task->process->parent = 0;
    task->process->task_count = 1;
    old->task_count--;
}

/* In a log without exits, only its parent tells a new process from an old one with the same id. */
static bool is_reused(struct family *family, const struct family_task *task,
                      const struct system_event *event)
{
    if (!event || !event->parent || event->parent == task->process->parent)
        return false;

    /* An orphan has a new parent too, but keeps its login. */
    if (!task->seen && event->login && family->head_login)
        return event->login != family->head_login;

    const struct live_process *parent = family_find(family, event->parent);

    return !task->process->watched && parent && parent->watched;
}

struct live_process *family_enter(struct family *family, int64_t id,
                                  const struct system_event *event)
{
    struct family_task *task = family->current;

    make_room(family);
    if (!family->current || task->id != id) {
        struct table_entry *entry = table_find(&family->tasks, TABLE_KEY(id));

        task = entry ? entry->value : NULL;
        if (entry)
            table_touch(&family->tasks, entry);
    }

    if (task && is_reused(family, task, event)) {
        remove_task(family, task, NULL);
        task = NULL;
    }

    bool was_made = task ? !task->seen : family->unseen.count > 0;

    if (!task)
        task = add_stranger(family, id, event);
    if (was_made) {
        table_forget(&family->unseen, TABLE_KEY(id));
        family->followed = true;
    }
    if (task->guessed && event && shows_own_process(event))
        split_off(family, task);

    task->seen = true;
    family->current = task;
    count_event(family, task->process);
    return task->process;
}

struct live_process *family_find(const struct family *family, int64_t id)
{
    const struct family_task *task = table_get(&family->tasks, TABLE_KEY(id));

    return task ? task->process : NULL;
}

struct live_process *family_find_in_proc(const struct family *family, int64_t id)
{
    if (family->first_inner_pid)
        return id == family->first_inner_pid ? family->first : NULL;

    return family_find(family, id);
}

void family_take_spawn(struct family *family, struct live_process *parent,
                       const struct system_event *event)
{
    int64_t id = event->target.logged;
    struct family_task *old = table_get(&family->tasks, TABLE_KEY(id));

    /* A namespace that was made under the trace counts from 1, and holds no strangers. */
    family->has_namespace |= id < family->filter->first_task;
    if (event->target.inner != id)
        remember_id(family, event->target.inner);
    if (event->action == SYSTEM_SPAWNED)
        return;

    if (event->flags & SYSTEM_UNTRACED) {
        if (parent->watched)
            system_log_admit(family->log, BLIND_UNTRACED, BYTES_ABSENT);
        return;
    }

    if (old && old->process == parent && !old->guessed)
        return;

    /* Such a log has a call once it has returned, so the child may have come first. */
    family->has_spawns |= parent->watched;
    if (family->log->options.whole_machine && (!parent->watched || (old && old->seen)))
        return;

    /* The child's step names its parent, which must have one by then. */
    if (!(event->flags & SYSTEM_THREAD))
        process_author(parent);

    struct live_process *process = event->flags & SYSTEM_THREAD
                                       ? parent
                                       : process_new(family->processes, id, parent, event->flags);
    bool seen = old && old->guessed;

    process->task_count++;
    if (old)
        remove_task(family, old, NULL);

    struct family_task *task = add_task(family, id, process);

    process->task_count--;
    task->seen = seen;
    if (!seen)
        table_put(&family->unseen, TABLE_KEY(task->id))->value = task;
}

void family_take_exit(struct family *family, const struct system_event *event)
{
    struct family_task *task = family->current;
    struct live_process *process = task->process;

    if (!(event->flags & SYSTEM_NO_RESULT)) {
        remove_task(family, task, event);
    } else if (!task->guessed) {
        process->exiting = true;
        process->status = event->number;
    }
}

static bool is_cut_short(const struct family *family, const struct family_task *task)
{
    const struct live_process *process = task->process;

    return process->watched && task->seen && !process->exiting && is_server(family, process);
}

static void admit_remains(struct family *family, const struct family_task *task)
{
    const struct live_process *process = task->process;

    if (!process->watched)
        return;

    if (task->seen && process->exiting)
        system_log_admit(family->log, BLIND_EXIT_LINE, BYTES_ABSENT);
    else if (task->seen)
        system_log_admit(family->log, BLIND_SURVIVOR, process->image->program);
    else if (!family->followed)
        system_log_admit(family->log, BLIND_UNFOLLOWED, BYTES_ABSENT);
    else if (task->id == process->pid || filter_shows_every_thread(family->filter))
        system_log_admit(family->log, BLIND_MISSING,
                         arena_printf(&family->log->arena, "%lld", (long long)task->id));
}

static void admit_all_remains(struct family *family)
{
    TABLE_EACH (entry, &family->tasks) {
        if (is_cut_short(family, entry->value)) {
            system_log_admit(family->log, BLIND_CUT, BYTES_ABSENT);
            return;
        }
    }

    TABLE_EACH (entry, &family->tasks)
        admit_remains(family, entry->value);
}

void family_end_all(struct family *family)
{
    /* A log of a whole machine need not show exits. */
    if (!family->log->options.whole_machine)
        admit_all_remains(family);

    while (family->tasks.oldest)
        remove_task(family, table_remove(&family->tasks, family->tasks.oldest), NULL);

    table_free(&family->tasks, NULL);
    table_free(&family->unseen, NULL);
}

bool family_begins_again(const struct family *family, const struct system_event *event)
{
    /* Outside a namespace, a child that has not been heard from cannot turn up under another id. */
    size_t unheard = family->has_namespace ? 0 : family->unseen.count;

    return event->action == SYSTEM_EXEC && family->rule == FAMILY_ALL &&
           family->tasks.count == unheard && !family->log->options.install &&
           !family_find(family, event->pid);
}

void family_restart(struct family *family)
{
    family_end_all(family);
    family->speaker = 0;
    family->found = family->client_spoke = family->client_left = family->server_ended = false;
}

enum kinship family_kinship(const struct family *family, int64_t id)
{
    const struct live_process *process = family_find(family, id);

    if (process)
        return process->watched ? KIN_MEMBER : KIN_STRANGER;
    if (id == family->first_inner_pid || is_remembered(family, id))
        return KIN_MEMBER;

    return family->log->options.whole_machine || family->log->admitted[BLIND_ATTACHED] ||
                   !family->filter->first_task
               ? KIN_UNKNOWN
               : KIN_STRANGER;
}
