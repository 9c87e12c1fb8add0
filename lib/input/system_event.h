/* What a process did, as a system log shows it. */
#ifndef INPUT_SYSTEM_EVENT_H
#define INPUT_SYSTEM_EVENT_H

#include "base/arena.h"

struct system_event {
    int64_t pid;
};

/* Bytes that a process read from a descriptor or wrote to one. */
struct bytes_event {
    int64_t pid;
};

/* Makes every span of the event point into `arena`. */
void system_event_keep(struct system_event *event, struct arena *arena);
void bytes_event_keep(struct bytes_event *event, struct arena *arena);

#endif
