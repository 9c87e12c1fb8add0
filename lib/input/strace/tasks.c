#include "input/strace/tasks.h"

#include "base/memory.h"

enum {
    TASK_LIMIT = 32768,
    HELD_LIMIT = 32 << 20,
    KEPT_BUFFER_LIMIT = 512,
    LOOKAHEAD_LIMIT = 1 << 20,
};

static void free_task(void *value)
{
    struct strace_task *task = value;

    buffer_free(&task->arguments);
    free(task);
}

/* Only now does the log show what the parent calls its child. */
static void emit_spawned(struct strace_call call, int64_t child)
{
    static const struct syscall spawned = {"", "", .action = SYSTEM_SPAWNED};

    call.syscall = &spawned;
    call.result.value = child;
    if (call.result.inner_value != child)
        strace_call_emit(&call);
}

void strace_task_resume(struct strace_tasks *tasks, struct strace_task *task,
                        const struct strace_call *second_half)
{
    struct strace_call call = task->call;

    if (!call.syscall)
        return;

    tasks->held_size -= task->arguments.size;
    buffer_add(&task->arguments, second_half->arguments);
    call.arguments = buffer_bytes(&task->arguments);
    call.result = second_half->result;

    /* What was read is on the second line, and had not arrived before it. */
    if (strace_call_transfers(&call, SYSTEM_READS)) {
        call.line = second_half->line;
        call.when = second_half->when;
    }

    if (!task->emitted && call.result.ending != ENDING_RESTARTED)
        strace_call_emit(&call);
    if (call.syscall->action == SYSTEM_SPAWN)
        table_forget(&tasks->spawning, TABLE_KEY(task->printed));
    if (call.syscall->action == SYSTEM_SPAWN && task->emitted)
        emit_spawned(call, task->child);

    task->call.syscall = NULL;
    buffer_clear(&task->arguments);
    if (task->arguments.capacity > KEPT_BUFFER_LIMIT)
        buffer_free(&task->arguments);
}

void strace_task_abandon(struct strace_tasks *tasks, struct strace_task *task)
{
    strace_task_resume(tasks, task, &(struct strace_call){.result.ending = ENDING_UNKNOWN});
}

static void admit_limit(struct reader *reader)
{
    coverage_lower_all(&reader->coverage);
    reader_gap_once(
        reader, source_line_number(reader->source), "limit",
        "more than 32768 threads, or 32 MB of unfinished calls; some results are missing");
}

void strace_task_suspend(struct strace_tasks *tasks, struct strace_task *task,
                         const struct strace_call *call)
{
    strace_task_abandon(tasks, task);

    task->call = *call;
    task->emitted = false;
    buffer_set(&task->arguments, call->arguments);
    tasks->held_size += call->arguments.size;

    if (call->syscall->action == SYSTEM_SPAWN) {
        table_put(&tasks->spawning, TABLE_KEY(task->printed))->value = task;
    } else if (strcmp(call->syscall->name, "close") == 0) {
        /* Another thread may be given the same number before this call returns. */
        struct strace_call early = *call;

        strace_call_emit(&early);
        task->emitted = true;
    } else if (strace_call_transfers(call, SYSTEM_WRITES)) {
        strace_call_announce_write(*call);
    }

    if (tasks->held_size > HELD_LIMIT) {
        admit_limit(tasks->reader);
        strace_task_abandon(tasks, task);
    }
}

void strace_tasks_remove(struct strace_tasks *tasks, struct strace_task *task)
{
    strace_task_abandon(tasks, task);
    if (tasks->current == task)
        tasks->current = NULL;

    free_task(table_forget(&tasks->by_id, TABLE_KEY(task->printed)));
}

static struct strace_task *add_task(struct strace_tasks *tasks, int64_t printed, int64_t pid)
{
    struct strace_task *oldest =
        tasks->by_id.count >= TASK_LIMIT ? tasks->by_id.oldest->value : NULL;

    if (oldest) {
        if (oldest->call.syscall)
            admit_limit(tasks->reader);
        strace_tasks_remove(tasks, oldest);
    }

    struct strace_task *task = memory_new(sizeof *task);

    task->printed = printed;
    task->pid = pid;
    table_put(&tasks->by_id, TABLE_KEY(printed))->value = task;

    return task;
}

void strace_tasks_expect(struct strace_tasks *tasks, int64_t pid)
{
    if (pid > 0 && !table_find(&tasks->by_id, TABLE_KEY(pid)))
        add_task(tasks, pid, pid);
}

