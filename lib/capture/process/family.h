/* The living descendants of a process, as /proc shows them. */
#ifndef CAPTURE_PROCESS_FAMILY_H
#define CAPTURE_PROCESS_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

enum {
    FAMILY_OUTSIDERS = 3,
};

struct family {
    pid_t ancestor;
    pid_t outsiders[FAMILY_OUTSIDERS]; /* descendants that do not count, though their own do */
};

struct family_usage {
    size_t threads;
    size_t memory; /* bytes that no file on a disk holds, resident or swapped */
};

/* Sends the signal, which may be 0, to each member. Returns how many there were. */
size_t family_signal(const struct family *family, int signal);

struct family_usage family_measure(const struct family *family);

/* Kills the caller's own children, and does not exit for lack of memory. It may miss some. */
void family_kill_children(void);

#endif
