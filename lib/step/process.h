/*
 * A `process` step as a struct, and the table that tells what such a step means for the processes
 * that came before it. step.h says how a step and its struct stay the same.
 */
#ifndef STEP_PROCESS_H
#define STEP_PROCESS_H

#include "base/buffer.h"
#include "base/table.h"
#include "step/head.h"

#define PROCESS_RUNNING INT64_MIN

struct process {
    struct step_head head;
    int64_t pid;
    int64_t parent;
    struct bytes exe;
    struct bytes program;
    struct bytes cwd;
    struct bytes argv;        /* JSON */
    struct bytes environment; /* JSON */
    bool argv_cut;
    bool forked;
    bool speaks;

    /* How it ended. */
    int64_t status; /* or PROCESS_RUNNING */
    struct bytes signal;
    enum truth client_left;
};

/* A process with no field. Start from this, since a zero status is an end. */
extern const struct process blank_process;

/* The script of an interpreter, or else the executable. */
static inline struct bytes process_program(const struct process *process)
{
    return process->program.data ? process->program : process->exe;
}

/* Appends "exit 1" or "killed by SIGTERM", for a process that has ended. */
void process_write_ending(struct buffer *out, const struct process *process);

/* The latest program of each pid, with whatever a stage keeps of it. A zeroed struct is empty. */
struct process_table {
    struct table by_pid;
    struct buffer key;
    bool is_merged; /* servers that were recorded apart may have equal pids */

    /* If not 0, the pid that was used longest ago is forgotten beyond so many. */
    size_t limit;

    /* Given the value of each pid that is forgotten. May be NULL. */
    void (*release)(void *value);
};

enum process_change {
    PROCESS_BEGINS,   /* its pid is new, or is used again */
    PROCESS_RUNS,     /* a fork goes on to its first program */
    PROCESS_REPLACES, /* a program makes way for another */
    PROCESS_SPEAKS,   /* a known process turns out to be the server */
    PROCESS_ENDS,
};

struct process_news {
    enum process_change change;
    void *own;     /* the value of its pid; NULL if that is unknown or had ended */
    void *parent;  /* the value of its parent, or NULL */
    void *starter; /* the program that it replaces, or else its parent */
};

/* Takes note of an end. A stage follows up the changes that it keeps with process_table_put. */
struct process_news process_table_take(struct process_table *table, const struct process *process);

/* Makes `value` that of the process's pid. Returns the one before, which is the caller's again. */
void *process_table_put(struct process_table *table, const struct process *process, void *value);

/* The value of a pid, even if it has ended, or NULL. */
void *process_table_get(struct process_table *table, struct bytes server, int64_t pid);

/* Forgets every process, and keeps the settings. */
void process_table_free(struct process_table *table);

#endif
