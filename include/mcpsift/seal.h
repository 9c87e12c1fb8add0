/* A report with its evidence under one signature. mcpsift-seal(1) specifies the bundle. */
#ifndef MCPSIFT_SEAL_H
#define MCPSIFT_SEAL_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

struct seal_options {
    const char *bundle; /* a directory that is not there yet, or is empty */
    const char *key;    /* an Ed25519 private key in PEM form */
    struct words formats;
    bool all;
    bool with_results;
};

/* Writes the bundle whole or not at all, and says on `out` what is in it. */
bool seal_write(const struct seal_options *seal, const struct options *options,
                const struct words *operands, FILE *out, struct error *error);

struct verify_options {
    const char *bundle;
    const char *key;         /* the signer's public key in PEM form */
    struct words recordings; /* may be empty */

    /* Whether to make the steps again from the recordings, and what to use in place of the signer's
     * options. */
    bool replay;
    const struct options *options;
};

/* Says on `out` what was and was not proved. Returns STATUS_REVIEW if a check failed. */
enum status seal_verify(const struct verify_options *verify, FILE *out, struct error *error);

#endif
