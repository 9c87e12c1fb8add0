/* One process from its start to its end, and the call that it acts for. */
#ifndef ASSEMBLE_SYSTEM_PROCESS_H
#define ASSEMBLE_SYSTEM_PROCESS_H

#include "assemble/system/descriptors.h"

enum {
    ARGV_LIMIT = 256 << 10,
};

/* What the processes of one log share. */
struct live_processes {
    struct system_log *log;
    struct pending *pending;
    struct handles *handles;
    struct flows *flows;

    bool has_first_umask;
    uint32_t first_umask;
    size_t argv_size;
    size_t directories_size;
};

/* A program as it was started. A child shares its parent's until it starts another. */
struct image {
    size_t references;
    struct arena arena;
    struct bytes exe;
    struct bytes program;
    struct bytes argv; /* words, each followed by a NUL */
    bool argv_cut;
    uint64_t identity;
    struct flow_list carried; /* by the arguments */
};

struct live_process {
    struct live_processes *all;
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

    bool is_latecomer; /* a log of a whole machine shows it only after the server */
    bool has_lingered;
    size_t event_count;
    struct moment burst_began; /* the latest stretch of BURST_SIZE events */
    struct moment busy_at;     /* when one last ended soon after it began */

    struct occasion born;
    struct occasion owner; /* the call that all that it does belongs to, if `mark` is set */
    struct author author;

    /* A failed start, which may be only a step in a search of PATH. */
    struct postponed_effect missed_exec;
    struct bytes missed_argv;
};

/* With no tasks yet. `parent` may be NULL, and `flags` are those of its SPAWN. */
struct live_process *process_new(struct live_processes *all, int64_t pid,
                                 struct live_process *parent, uint32_t flags);

/* Frees the process. `ending` is NULL if the log does not show how it ended. */
void process_end(struct live_process *process, const struct system_event *ending,
                 enum truth client_left);

/* Gives it a program of its own, which is yet to be announced. */
void process_set_program(struct live_process *process, struct bytes exe, struct bytes program,
                         struct bytes argv);

/* Replaces its `cwd` or `root`, whose sizes count towards the limit on processes. */
void process_set_directory(struct live_process *process, struct buffer *directory,
                           struct bytes path);

void process_take_umask(struct live_process *process, const struct system_event *event);

/* Adds a failed start that no successful one has explained. */
void process_settle_exec(struct live_process *process);

/* Where in the conversation the process is now. */
struct occasion process_occasion(const struct live_process *process);

/* Who it is now, or NULL if it is not watched. The first use announces the process. */
const struct author *process_author(struct live_process *process);

/* The same for any process, and without announcing it. */
const struct author *process_author_unannounced(struct live_process *process);

/* Adds an effect that a watched process has with the event in hand. */
struct pending_step *process_add_effect(struct live_process *process, const struct effect *effect);

/* Adds a `process` step with what `news` says and all that is known of the process. */
void process_announce(struct live_process *process, struct process news);

/* Words that each end with a NUL as a JSON array, which lies in `arena`. Absent stays absent. */
struct bytes argv_spell(struct bytes words, struct arena *arena);

#endif
