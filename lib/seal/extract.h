/* The stage that makes steps fit to publish, and notes what the manifest says of them. */
#ifndef SEAL_EXTRACT_H
#define SEAL_EXTRACT_H

#include "step/step.h"

/* The caller releases the two trees. */
struct extract {
    struct sink sink;
    bool with_results;

    json_t *recordings; /* every run's `sources` */
    json_t *context;    /* the last `context` step, or NULL */
};

void extract_begin(struct extract *extract, bool with_results, struct sink *next);

#endif
