/* Thin helpers over the kernel: descriptors, waits, signals and random text. */
#ifndef CAPTURE_PROCESS_SYSTEM_H
#define CAPTURE_PROCESS_SYSTEM_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/ascii.h"
#include "base/buffer.h"
#include "base/moment.h"

/* File descriptors, where -1 is none. */

struct pipe_ends {
    int reading;
    int writing;
};

#define PIPE_CLOSED ((struct pipe_ends){-1, -1})

/* Both ends close on exec. */
bool pipe_open(struct pipe_ends *ends, struct error *error);
void pipe_close(struct pipe_ends *ends);

/* Closes it if it is open, and sets it to -1. */
void descriptor_close(int *descriptor);

/* Closes all from `first` on, but for `kept`. */
void descriptor_close_from(int first, int kept);

/* Appends what one read gives, and returns what read returns. */
ssize_t descriptor_read(int descriptor, struct buffer *out);

/* Writes all of it, waiting if need be. False with errno set. */
bool descriptor_write(int descriptor, struct bytes contents);

/* Whether a read would return at once, or does so within that time. */
bool descriptor_is_ready(int descriptor, int milliseconds);

/* Waiting, and the time of day. Deadlines are set by moment_steady. */

/* How long one wait lasts before its loop looks again for an interrupt or a dead server. */
enum {
    CLOCK_TICK_MILLISECONDS = 10,
};

void clock_nap(int milliseconds);

struct timestamp {
    char text[48];
};

/* The time of day in UTC, as in "2026-09-21T14:13:20.250000Z". */
struct timestamp clock_timestamp(void);

/*
 * Signals are held, never handled, so that a recording is finished and its processes are ended
 * whatever arrives. A write to a closed pipe or past the file size limit then simply fails.
 */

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

/* Text that nobody can guess. */

char random_character(const char *alphabet);
const char *random_text(struct arena *arena, const char *alphabet, size_t size);

#endif
