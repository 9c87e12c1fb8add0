/* Which process each line of a log belongs to, and which of those processes are the server's. */
#ifndef ASSEMBLE_SYSTEM_FAMILY_H
#define ASSEMBLE_SYSTEM_FAMILY_H

#include "assemble/system/filter.h"

enum family_rule {
    FAMILY_UNDECIDED,
    FAMILY_ALL,
    FAMILY_BY_PID,
    FAMILY_BY_EXE,
    FAMILY_IN_SANDBOX, /* whatever bubblewrap starts */
    FAMILY_BY_NAME,    /* the first program that is named like an MCP server */
};

/* A zeroed struct with its first three members set is ready. */
struct family {
    struct system_log *log;
    struct live_processes *processes;
    const struct filter *filter;

    /* Every thread in the log, the server's or not. */
    struct table tasks;
    struct table unseen; /* those that were made and have not been heard from */
    struct family_task *current;
    struct live_process *first;
    int64_t first_inner_pid; /* what /proc calls the first process, if not its pid */
    bool has_namespace;      /* a fork has returned a number from inside a PID namespace */
    bool followed;           /* some task that was made has been heard from */

    enum family_rule rule;
    bool found;
    bool has_rival;
    int64_t head_pid;
    int64_t head_parent;
    int64_t head_login;
    bool has_spawns; /* the log shows members making their children */
    struct buffer head_program;
    struct table ids; /* a bit for each id that a member has had, in pages */
    uint64_t events_left_out;
    struct table programs_left_out;

    /* The process that takes the client's requests, and what is known of that client. */
    int64_t speaker;
    bool client_spoke;
    bool client_left;
    bool server_ended;
    struct moment deserted_at; /* the later of those two */
};

enum kinship {
    KIN_MEMBER, /* now or earlier */
    KIN_STRANGER,
    KIN_UNKNOWN, /* the log need not show every member */
};

/* The process that an event is of, which is added if it is new. `event` is NULL for bytes. */
struct live_process *family_enter(struct family *family, int64_t id,
                                  const struct system_event *event);

/* The process of the thread that has this id in the log, or under /proc. NULL if there is none. */
struct live_process *family_find(const struct family *family, int64_t id);
struct live_process *family_find_in_proc(const struct family *family, int64_t id);

enum kinship family_kinship(const struct family *family, int64_t id);

/* Starts to watch the process if it heads the family. Its children follow it. */
void family_consider(struct family *family, struct live_process *process,
                     const struct system_event *event);

/* Counts an event of another process. */
void family_leave_out(struct family *family, const struct live_process *process,
                      const struct system_event *event);

void family_take_spawn(struct family *family, struct live_process *parent,
                       const struct system_event *event);
void family_take_exit(struct family *family, const struct system_event *event);

/* A stranger tells the process to stop. If that should not have been needed, it has lingered. */
void family_take_stop(struct family *family, struct live_process *process);

/* Whether the event starts a new first process, after all the others have ended. */
bool family_begins_again(const struct family *family, const struct system_event *event);

/* Ends the family, so that the next process heads a new one. */
void family_restart(struct family *family);

/* Ends the processes that remain, and admits what that leaves unseen. */
void family_end_all(struct family *family);

/* Says how the family was chosen and what that left out, and frees what it holds. */
void family_finish(struct family *family, struct step *end);

#endif
