/* Makes what a bundle holds of the recordings and of the policy. Both pass one redactor. */
#ifndef SEAL_EVIDENCE_H
#define SEAL_EVIDENCE_H

#include "base/buffer.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* A zeroed struct is ready, and the owner frees `text`. */
struct public_policy {
    struct buffer text;
    bool is_redacted; /* else it is the user's file, byte for byte */
};

/* Passes the steps, judged, checked and redacted, to `sink`, and closes it. */
bool evidence_make(const struct options *options, const struct words *operands, struct sink *sink,
                   struct public_policy *policy, struct error *error);

#endif
