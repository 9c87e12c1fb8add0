/*
 * The system log that is being read: what kind it is, where the reading has got to, and what the
 * log could not have shown.
 */
#ifndef ASSEMBLE_SYSTEM_LOG_H
#define ASSEMBLE_SYSTEM_LOG_H

#include "assemble/conversation.h"
#include "assemble/system/flows.h"
#include "mcpsift/options.h"

enum {
    PATH_LIMIT = 8192,
};

struct system_options {
    const struct input_options *input;
    struct file_sorter *sorter; /* NULL to follow no file */

    /* The log is of a set-up command, or has a transcript beside it: no descriptor has protocol. */
    bool protocol_elsewhere;
    /* The log holds other processes than the server's family. */
    bool whole_machine;
    /* The log is of a set-up command, so every effect is in the `install` phase. */
    bool install;
    /* Whether any log of the run could hold protocol. If not, the phase is `unknown`. */
    bool protocol_possible;

    /* Whether there is a log of processes at all, and a log of HTTP requests. */
    bool has_processes;
    bool has_http_log;

    /* The run directory and its manifest, or NULL. */
    const char *directory;
    const json_t *manifest;
};

enum blind_spot {
    BLIND_ATTACHED,
    BLIND_CUT,
    BLIND_EXIT_LINE,
    BLIND_SURVIVOR,
    BLIND_UNFOLLOWED,
    BLIND_MISSING,
    BLIND_UNTRACED,
    BLIND_KINSHIP,
    BLIND_DETACHED,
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

struct system_log {
    struct block *block;
    struct conversation *conversation;
    struct system_options options;

    /* Of the event in hand. What lies in the arena lasts until the next one. */
    struct place at;
    struct moment when;
    struct arena arena;

    /* Whether a descriptor that the log never showed being opened may be the server's own. */
    bool has_unseen_opens;

    bool admitted[BLIND_COUNT];
    json_t *assumed;
};

/* Lowers the coverage, and writes a gap the first time. `detail` goes into its message. */
void system_log_admit(struct system_log *log, enum blind_spot spot, struct bytes detail);

/* Whether text that is being written holds a token or a key. */
bool system_log_finds_secret(const struct system_log *log, struct bytes text);

/* Adds a sentence to `assumed`. */
void system_log_assume(struct system_log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* Admits what the manifest says was missed, gives `end` its `assumed`, and frees what is held. */
void system_log_finish(struct system_log *log, struct step *end);

#endif
