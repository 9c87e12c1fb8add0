/* Messages that a log kept only the ends of. */
#ifndef INPUT_COMMON_SHORTENED_H
#define INPUT_COMMON_SHORTENED_H

#include "input/reader.h"

/*
 * Emits a gap, and what can be saved of a message from its `start` and its `end`, which may be
 * absent. `like` is a message event that lacks only its value.
 */
void shortened_emit(struct reader *reader, const struct event *like, struct bytes start,
                    struct bytes end);

#endif
