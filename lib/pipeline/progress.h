/* A passing line on the terminal that says how far long work has come. */
#ifndef PIPELINE_PROGRESS_H
#define PIPELINE_PROGRESS_H

#include "step/step.h"

struct progress {
    bool enabled;
    bool shown;
    unsigned steps;
    double due; /* seconds on the monotonic clock */

    size_t run; /* from 1 */
    size_t run_count;
};

/* `sink` is the first of the pipeline that is to be watched. */
struct progress progress_begin(const struct sink *sink, size_t run_count);

void progress_note(struct progress *progress, struct step *step);
void progress_end(struct progress *progress);

#endif
