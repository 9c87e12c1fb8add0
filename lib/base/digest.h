/* SHA-256, and the hex and base64 that it travels in. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

/* OpenSSL's direct interface allocates nothing, which matters at two digests for each call. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "base/buffer.h"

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

/* These append to `out`. */
void hex_encode(struct buffer *out, struct bytes span);
void base64_encode(struct buffer *out, struct bytes span);

/* False, with `out` as it was, unless `text` is padded standard base64. */
bool base64_decode(struct buffer *out, struct bytes text);

/* 0 to 15, or -1. */
int hex_digit_value(char digit);

#endif
