/* What the checks of `verify` share. Each adds its lines to the proof. */
#ifndef SEAL_VERIFIER_H
#define SEAL_VERIFIER_H

#include "base/buffer.h"
#include "mcpsift/options.h"
#include "seal/bundle.h"
#include "json/tree.h"

/* What `verify` found: what failed, what was proved and what was not. A zeroed struct is empty. */

enum proof_part {
    PROOF_FAILED,
    PROOF_PROVED,
    PROOF_UNPROVED,
    PROOF_COUNT,
};

struct proof {
    struct buffer sections[PROOF_COUNT];
    bool is_partial; /* the report could not be rebuilt */
};

/* Adds one line, which is escaped for a terminal. */
void proof_add(struct proof *proof, enum proof_part part, const char *format, ...)
    PRINTF_LIKE(3, 4);

static inline bool proof_failed(const struct proof *proof)
{
    return proof->sections[PROOF_FAILED].size > 0;
}

void proof_free(struct proof *proof);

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

/* That the steps are what the recordings give. `given` overrides the signer's options. */
void replay_check(struct verifier *verifier, const struct options *given,
                  const struct words *recordings);

/* `sealed` is the manifest's `recordings`. `paths` are files or directories. */
bool originals_check(const json_t *sealed, const struct words *paths, struct proof *proof,
                     struct error *error);

#endif
