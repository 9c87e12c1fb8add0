/* Which of a log's processes are the server's. */
#ifndef ASSEMBLE_SYSTEM_FAMILY_H
#define ASSEMBLE_SYSTEM_FAMILY_H

#include "assemble/system/process.h"

enum family_rule {
    FAMILY_UNDECIDED,
    FAMILY_ALL,
    FAMILY_BY_PID,
    FAMILY_BY_EXE,
    FAMILY_IN_SANDBOX, /* whatever bubblewrap starts */
    FAMILY_BY_NAME,    /* the first program that is named like an MCP server */
};

/* A zeroed struct is ready. */
struct family {
    enum family_rule rule;
    bool found;
    int64_t head_pid;
    struct buffer head_program;
    uint64_t events_left_out;
    struct table programs_left_out;
    bool has_rival;
    uint8_t *ids; /* a bit for each id that a member has had, or NULL */
};

/* Starts to watch the process if it heads the family. Its children follow it. */
void family_consider(struct system *system, struct process *process,
                     const struct system_event *event);

/* Notes an id by which members may still ask for one of their own. */
void family_remember(struct system *system, int64_t id);

enum kinship {
    KIN_MEMBER, /* now or earlier */
    KIN_STRANGER,
    KIN_UNKNOWN, /* the log need not show every member */
};

enum kinship family_kinship(const struct system *system, int64_t id);

/* Counts an event of another process. */
void family_leave_out(struct system *system, const struct process *process);

/* Says how the family was chosen and what that left out, and frees what it holds. */
void family_finish(struct system *system, struct step *end);

#endif
