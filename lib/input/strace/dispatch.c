#include "input/strace/dispatch.h"

void strace_admit(struct reader *reader, uint64_t line, const char *kind, const char *message)
{
    reader->lines_not_understood++;
    reader_gap(reader, line, kind, BYTES_ABSENT, "%s", message);
}

/* The time of a line with this stamp, if it is the next one. */
static struct moment time_of(const struct dispatcher *dispatcher, struct moment stamp)
{
    if (stamp.clock == CLOCK_KIND_RELATIVE)
        return moment_shift(stamp, dispatcher->now.nanoseconds);

    return stamp.clock == CLOCK_KIND_OF_DAY ? moment_follow_days(dispatcher->now, stamp) : stamp;
}

static bool is_of_file(struct bytes arguments)
{
    int64_t descriptor;

    return bytes_take_integer(&arguments, &descriptor) && bytes_starts(arguments, "</");
}

/*
 * A line is stamped when its call begins, but a read may then wait. Without -T its bytes arrived
 * by the next line. A thread that was silent for longer before the read did its waiting there, in
 * a poll, so the stamp is right. Reading ahead may move the arguments to a copy.
 */
static void time_arrival(struct dispatcher *dispatcher, struct strace_call *call,
                         int64_t silent_since)
{
    struct source *source = call->reader->source;
    struct strace_line next;

    if (call->result.duration >= 0) {
        call->when = moment_shift(call->when, call->result.duration);
        return;
    }

    if (!call->when.clock || is_of_file(call->arguments))
        return;

    if (source_window(source).size < PREFIX_SIZE) {
        buffer_set(&dispatcher->arguments, call->arguments);
        call->arguments = buffer_bytes(&dispatcher->arguments);
    }
    strace_line_parse(bytes_head(source_peek(source, PREFIX_SIZE), PREFIX_SIZE), &next);

    struct moment later = time_of(dispatcher, next.stamp);
    int64_t now = call->when.nanoseconds;

    if (later.clock == call->when.clock && later.nanoseconds > now &&
        later.nanoseconds - now > now - silent_since)
        call->when = later;
}

static void emit_notice(struct dispatcher *dispatcher, uint64_t number, struct system_event notice)
{
    struct event event = reader_event(dispatcher->reader, EVENT_SYSTEM, number);

    event.when = dispatcher->now;
    event.system = notice;
    reader_emit(dispatcher->reader, &event);
}

static void take_exit(struct dispatcher *dispatcher, struct strace_task *task, struct bytes body,
                      uint64_t number)
{
    struct system_event exit = {.action = SYSTEM_EXIT, .pid = task->pid};

    /* A thread that calls execve takes over the first thread's id, and its own id ends. */
    if (bytes_skip(&body, "superseded by execve in pid ") && bytes_take_integer(&body, &exit.pid)) {
        strace_task_abandon(&dispatcher->tasks, task);
        task = table_get(&dispatcher->tasks.by_id, TABLE_KEY(exit.pid));
        if (task)
            strace_task_resume(&dispatcher->tasks, task,
                               &(struct strace_call){.result.ending = ENDING_VALUE});
    } else if (bytes_skip(&body, "killed by ")) {
        exit.text = bytes_cut(&body, ' ');
    } else if (!bytes_skip(&body, "exited with ") || !bytes_take_integer(&body, &exit.number)) {
        strace_admit(dispatcher->reader, number, "not-understood",
                     "not a way for a process to end");
        return;
    }

    if (task)
        strace_tasks_remove(&dispatcher->tasks, task);
    emit_notice(dispatcher, number, exit);
}

static void take_signal(struct dispatcher *dispatcher, const struct strace_task *task,
                        struct bytes body, uint64_t number)
{
    struct system_event signal = {.action = SYSTEM_SIGNAL, .pid = task->pid};
    const char *sender = bytes_find(body, BYTES("si_pid="));

    if (sender) {
        struct bytes rest = bytes_between(sender + strlen("si_pid="), body.data + body.size);

        bytes_take_integer(&rest, &signal.number);
    }

    signal.text = bytes_cut(&body, ' ');
    emit_notice(dispatcher, number, signal);
}

/* When a thread's execve replaces its process, the notice of that can break into the call's line.
 */
