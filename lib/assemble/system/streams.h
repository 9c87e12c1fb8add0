/*
 * The protocol on the server's standard input and output. Those are the ones that the first
 * process was started with, so what a child prints into a pipe of its own is no message. Only if
 * they carry no protocol, as when a test client was traced too, are another process's taken.
 */
#ifndef ASSEMBLE_SYSTEM_STREAMS_H
#define ASSEMBLE_SYSTEM_STREAMS_H

#include "assemble/system/handle.h"

struct stream_piece {
    struct bytes data;
    size_t lost;
    struct place at;
    struct moment when;
};

/* A zeroed struct is ready. */
struct streams {
    bool has_protocol;
    bool adopted; /* the protocol is on other descriptors than the first process's */
    bool client_left;
    bool has_input;
    int64_t speaker;

    /* Output from before any message, which is only stray text if messages follow. */
    struct {
        struct stream_piece *items;
        size_t count;
        size_t capacity;
    } early;
    struct arena early_text;
    size_t early_size;
};

/* Takes bytes on any descriptor. False if they are none of the protocol's. */
bool streams_take(struct system *system, struct process *process, struct handle *handle,
                  const struct event *event);

/* The process takes the client's requests. */
void streams_note_speaker(struct system *system, struct process *process);

/* The kernel copied `size` bytes to the handle, which the log does not show. */
void streams_take_unseen(struct system *system, const struct handle *handle, size_t size);

/* Notices a signal that asks the server to stop. */
void streams_take_signal(struct system *system, const struct process *process,
                         const struct system_event *event);

void streams_finish(struct system *system);

#endif
