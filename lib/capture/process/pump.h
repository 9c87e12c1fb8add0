/*
 * A thread that moves a server's trace and standard error from pipes into logs. Neither strace nor
 * the server has a file of the run open, so neither can read one or be stopped by a full disk.
 */
#ifndef CAPTURE_PROCESS_PUMP_H
#define CAPTURE_PROCESS_PUMP_H

#include <pthread.h>

#include "capture/process/system.h"
#include "capture/process/tracer.h"
#include "capture/run/run.h"

struct pump_stream {
    struct pipe_ends pipe;
    struct log_file *log;
    struct buffer pending;
};

struct pump {
    struct pump_stream trace;
    struct pump_stream errors;
    struct tracer tracer;

    /* Whether the server's standard error also goes to ours. */
    bool echoes_errors;

    /* The last of standard error. Read it only after pump_finish. */
    struct buffer tail;

    /* When the trace last grew, by moment_steady. */
    _Atomic double last_activity;

    struct pipe_ends stop;
    pthread_t thread;
    bool running;
};

/* Makes the pipes. `trace` may be NULL. Free the pump in any case. */
bool pump_open(struct pump *pump, struct log_file *trace, struct log_file *errors,
               struct error *error);

/* Call it once the writers have been started. */
bool pump_start(struct pump *pump, struct error *error);

/* Records what is still in the pipes and ends the thread. */
void pump_finish(struct pump *pump);

void pump_free(struct pump *pump);

#endif
