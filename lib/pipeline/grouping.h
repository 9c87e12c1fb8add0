/*
 * Sorts the files of one run by server. A run directory or a trace is one server's. A transcript
 * belongs to a system log that has the same calls, or that has none and so needs them.
 */
#ifndef PIPELINE_GROUPING_H
#define PIPELINE_GROUPING_H

#include "assemble/assemble.h"
#include "pipeline/plan.h"

struct opened_file {
    struct recording recording;
    const struct run_part *part;
    size_t set_prefix_size; /* as sniffed */
};

/* One assembly for each server that was recorded apart, and one for all other transcripts. */
struct grouping {
    struct assembly *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Borrows its arguments. Fails if it cannot be told which files belong together. */
bool grouping_make(struct grouping *grouping, const struct planned_run *run,
                   const struct opened_file *files, size_t count,
                   const struct input_options *options, struct error *error);
void grouping_free(struct grouping *grouping);

#endif
