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

/* Reads all the logs to their ends. Clocks that cannot be compared, or do not overlap, are errors.
 */
void join_run(struct join *join);

void join_free(struct join *join);

#endif
