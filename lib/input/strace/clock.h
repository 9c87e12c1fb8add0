/* Turns the stamps on a log's lines into times. */
#ifndef INPUT_STRACE_CLOCK_H
#define INPUT_STRACE_CLOCK_H

#include "input/strace/call.h"

/* A zeroed struct is ready. */
struct strace_clock {
    struct moment now;
    struct buffer copy;
};

void strace_clock_advance(struct strace_clock *clock, struct moment stamp);

/*
 * Moves the time of a read, which is on the last line, to when its bytes arrived. May move its
 * arguments to a copy, in order to read ahead. `silent_since` is the time of its thread's line
 * before.
 */
void strace_clock_time_arrival(struct strace_clock *clock, struct strace_call *call,
                               int64_t silent_since);

#endif
