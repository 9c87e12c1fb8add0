/* Keeping some steps of a stream, so that what is left is still a stream. */
#ifndef MCPSIFT_PICK_H
#define MCPSIFT_PICK_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/* One of the criteria in mcpsift-pick(1), and the values of which a step must have one. */
struct pick_criterion {
    const char *name;
    struct words values;
};

struct pick_options {
    const struct pick_criterion *criteria;
    size_t count;
    bool invert;
};

/* Writes the chosen steps of `operands` to `out`. Returns what pipeline_run does. */
enum status pick_run(const struct options *options, const struct pick_options *pick,
                     const struct words *operands, FILE *out, struct error *error);

#endif
