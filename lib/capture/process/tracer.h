/* How strace is run, and what is learnt from its lines as they are recorded. */
#ifndef CAPTURE_PROCESS_TRACER_H
#define CAPTURE_PROCESS_TRACER_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/arena.h"
#include "mcpsift/options.h"

enum tracing {
    TRACING_WRAPPED, /* the server is in real use, and has to outlast strace if that fails */
    TRACING_DRIVEN,
    TRACING_SETUP, /* as driven, with only the start of each buffer */
};

/* Adds strace's options, all but -o. Their text lies in `arena`. */
void tracer_add_options(struct words *words, struct arena *arena, enum tracing tracing,
                        bool sandboxed);

/*
 * strace's filter lets a call that is newer than strace pass unseen, and some of those change
 * files. This makes all since Linux 6.5 fail, as on an older kernel, for the caller and whatever it
 * starts. False with errno set.
 */
bool tracer_close_new_calls(void);

/* One thread feeds it lines, and another may read the atomic fields. */
struct tracer {
    bool sandboxed;

    /* bubblewrap's two processes: the one outside, and process 1 inside. */
    _Atomic pid_t monitor;
    _Atomic pid_t reaper;
    bool reaper_waits;

    _Atomic pid_t server;
    bool server_reached_exec;
    atomic_bool server_started;

    /* As wait gives it, once `server_ended` is set. */
    atomic_int status;
    atomic_bool server_ended;
};

/* Takes one line, without its newline. False if it is bubblewrap's and not to be kept. */
bool tracer_take(struct tracer *tracer, struct bytes line);

#endif
