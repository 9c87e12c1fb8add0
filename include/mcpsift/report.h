/* The scoped audit of one or more runs. */
#ifndef MCPSIFT_REPORT_H
#define MCPSIFT_REPORT_H

#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* What steps have to pass through before they reach a report. */
enum {
    REPORT_STAGES = STAGE_EFFECTS | STAGE_CAUSES | STAGE_CHECK | STAGE_REDACT,
};

/* The scope and the result of any report fit in so many bytes of Markdown. */
enum {
    REPORT_SIZE_MINIMUM = 16384,
};

/* A zeroed struct is plain text with the noise folded. */
struct report_options {
    const char *format; /* one of report_formats */
    bool all;           /* list what would be folded */
    bool color;

    /* The most bytes of Markdown. Zero is what fits a GitHub issue. */
    long size_limit;
};

/* Ends with NULL. */
extern const char *const report_formats[];

/* REPORT_STAGES, and a short cut for the effects that such a report only counts. */
unsigned report_stages(const struct report_options *options);

/*
 * The end of a pipeline. When it is closed it writes the report to `stream` and sets `status`,
 * unless `error` is set by then. It borrows its arguments.
 */
struct sink *report_new(const struct report_options *options, FILE *stream, enum status *status,
                        struct error *error);

#endif
