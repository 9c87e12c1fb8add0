/* Ed25519 keys in PEM form, and plain signatures that `openssl pkeyutl -rawin` can check. */
#ifndef SEAL_SIGNATURE_H
#define SEAL_SIGNATURE_H

#include <openssl/evp.h>

#include "base/digest.h"

/* NULL with `error` set if the file holds no such key. Release it with EVP_PKEY_free. */
EVP_PKEY *signature_load_private_key(const char *path, struct error *error);
EVP_PKEY *signature_load_public_key(const char *path, struct error *error);

/* The SHA-256 of the public key in DER form. */
struct digest signature_fingerprint(EVP_PKEY *key);

/* Replaces `signature`. */
bool signature_make(EVP_PKEY *key, struct bytes message, struct buffer *signature,
                    struct error *error);

bool signature_holds(EVP_PKEY *key, struct bytes message, struct bytes signature);

#endif
