/* What a bundle holds of the recordings, the policy and the options. */
#ifndef SEAL_EVIDENCE_H
#define SEAL_EVIDENCE_H

#include "base/buffer.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"
#include "step/step.h"

/* A zeroed struct is ready, and the owner frees `text`. */
struct public_policy {
    struct buffer text;
    bool is_redacted; /* else it is the user's file, byte for byte */
};

/* Passes the steps, judged, checked and redacted, to `sink`, and closes it. */
bool evidence_make(const struct options *options, const struct words *operands, struct sink *sink,
                   struct public_policy *policy, struct error *error);

/* The stage that makes steps fit to publish, and notes what the manifest says of them. */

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

/* The manifest's `options`: how the steps and reports were made, so that they can be made again. */

/* A new reference. Paths and hosts are taken from the steps, where they are redacted. */
json_t *recipe_write(json_t *formats, bool all, bool with_results, const struct options *options,
                     const struct extract *extract);

/*
 * Sets each option that `options` lacks and the signer gave, but for the policy and the key. Its
 * text is borrowed from `recipe`. It is an error if one that is needed was redacted.
 */
bool recipe_read(const json_t *recipe, struct options *options, struct error *error);

#endif