/* The thread that this line, which lies ahead, shows to have made `child`, or NULL. */
static struct strace_task *spawner_in(struct strace_tasks *tasks, struct bytes text, int64_t child)
{
    struct strace_line line;
    struct strace_result result;

    strace_line_parse(bytes_trim(text), &line);
    if (line.kind != LINE_RESUMED)
        return NULL;

    strace_take_result(&line.body, &result);
    return result.value == child ? table_get(&tasks->spawning, TABLE_KEY(line.pid)) : NULL;
}

/* Reading ahead is paid for by lines that were read, which keeps the whole linear. */
static struct strace_task *read_ahead_for_spawner(struct strace_tasks *tasks, int64_t child)
{
    struct source *source = tasks->reader->source;
    struct strace_task *spawner = NULL;
    size_t limit =
        tasks->lookahead_credit < LOOKAHEAD_LIMIT ? tasks->lookahead_credit : LOOKAHEAD_LIMIT;
    size_t start = 0;
    size_t searched = 0;

    while (!spawner && searched < limit) {
        struct bytes window = bytes_head(source_peek(source, searched + 1), limit);
        struct bytes fresh = bytes_from(window, searched);

        if (!fresh.size)
            break;

        const char *newline = memchr(fresh.data, '\n', fresh.size);

        searched = newline ? (size_t)(newline + 1 - window.data) : window.size;
        if (newline) {
            spawner = spawner_in(tasks, bytes_between(window.data + start, newline), child);
            start = searched;
        }
    }

    tasks->lookahead_credit -= searched;
    return spawner;
}

/* Emits the unfinished call that made `child`, since the child's own calls depend on it. */
static void emit_spawn_early(struct strace_tasks *tasks, struct strace_line *line, int64_t child)
{
    struct strace_task *spawner = NULL;

    if (tasks->spawning.count > 1) {
        buffer_set(&tasks->line, line->body);
        line->body = buffer_bytes(&tasks->line);
        spawner = read_ahead_for_spawner(tasks, child);
    }
    if (!spawner)
        spawner = tasks->spawning.oldest->value;

    struct strace_call call = spawner->call;

    call.arguments = buffer_bytes(&spawner->arguments);
    call.result =
        (struct strace_result){.ending = ENDING_VALUE, .value = child, .inner_value = child};
    strace_call_emit(&call);

    spawner->emitted = true;
    spawner->child = child;
    table_forget(&tasks->spawning, TABLE_KEY(spawner->printed));
}

/* On standard error, lines have ids only while there are several threads. */
static struct strace_task *find_unprinted(struct strace_tasks *tasks)
{
    int64_t none = 0;
    struct strace_task *first = table_get(&tasks->by_id, TABLE_KEY(none));

    if (first)
        return first;

    return tasks->by_id.count ? tasks->by_id.oldest->value
                              : add_task(tasks, none, tasks->unprinted_pid);
}

/* Gives the first thread the id that its lines have from now on. */
static struct strace_task *name_unprinted(struct strace_tasks *tasks, struct strace_task *task,
                                          int64_t printed)
{
    bool spawning = table_forget(&tasks->spawning, TABLE_KEY(task->printed));

    table_forget(&tasks->by_id, TABLE_KEY(task->printed));

    task->printed = printed;
    table_put(&tasks->by_id, TABLE_KEY(printed))->value = task;
    if (spawning)
        table_put(&tasks->spawning, TABLE_KEY(printed))->value = task;

    return task;
}

static struct strace_task *find_new(struct strace_tasks *tasks, struct strace_line *line)
{
    int64_t none = 0;
    struct strace_task *first = table_get(&tasks->by_id, TABLE_KEY(none));

    /* A thread in the middle of a call can only resume it, and a new one has nothing to resume. */
    if (first && (line->kind == LINE_RESUMED || !first->call.syscall))
        return name_unprinted(tasks, first, line->pid);

    if (tasks->spawning.count)
        emit_spawn_early(tasks, line, line->pid);

    return add_task(tasks, line->pid, line->pid);
}

struct strace_task *strace_tasks_find(struct strace_tasks *tasks, struct strace_line *line)
{
    tasks->lookahead_credit += 4 * line->body.size + 1024;

    if (!tasks->current || tasks->current->printed != line->pid) {
        struct strace_task *task =
            line->pid ? table_get(&tasks->by_id, TABLE_KEY(line->pid)) : find_unprinted(tasks);

        tasks->current = task ? task : find_new(tasks, line);
    }

    return tasks->current;
}

void strace_tasks_free(struct strace_tasks *tasks)
{
    table_free(&tasks->by_id, free_task);
    table_free(&tasks->spawning, NULL);
    buffer_free(&tasks->line);
}
