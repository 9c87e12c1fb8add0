/*
 * Something that takes steps: a stage, which passes them on to the next sink, or the end of a
 * pipeline. A sink is the first member of its own state, and whoever holds the first sink of a
 * chain closes the chain. A sink that fails sets the `struct error` that it was made with.
 */
#ifndef MCPSIFT_SINK_H
#define MCPSIFT_SINK_H

#include <stdio.h>

#include "mcpsift/error.h"

struct step;

struct sink {
    /* The step is only lent for the call, and the sink may change it. See step_copy. */
    void (*put)(struct sink *sink, struct step *step);

    /* Passes on whatever is held back, and frees the sink if it was allocated. May be NULL. */
    void (*close)(struct sink *sink);

    /* Closed after this sink. NULL at the end of a pipeline. */
    struct sink *next;

    /* The input is live and has gone quiet, so a reader should see what is ready. May be NULL. */
    void (*wait)(struct sink *sink);
};

/* The stages that a tool can ask for, in the order in which they run. */
enum stage {
    STAGE_EFFECTS = 1 << 0, /* class, verdict and reason on effects; `context` steps */
    STAGE_TALLY = 1 << 4,   /* folded effects in bulk, for a tool that at most counts them */
    STAGE_CAUSES = 1 << 1,  /* `causes` on calls */
    STAGE_CHECK = 1 << 2,   /* `finding` steps */
    STAGE_REDACT = 1 << 3,  /* placeholders, unless the options turn it off */
};

static inline void sink_put(struct sink *sink, struct step *step)
{
    sink->put(sink, step);
}

/* Each acts on `sink` and on every one after it. */
void sink_wait(struct sink *sink);
void sink_close(struct sink *sink);

/* Writes steps as JSON Lines. With `eager`, each line is flushed. Does not close `stream`. */
struct sink *writer_new(FILE *stream, bool eager, struct error *error);

#endif
