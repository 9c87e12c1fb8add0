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
    BLIND_MISSING,
    BLIND_UNTRACED,
    BLIND_KINSHIP,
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
    BLIND_SOME_EXECS,
    BLIND_SOME_FILES,
    BLIND_SOME_SOCKETS,
    BLIND_DROPPED_LINES,
    BLIND_NO_FAMILY,
    BLIND_RIVAL,
    BLIND_STOPPED,
    BLIND_LEFT_RUNNING,
    BLIND_SECRET,
    BLIND_FLOWS,
    BLIND_DESCRIPTORS,
    BLIND_PROCESSES,
    BLIND_LINKS,
    BLIND_COUNT,
};

/* A zeroed struct is ready. */
struct sight {
    bool admitted[BLIND_COUNT];
    json_t *assumed;
};

/* Lowers the coverage, and writes a gap the first time. `detail` goes into its message. */
void sight_admit(struct system *system, enum blind_spot spot, struct bytes detail);

/* Adds a sentence to `assumed`. */
void sight_assume(struct system *system, const char *format, ...) PRINTF_LIKE(2, 3);

/* Admits what the manifest says was missed, and sets `assumed`. */
void sight_finish(struct system *system, struct step *end);

#endif
