/* Steps for a person to read: a timeline of each run, then its process family. */
#ifndef MCPSIFT_SHOW_H
#define MCPSIFT_SHOW_H

#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* What steps have to pass through before they are shown. */
enum {
    SHOW_STAGES = STAGE_EFFECTS | STAGE_REDACT,
};

/* A zeroed struct is plain text with the noise folded. */
struct show_options {
    bool all;
    bool color;
};

/* The end of a pipeline. It writes to `stream` as steps arrive, and borrows its arguments. */
struct sink *show_sink_new(const struct show_options *options, FILE *stream, struct error *error);

#endif
