/* The living descendants of a process, as /proc shows them. */
#ifndef CAPTURE_PROCESS_DESCENDANTS_H
#define CAPTURE_PROCESS_DESCENDANTS_H

#include <stddef.h>
#include <sys/types.h>

enum {
    DESCENDANTS_OUTSIDERS = 3,
};

struct descendants {
    pid_t ancestor;
    pid_t outsiders[DESCENDANTS_OUTSIDERS]; /* descendants that do not count, though their own do */
};

struct descendants_usage {
    size_t threads;
    size_t memory; /* bytes that no file on a disk holds, resident or swapped */
};

/* Sends the signal, which may be 0, to each member. Returns how many there were. */
size_t descendants_signal(const struct descendants *family, int signal);

struct descendants_usage descendants_measure(const struct descendants *family);

/* Kills the caller's own children, and does not exit for lack of memory. It may miss some. */
void descendants_kill_children(void);

#endif
