/* What the checks of `verify` share. Each adds its lines to the proof. */
#ifndef SEAL_VERIFIER_H
#define SEAL_VERIFIER_H

#include "seal/bundle.h"
#include "seal/proof.h"
#include "json/tree.h"

struct verifier {
    struct bundle bundle;
    struct proof proof;
    struct error *error;

    struct table sums;
    json_t *manifest;
};

/* Whether SHA256SUMS has this digest for the file. */
static inline bool verifier_lists(const struct verifier *verifier, const char *name,
                                  const struct digest *digest)
{
    const char *sealed = table_get(&verifier->sums, bytes_of(name));

    return sealed && memcmp(sealed, digest->hex, strlen(digest->hex)) == 0;
}

/* Both are for a bundle of this version, whose files are known to be the signed ones. */

/* That the reports and the manifest are what the steps give. */
void rebuild_check(struct verifier *verifier);

/* That the steps are what the recordings give. `given` overrides the signer's options. */
void replay_check(struct verifier *verifier, const struct options *given,
                  const struct words *recordings);

#endif
