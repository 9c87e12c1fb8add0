/*
 * The threads of one strace log, and the calls that they have begun. strace prints a call in two
 * halves when another thread's line comes between, and a new thread's lines can come before the
 * call that made it has returned. This puts both right.
 */
#ifndef INPUT_STRACE_TASKS_H
#define INPUT_STRACE_TASKS_H

#include "base/table.h"
#include "input/strace/call.h"

struct strace_task {
    int64_t printed; /* the id on its lines */
    int64_t pid;     /* the id in events: the same, unless it was not known at first */
    int64_t last_time;

    /* The call in progress, if `syscall` is set. */
    struct strace_call call;
    struct buffer arguments;
    bool emitted;
    int64_t child; /* of a clone or a fork that was emitted */
};

/* A zeroed struct with its `reader` set is ready. */
struct strace_tasks {
    struct reader *reader;
    struct table by_id;
    struct strace_task *current;
    struct table spawning; /* those in the middle of a clone or a fork */
    int64_t unprinted_pid; /* of the thread whose lines have no id, or 0 */
    size_t held_size;
    size_t lookahead_credit;
    struct buffer line;
};

/* The thread that a line belongs to. May move `line->body` to a copy, in order to read ahead. */
struct strace_task *strace_tasks_find(struct strace_tasks *tasks, struct strace_line *line);

/* Notes a thread that a finished call has made. */
void strace_tasks_expect(struct strace_tasks *tasks, int64_t pid);

/* Keeps the first half of a call. */
void strace_task_suspend(struct strace_tasks *tasks, struct strace_task *task,
                         const struct strace_call *call);

/* Emits the call in progress, if any, with the rest of its arguments and its result. */
void strace_task_resume(struct strace_tasks *tasks, struct strace_task *task,
                        const struct strace_call *second_half);

/* The same for a call whose end the log never shows. */
void strace_task_abandon(struct strace_tasks *tasks, struct strace_task *task);

void strace_tasks_remove(struct strace_tasks *tasks, struct strace_task *task);
void strace_tasks_free(struct strace_tasks *tasks);

#endif
