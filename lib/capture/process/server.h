/*
 * A program under capture. From the outside in: a supervisor, strace if it is traced, bubblewrap if
 * it is sandboxed, and the program.
 */
#ifndef CAPTURE_PROCESS_SERVER_H
#define CAPTURE_PROCESS_SERVER_H

#include "capture/process/launch.h"
#include "capture/process/pump.h"
#include "capture/process/supervisor.h"
#include "capture/run/run.h"

enum server_streams {
    SERVER_PIPED,     /* input and output are pipes to us */
    SERVER_INHERITED, /* they are ours */
    SERVER_DETACHED,  /* there is no input, and output goes with standard error */
};

struct server_options {
    enum server_streams streams;
    enum tracing tracing; /* if the launch has strace */

    /* Set for a server in real use. It inherits this mask, and its standard error is ours too. */
    const sigset_t *wrapped_mask;
};

struct server_process {
    struct supervisor supervisor;
    struct pump pump;
    struct limit_watch watch;
    bool traced;

    struct stand_in *stand_in; /* until the server has been stopped */
    struct pipe_ends gate;     /* bubblewrap waits there until the stand-in is ready */

    /* Our ends, for SERVER_PIPED. */
    int input;
    int output;

    /* If set, it reads `output` while the server is being stopped. False if nothing was there. */
    bool (*drain)(void *reader);
    void *reader;

    /* Known once the server has been stopped. */
    bool was_terminated; /* before its input was closed */
    bool outlived_input;
    bool signalled;      /* it was still running, so its status is our doing */
    size_t left_running; /* other processes that were still running */
};

/* Adds its logs to the run, and saves the manifest as it stands. NULL on failure. */
struct server_process *server_start(struct launch *launch, struct server_options options,
                                    struct run *run, struct error *error);

/* The server's first process, or 0 until that is known. */
pid_t server_pid(const struct server_process *server);

/* Whoever waits for a server asks this often. It also kills one that is past its limits. */
bool server_has_ended(struct server_process *server);

/* As wait gives it. */
int server_status(const struct server_process *server);

/* Whether something that was sent to it still lies in the pipe. */
bool server_has_unread_input(const struct server_process *server);

/* Seconds since the trace last grew. */
double server_quiet_time(const struct server_process *server);

/* As many clients do: sends SIGTERM to its first process alone, and gives it time. Then stop it. */
void server_terminate(struct server_process *server);

/* Closes its input, waits, and then signals until nothing is left. */
void server_stop(struct server_process *server);

/* For a server that has ended: leaves its children running, but no longer traced. */
void server_release(struct server_process *server);

/* After either: false, with the cause and its remedy, if the program never ran under capture. */
bool server_check_capture(struct server_process *server, struct error *error);

void server_free(struct server_process *server);

#endif
