/* Waiting, and the time of day. Deadlines are set by moment_steady. */
#ifndef CAPTURE_PROCESS_CLOCK_H
#define CAPTURE_PROCESS_CLOCK_H

#include "base/moment.h"

/* How long one wait lasts before its loop looks again for an interrupt or a dead server. */
enum {
    CLOCK_TICK_MILLISECONDS = 10,
};

void clock_nap(int milliseconds);

struct timestamp {
    char text[48];
};

/* The time of day in UTC, as in "2026-09-21T14:13:20.250000Z". */
struct timestamp clock_timestamp(void);

#endif
