/* File descriptors, where -1 is none. */
#ifndef CAPTURE_PROCESS_DESCRIPTOR_H
#define CAPTURE_PROCESS_DESCRIPTOR_H

#include <sys/types.h>

#include "base/buffer.h"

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

#endif
