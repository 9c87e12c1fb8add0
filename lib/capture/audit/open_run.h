/* A run of an audit. Once played, it waits for late behaviour in a thread of its own. */
#ifndef CAPTURE_AUDIT_OPEN_RUN_H
#define CAPTURE_AUDIT_OPEN_RUN_H

#include <pthread.h>
#include <stdatomic.h>

#include "capture/drive.h"

struct open_run {
    const char *name;
    const char *copies; /* where its copies were set aside, or NULL */
    struct launch launch;
    struct run run;
    struct drive drive;
    struct error failure;

    double deadline;
    pthread_t thread;
    bool has_thread;
    atomic_bool has_ended;
};

/* Starts the wait, and returns at once. */
void open_run_linger(struct open_run *open);

/* Returns when its server has been ended. A terminal shows how long that will take. */
void open_run_await(struct open_run *open);

#endif
