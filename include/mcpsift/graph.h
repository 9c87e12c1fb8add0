/* Causes, blast radius and critical path, for each run in a stream of steps. */
#ifndef MCPSIFT_GRAPH_H
#define MCPSIFT_GRAPH_H

#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* What steps have to pass through before they reach the graph. */
enum {
    GRAPH_STAGES = STAGE_EFFECTS | STAGE_CAUSES | STAGE_REDACT,
};

/* A zeroed struct asks for the chains and the failures, as plain text. Ask one question at most. */
struct graph_options {
    const char *format;    /* one of graph_formats */
    const char *min_grade; /* one of graph_grades */
    bool color;

    long root_causes; /* a call's number */
    long slice;
    bool critical_path;
};

/* Both end with NULL. Grades go from the weakest up. */
extern const char *const graph_formats[];
extern const char *const *const graph_grades;

/*
 * The end of a pipeline. It writes each run's answer to `stream` when that run ends, and sets
 * `error` if no run has the call that was asked about. It borrows its arguments.
 */
struct sink *graph_sink_new(const struct graph_options *options, FILE *stream, struct error *error);

#endif
