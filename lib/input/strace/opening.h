/* What the start of a log, and its name, tell about it. */
#ifndef INPUT_STRACE_OPENING_H
#define INPUT_STRACE_OPENING_H

#include "input/reader.h"

enum likeness strace_recognise(struct bytes head);

/* The id of the process whose lines have none, or 0. Consumes nothing. */
int64_t strace_unprinted_pid(const struct source *source);

#endif
