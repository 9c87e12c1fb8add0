/*
 * Signals are held, never handled, so that a recording is finished and its processes are ended
 * whatever arrives. A write to a closed pipe or past the file size limit then simply fails.
 */
#ifndef CAPTURE_PROCESS_SIGNALS_H
#define CAPTURE_PROCESS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Holds the signals that ask a program to stop, and returns the mask that was in force. */
sigset_t signals_hold(void);

/* Whether one of them has arrived. */
bool signals_interrupted(void);

/* Forgets those that arrived and puts the mask back. */
void signals_release(const sigset_t *before);

/* The number for a name as strace prints it, such as "SIGTERM", or 0. */
int signals_number(const char *name);

struct signal_name {
    char text[24];
};

struct signal_name signals_name(int number);

#endif
