/* Checks raw recordings against the digests in a bundle, whatever they are called now. */
#ifndef SEAL_ORIGINALS_H
#define SEAL_ORIGINALS_H

#include "mcpsift/options.h"
#include "seal/proof.h"
#include "json/tree.h"

/* `sealed` is the manifest's `recordings`. `paths` are files or directories. */
bool originals_check(const json_t *sealed, const struct words *paths, struct proof *proof,
                     struct error *error);

#endif