static bool take_superseding(struct dispatcher *dispatcher, struct strace_task *task,
                             struct strace_call *call)
{
    const char *notice = bytes_find(call->arguments, BYTES("+++ superseded by execve in pid "));
    const char *end = call->arguments.data + call->arguments.size;

    if (!notice || call->syscall->action != SYSTEM_EXEC || !bytes_ends(call->arguments, " +++"))
        return false;

    call->result.ending = ENDING_VALUE;
    strace_call_emit(call);
    take_exit(dispatcher, task, bytes_between(notice + strlen("+++ "), end), call->line);
    return true;
}

/* False if the line stops before the call's end. */
static bool take_call(struct dispatcher *dispatcher, struct strace_task *task,
                      const struct strace_line *line, const struct syscall *syscall,
                      uint64_t number)
{
    struct strace_call call = {syscall,         dispatcher->reader, task->pid, number,
                               dispatcher->now, line->body,         {0}};

    strace_take_result(&call.arguments, &call.result);

    /* A server's own "main()" on standard error is not the start of some unknown call. */
    if (call.result.ending == ENDING_NONE)
        return !syscall_is_known(line->name) || take_superseding(dispatcher, task, &call);

    bool has_child = syscall->action == SYSTEM_SPAWN && call.result.ending == ENDING_VALUE &&
                     !(line->kind == LINE_RESUMED && task->emitted);
    int64_t child = call.result.value;

    /* A connection goes on being made after a signal. */
    if (call.result.ending == ENDING_RESTARTED && syscall->action == SYSTEM_CONNECT)
        call.result.ending = ENDING_UNKNOWN;

    if (line->kind == LINE_RESUMED) {
        if (task->call.syscall == syscall)
            strace_task_resume(&dispatcher->tasks, task, &call);
        else if (syscall->action != SYSTEM_EXEC)
            strace_admit(dispatcher->reader, number, "not-understood",
                         "the log lacks the first half of this call");
    } else if (call.result.ending == ENDING_UNFINISHED) {
        strace_task_suspend(&dispatcher->tasks, task, &call);
    } else if (call.result.ending != ENDING_RESTARTED &&
               !(syscall->action == SYSTEM_TRANSFER && transfer_is_wakeup(call.arguments))) {
        if (strace_call_transfers(&call, SYSTEM_READS) && call.result.ending == ENDING_VALUE)
            time_arrival(dispatcher, &call, task->last_time);
        strace_call_emit(&call);
    }

    if (has_child)
        strace_tasks_expect(&dispatcher->tasks, child);
    return true;
}

static void admit_detaching(struct dispatcher *dispatcher, uint64_t number)
{
    if (dispatcher->has_detached)
        return;

    dispatcher->has_detached = true;
    for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
        coverage_lower(&dispatcher->reader->coverage, aspect, EXTENT_PARTIAL);
    reader_gap(dispatcher->reader, number, "unseen", BYTES_ABSENT,
               "strace let go of a process that ran on; let it run to the end, without -b execve");
}

bool dispatcher_take(struct dispatcher *dispatcher, struct strace_line *line, uint64_t number)
{
    const struct syscall *syscall = strace_syscall_find(line->name);
    struct strace_task *task = strace_tasks_find(&dispatcher->tasks, line);
    int64_t printed = task->printed;

    dispatcher->now = time_of(dispatcher, line->stamp);
    if (bytes_ends(line->body, "<detached ...>"))
        admit_detaching(dispatcher, number);

    if (line->kind == LINE_EXIT)
        take_exit(dispatcher, task, line->body, number);
    else if (line->kind == LINE_SIGNAL)
        take_signal(dispatcher, task, line->body, number);
    else if (syscall && !take_call(dispatcher, task, line, syscall, number))
        return false;

    task = dispatcher->tasks.current;
    if (task && task->printed == printed)
        task->last_time = dispatcher->now.nanoseconds;
    return true;
}

void dispatcher_finish(struct dispatcher *dispatcher)
{
    TABLE_EACH (entry, &dispatcher->tasks.by_id)
        strace_task_abandon(&dispatcher->tasks, entry->value);
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    strace_tasks_free(&dispatcher->tasks);
    buffer_free(&dispatcher->arguments);
}
