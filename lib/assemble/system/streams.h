/*
 * The protocol on the server's standard input and output. Those are the ones that the first
 * process was started with, so what a child prints into a pipe of its own is no message. Only if
 * they carry no protocol, as when a test client was traced too, are another process's taken.
 */
#ifndef ASSEMBLE_SYSTEM_STREAMS_H
#define ASSEMBLE_SYSTEM_STREAMS_H

#include "assemble/system/state.h"

struct streams *streams_new(void);

/* Takes bytes on any descriptor. False if they are none of the protocol's. */
bool streams_take(struct system *system, struct live_process *process, struct handle *handle,
                  const struct event *event);

/* The process takes the client's requests. */
void streams_note_speaker(struct system *system, struct live_process *process);

/* The kernel copied `size` bytes to the handle, which the log does not show. */
void streams_take_unseen(struct system *system, const struct handle *handle, size_t size);

/* Notices a signal that asks the server to stop. */
void streams_take_signal(struct system *system, struct live_process *process,
                         const struct system_event *event);

/* Admits that there was no protocol, if so, and frees the streams. */
void streams_finish(struct system *system);

#endif
