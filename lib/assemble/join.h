/*
 * Puts the events of several logs of one run in order: by time where they have one, and otherwise
 * so that each reply follows its request.
 */
#ifndef ASSEMBLE_JOIN_H
#define ASSEMBLE_JOIN_H

#include "assemble/conversation.h"
#include "input/reader.h"

struct join;

/* `offset` is added to the times of the transcripts, or is NULL. Borrows its arguments. */
struct join *join_new(struct conversation *conversation, const int64_t *offset,
                      struct error *error);

/* Makes the reader's events go to the join, and from there to the sink that the reader had. */
void join_add(struct join *join, struct reader *reader, bool is_system_log);

/* After the last log is added. Clocks that cannot be compared are an error. */
void join_start(struct join *join);

/* Whether an event is left, and its time if the logs have one. Call it once for each. */
bool join_peek(struct join *join, struct moment *when);

/* Passes on the event that join_peek found. */
void join_pass(struct join *join);

/* All of that, to the end of the logs. */
void join_run(struct join *join);

/* Frees the join. Clocks that turned out not to overlap are an error. */
void join_finish(struct join *join);

#endif
