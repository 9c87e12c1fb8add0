/* The processes of a run, their threads, and the call that each belongs to. */
#ifndef ASSEMBLE_SYSTEM_PROCESS_H
#define ASSEMBLE_SYSTEM_PROCESS_H

#include "assemble/system/effect.h"

struct system;

/* A program as it was started. A child shares its parent's until it starts another. */
struct image {
    size_t references;
    struct arena arena;
    struct bytes exe;
    struct bytes program;
    struct bytes argv;
    bool argv_cut;
    uint64_t identity;
    struct flow_list carried; /* by the arguments */
};

struct process {
    int64_t pid;
    int64_t parent;
    size_t task_count;
    struct image *image;
    uint64_t logged_exe; /* a hash of the program's name, in a log that repeats it */
    struct descriptor_table *descriptors;
    struct buffer cwd;
    struct buffer root; /* empty unless it has changed its root */
    bool has_own_umask; /* it is not the one that the server was started with */
    uint32_t umask;

    bool watched;   /* it is in the server's family */
    bool announced; /* a `process` step has shown its present program */
    bool forked;    /* it still runs its parent's program */
    bool exiting;   /* it has asked to exit, with `status` */
    int64_t status;

    struct occasion born;
    struct occasion owner; /* the call that all that it does belongs to, if `mark` is set */
    struct actor actor;

    struct postponed missed_exec; /* perhaps only a step in a search of PATH */
};

struct task {
    int64_t id;
    struct process *process;
    bool seen;    /* the log has a line of its own */
    bool guessed; /* the log never showed where it came from, so it is taken for a thread */
};

struct processes {
    struct table tasks;
    struct table unseen; /* tasks that were made and have not been heard from */
    struct task *current;
    struct process *first;
    int64_t first_inner_pid; /* what /proc calls the first process, if not its pid */
    bool has_namespace;      /* a fork has returned a number from inside a PID namespace */
    bool has_first_umask;
    uint32_t first_umask;
    bool followed; /* some task that was made has been heard from */
    size_t image_size;
    size_t directories_size;
};

/* The process that an event is of, which is added if it is new. `event` is NULL for bytes. */
struct process *processes_enter(struct system *system, int64_t id,
                                const struct system_event *event);

/* The process that has this id under /proc, or NULL. */
struct process *processes_find(struct system *system, int64_t id);

/* Takes SPAWN and EXIT. */
void processes_spawn(struct system *system, struct process *parent,
                     const struct system_event *event);
void processes_exit(struct system *system, const struct system_event *event);

/* Ends the processes that remain, and admits what that leaves unseen. */
void processes_finish(struct system *system);

/* With no tasks yet. `parent` may be NULL, and `flags` are those of its SPAWN. */
struct process *process_new(struct system *system, int64_t pid, struct process *parent,
                            uint32_t flags);

/* Frees the process. `ending` is NULL if the log does not show how it ended. */
void process_end(struct system *system, struct process *process, const struct system_event *ending);

/* Replaces a process's `cwd` or `root`, whose sizes count towards the limit on processes. */
void process_set_directory(struct system *system, struct buffer *directory, struct bytes path);

/* Takes UMASK. */
void process_set_umask(struct system *system, struct process *process,
                       const struct system_event *event);

/* Takes EXEC. */
void process_exec(struct system *system, struct process *process, const struct event *event);

/* Adds a failed start that no successful one has explained. */
void process_settle_exec(struct system *system, struct process *process);

struct image *image_new(struct system *system, struct bytes exe, struct bytes program,
                        struct bytes argv);
void image_release(struct system *system, struct image *image);

/* Where in the conversation the process is now. */
struct occasion process_occasion(struct system *system, const struct process *process);

/* Who it is now, or NULL if it is not watched. The first use announces the process. */
const struct actor *process_actor(struct system *system, struct process *process);

/* Adds a `process` step with what `note` says and all that is known of the process. */
void process_announce(struct system *system, struct process *process, struct process_note note);

#endif
