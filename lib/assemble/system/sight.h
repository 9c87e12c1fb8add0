/* What a system log could and could not have shown: its coverage, its gaps and its assumptions. */
#ifndef ASSEMBLE_SYSTEM_SIGHT_H
#define ASSEMBLE_SYSTEM_SIGHT_H

#include "assemble/block.h"

struct system;

enum blind_spot {
    BLIND_ATTACHED,
    BLIND_CUT,
    BLIND_EXIT_LINE,
    BLIND_SURVIVOR,
    BLIND_UNFOLLOWED,
    BLIND_UNTRACED,
    BLIND_FACILITY,
    BLIND_MOUNT,
    BLIND_OBSCURE,
    BLIND_RAW_SOCKET,
    BLIND_SHORT_DNS,
    BLIND_NO_PROTOCOL,
    BLIND_SECOND_WIRE,
    BLIND_RELAY,
    BLIND_FORWARDED,
    BLIND_NO_EXECS,
    BLIND_NO_FILES,
    BLIND_NO_SOCKETS,
    BLIND_NO_BYTES,
    BLIND_NO_FAMILY,
    BLIND_RIVAL,
    BLIND_STOPPED,
    BLIND_LEFT_RUNNING,
    BLIND_SECRET,
    BLIND_FLOWS,
    BLIND_DESCRIPTORS,
    BLIND_PROCESSES,
    BLIND_COUNT,
};

/* A zeroed struct is ready. */
struct sight {
    bool seen[SYSTEM_BLIND + 1];
    bool has_events;
    bool has_reads;
    bool has_writes;
    bool has_two_tasks;
    bool has_child_signal;
    int64_t first_task;

    bool admitted[BLIND_COUNT];
    json_t *assumed;
};

/* Lowers the coverage, and writes a gap the first time. `detail` goes into its message. */
void sight_admit(struct system *system, enum blind_spot spot, struct bytes detail);

/* Adds a sentence to `assumed`. */
void sight_assume(struct system *system, const char *format, ...) PRINTF_LIKE(2, 3);

/* Takes note of the kind of event. */
void sight_observe(struct system *system, const struct event *event);

/* Infers the log's filter from what it showed, and sets `assumed`. */
void sight_finish(struct system *system, struct step *end);

#endif
