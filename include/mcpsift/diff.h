/* What every run does against what some do, and one set of runs against another. */
#ifndef MCPSIFT_DIFF_H
#define MCPSIFT_DIFF_H

#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* A zeroed struct is plain text that shows only the differences. */
struct diff_options {
    const char *format; /* one of diff_formats */
    bool all;           /* in text, also list what is no difference */
    bool color;
};

/* Ends with NULL. */
extern const char *const diff_formats[];

/* What steps have to pass through before they are compared. */
unsigned diff_stages(const struct diff_options *options);

/*
 * The end of a pipeline. Runs whose `run` step has the `side` "right" are compared with the rest.
 * When it is closed it writes to `stream` and sets `status`, unless `error` is set by then. It
 * borrows its arguments.
 */
struct sink *diff_new(const struct diff_options *options, FILE *stream, enum status *status,
                      struct error *error);

#endif
