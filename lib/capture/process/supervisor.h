/*
 * A supervisor is a process between us and a program that we start. It adopts whatever that program
 * leaves behind, daemons included, and kills it all when it is dismissed or when we die, even by
 * SIGKILL.
 */
#ifndef CAPTURE_PROCESS_SUPERVISOR_H
#define CAPTURE_PROCESS_SUPERVISOR_H

#include <signal.h>
#include <sys/types.h>

#include "base/arena.h"
#include "mcpsift/error.h"

enum {
    STANDARD_STREAMS = 3,
    STREAM_LIMIT = 5,
};

struct invocation {
    const char *const *command;     /* ends with NULL */
    const char *const *environment; /* ends with NULL */
    const char *directory;
    bool old_calls_only; /* see tracer_close_new_calls */

    /* What become descriptors 0, 1 and 2, and so many more after them. */
    int streams[STREAM_LIMIT];
    int extra_streams;

    /*
     * If set, the program inherits our other descriptors, ignored signals and keyring, and has
     * this mask. Otherwise it inherits none of them. It never has a terminal.
     */
    const sigset_t *inherited_mask;
};

struct supervisor {
    pid_t pid;
    pid_t program;
    int line; /* a socket to the supervisor */

    bool program_ended;
    int status; /* as wait gives it */

    /* Nothing that the program started is alive. */
    bool all_ended;
};

bool supervisor_start(struct supervisor *supervisor, const struct invocation *invocation,
                      struct error *error);

/* Brings the struct up to date, waiting so long for news. */
void supervisor_listen(struct supervisor *supervisor, int milliseconds);

/* Returns when the supervisor has gone. Unless they are `spared`, so have all the others. */
void supervisor_dismiss(struct supervisor *supervisor, bool spared);

/* Runs a trusted helper and returns the first line of its output, or NULL if it fails. */
const char *supervisor_ask(struct arena *arena, const char *const *command);

#endif
