/* SHA-256. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

/* OpenSSL's direct interface allocates nothing, which matters at two digests for each call. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "base/encoding.h"

/* Lower-case hex with a NUL after it. */
struct digest {
    char hex[2 * SHA256_DIGEST_LENGTH + 1];
};

struct hasher {
    SHA256_CTX context;
};

void hasher_begin(struct hasher *hasher);
void hasher_add(struct hasher *hasher, struct bytes span);
struct digest hasher_end(struct hasher *hasher);

struct digest digest_of(struct bytes span);

#endif
