/* The proof that capture works on this machine. */
#ifndef MCPSIFT_SELFTEST_H
#define MCPSIFT_SELFTEST_H

#include <stdio.h>

#include "mcpsift/error.h"

struct selftest_options {
    const char *output; /* keep the recordings here; may be NULL */
    bool no_sandbox;
    bool color;
};

/* Writes one line for each check. STATUS_REVIEW if one failed. */
enum status selftest_run(const struct selftest_options *options, FILE *stream, struct error *error);

#endif
