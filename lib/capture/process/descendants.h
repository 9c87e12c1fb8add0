/* The living descendants of a process, as /proc shows them, and the limits on what they take. */
#ifndef CAPTURE_PROCESS_DESCENDANTS_H
#define CAPTURE_PROCESS_DESCENDANTS_H

#include <stddef.h>
#include <sys/statvfs.h>
#include <sys/types.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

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

/* Kills the caller's own children, and does not exit for lack of memory. It may miss some. */
void descendants_kill_children(void);

/*
 * What a server may take of this machine. Its use is measured a few times a second, since a user
 * without root has no control group, and setrlimit counts one process at a time, by address space
 * that runtimes reserve and never touch.
 */

struct limits {
    long memory;      /* MiB; 0 is half of this machine's */
    long processes;   /* threads included; 0 is the default */
    const char *disk; /* a directory on the file system that the server can write to */

    /* Directories of a sandbox that are kept in memory, as the server sees them. */
    struct words scratch;
};

struct limit_watch {
    struct limits limits; /* its strings are borrowed */
    struct statvfs disk_at_start;
    double next_look;

    /* Which limit was passed, as a clause such as "it took more than 64 MiB of memory". */
    struct error excess;
};

void limit_watch_begin(struct limit_watch *watch, const struct limits *limits);

/*
 * Measures the family if it is time to, and returns whether it is past a limit or ever was.
 * `resident` is a process in its sandbox, or 0. A zeroed watch has no limits.
 */
bool limit_watch_look(struct limit_watch *watch, const struct descendants *family, pid_t resident);

#endif
