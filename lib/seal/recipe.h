/* The manifest's `options`: how the steps and reports were made, so that they can be made again. */
#ifndef SEAL_RECIPE_H
#define SEAL_RECIPE_H

#include "mcpsift/options.h"
#include "seal/extract.h"

/* A new reference. Paths and hosts are taken from the steps, where they are redacted. */
json_t *recipe_write(json_t *formats, bool all, bool with_results, const struct options *options,
                     const struct extract *extract);

/*
 * Sets each option that `options` lacks and the signer gave, but for the policy and the key. Its
 * text is borrowed from `recipe`. It is an error if one that is needed was redacted.
 */
bool recipe_read(const json_t *recipe, struct options *options, struct error *error);

#endif
