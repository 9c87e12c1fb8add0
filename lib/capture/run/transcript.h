/* Messages with their times, one envelope to a line. Any thread may add to a transcript. */
#ifndef CAPTURE_RUN_TRANSCRIPT_H
#define CAPTURE_RUN_TRANSCRIPT_H

#include <pthread.h>

#include "capture/run/run.h"
#include "step/vocabulary.h"
#include "json/wire.h"

struct transcript {
    struct log_file *log;
    const char *transport;
    pthread_mutex_t lock;
    struct wire_scanner scanner;
    struct buffer line;
};

/* With a NULL log it records nothing. */
void transcript_begin(struct transcript *transcript, struct log_file *log, const char *transport);
void transcript_free(struct transcript *transcript);

/* The HTTP exchange that a message is part of. What is not known is zero. */
struct carrier {
    struct bytes session; /* a credential, so only a label made from it is stored */
    unsigned long exchange;
    long status;
};

/*
 * Adds text that was on the wire: as it is if it is JSON, and otherwise as a string. With no text,
 * it adds only the exchange's status. `carrier` may be NULL.
 */
void transcript_add(struct transcript *transcript, enum side from, const struct carrier *carrier,
                    struct bytes text);

/*
 * Adds and removes each whole line in `pending`, and the rest too if it is the `last`. Its first
 * `searched` bytes are known to hold no newline.
 */
void transcript_add_lines(struct transcript *transcript, enum side from, struct buffer *pending,
                          size_t searched, bool last);

#endif
