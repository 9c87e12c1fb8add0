/* What descriptors stand for. */
#ifndef ASSEMBLE_SYSTEM_HANDLE_H
#define ASSEMBLE_SYSTEM_HANDLE_H

#include "assemble/system/effect.h"

struct process;
struct system;

enum {
    STANDARD_COUNT = 3,
};

enum handle_kind {
    HANDLE_OTHER,
    HANDLE_INHERITED, /* the first process was started with it */
    HANDLE_FILE,
    HANDLE_PIPE, /* both ends of a pipe or of a socket pair */
    HANDLE_SOCKET,
};

/* Which of the server's standard streams a handle is. */
enum stream {
    STREAM_INPUT = 1 << 0,
    STREAM_OUTPUT = 1 << 1,
    STREAM_ERROR = 1 << 2,
};

/* An open file description, shared by every descriptor that was copied from it. */
struct handle {
    size_t references;
    enum handle_kind kind;
    unsigned streams;

    struct buffer shown; /* what -y prints for it, if that is not `path` */
    struct buffer tail;  /* the last bytes written, since a secret can span two writes */

    /* A file. */
    struct bytes path;
    uint32_t flags;     /* enum system_flag */
    uint64_t read_mark; /* the occasion on which reading it was last noted */
    uint64_t write_mark;
    size_t size_read;
    size_t allowance; /* for flows; known once `is_weighed` */
    bool is_weighed;
    struct buffer content; /* the names of files that were copied into it without being seen */

    /* A pipe. */
    struct occasion *fed_by;
    struct place copied_at;

    struct socket *socket;
    struct process_id process; /* of a pidfd */
};

struct handles {
    struct handle *standard[STANDARD_COUNT];
    size_t slot_count;

    /* Those that the event in hand has met, which last until its end even if they are closed. */
    struct {
        struct handle **items;
        size_t count;
        size_t capacity;
    } pinned;

    /* Whether a descriptor that the log never showed being opened may be the server's own. */
    bool some_opened_unseen;
};

/* With no references yet. `path` is copied. */
struct handle *handle_new(enum handle_kind kind, struct bytes path);

void handle_release(struct system *system, struct handle *handle);

/* The kind of thing that -y prints like this. */
enum handle_kind handle_kind_shown(struct bytes shown);

/* Gives the process a descriptor, in place of any with that number. An unknown one is dropped. */
void handle_install(struct system *system, struct process *process, struct descriptor descriptor,
                    struct handle *handle, bool close_on_exec);

/* What the descriptor stands for, or NULL. What the log shows beside it wins over the table. */
struct handle *handle_find(struct system *system, struct process *process,
                           struct descriptor descriptor);

/* Takes PIPE, DUP, CLOSE, INHERIT and MEMORY. */
void handle_take(struct system *system, struct process *process, const struct system_event *event);

/* Ends an event. */
void handles_unpin(struct system *system);

void handles_free(struct system *system);

#endif
