/* One row for each of many audits, and what only the set of them shows. */
#ifndef MCPSIFT_SUMMARY_H
#define MCPSIFT_SUMMARY_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/* Ends with NULL. */
extern const char *const summary_formats[];

/* A zeroed struct is plain text. Strings are borrowed. */
struct summary_options {
    const char *format; /* one of summary_formats */
    bool all;           /* shorten no list */
    bool color;

    /* A directory, new or empty, that gets index.html and the page of each report. May be NULL. */
    const char *site;

    /* Takes a line for the user about each operand that cannot be read. May be NULL. */
    void (*tell)(void *listener, const char *line);
    void *listener;
};

/*
 * Writes the summary of audits, JSON reports, bundles and directories of those, and returns the
 * worst status of its rows. An operand that cannot be read is a row with STATUS_TROUBLE, and does
 * not set `error`. `analysis` applies to audits.
 */
enum status summary_run(const struct summary_options *options, const struct options *analysis,
                        const struct words *operands, FILE *stream, struct error *error);

#endif
