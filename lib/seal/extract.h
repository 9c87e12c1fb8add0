/* The stage that makes steps fit to publish, and notes what the manifest says of them. */
#ifndef SEAL_EXTRACT_H
#define SEAL_EXTRACT_H

#include "step/step.h"

struct extract {
    struct sink sink;
    bool with_results;
    struct places *places;
    struct values *values;

    json_t *recordings; /* every run's `sources` */
    json_t *context;    /* the last `context` step, or NULL */
    json_t *exe;        /* of the last `run` step, or NULL */
};

/* `next` may be NULL. */
void extract_begin(struct extract *extract, bool with_results, struct sink *next);
void extract_free(struct extract *extract);

#endif
