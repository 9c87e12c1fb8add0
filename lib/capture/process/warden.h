/*
 * A warden is a process between us and a program that we start. It adopts whatever that program
 * leaves behind, daemons included, and kills it all when it is dismissed or when we die, even by
 * SIGKILL.
 */
#ifndef CAPTURE_PROCESS_WARDEN_H
#define CAPTURE_PROCESS_WARDEN_H

#include <signal.h>
#include <sys/types.h>

#include "mcpsift/error.h"

struct launch {
    const char *const *command;     /* ends with NULL */
    const char *const *environment; /* ends with NULL */
    const char *directory;
    bool old_calls_only; /* see tracer_close_new_calls */

    /* What become descriptors 0, 1 and 2. */
    int streams[3];

    /* One more descriptor for the program to keep, or -1. */
    int extra;

    /*
     * If set, the program inherits our other descriptors, ignored signals and keyring, and has
     * this mask. Otherwise it inherits none of them. It never has a terminal.
     */
    const sigset_t *inherited_mask;
};

struct warden {
    pid_t pid;
    pid_t program;
    int line; /* a socket to the warden */

    bool program_ended;
    int status; /* as wait gives it */

    /* Nothing that the program started is alive. */
    bool all_ended;
};

bool warden_start(struct warden *warden, const struct launch *launch, struct error *error);

/* Brings the struct up to date, waiting so long for news. */
void warden_listen(struct warden *warden, int milliseconds);

/* Returns when the warden has gone. Unless they are `spared`, so have all the others. */
void warden_dismiss(struct warden *warden, bool spared);

#endif
