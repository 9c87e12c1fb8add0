/*
 * A file that is being recorded. Secrets are replaced on the way in. When it cannot be written
 * or reaches its limit, it notes why and drops the rest, so that the server is never held up.
 * One thread at a time uses a log.
 */
#ifndef CAPTURE_RUN_LOG_H
#define CAPTURE_RUN_LOG_H

#include <stdatomic.h>

#include "capture/run/scrubber.h"

struct log_file {
    const char *name;
    struct scrubber *scrubber;
    int file;
    size_t size;
    size_t limit;

    atomic_bool is_cut; /* any thread may read this */
    struct error stopped;
    bool failed; /* it was cut by a failed write, and not by a limit */
};

/* Takes whole lines, so that no secret is split. It overwrites the secrets in `text`. */
void log_write(struct log_file *log, char *text, size_t size);

/* Removes the last `size` bytes, unless the log is cut. */
void log_take_back(struct log_file *log, size_t size);

/* Drops all that follows. The first reason is kept. */
void log_cut(struct log_file *log, const char *reason);

#endif
