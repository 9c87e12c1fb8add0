#include "base/digest.h"

void hasher_begin(struct hasher *hasher)
{
    SHA256_Init(&hasher->context);
}

void hasher_add(struct hasher *hasher, struct bytes span)
{
    SHA256_Update(&hasher->context, span.data, span.size);
}

static char hex_digit_of(unsigned char half)
{
    return (char)(half + (half < 10 ? '0' : 'a' - 10));
}

struct digest hasher_end(struct hasher *hasher)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];
    struct digest digest;

    SHA256_Final(sum, &hasher->context);
    /* With a fixed count and no table, the compiler spells 16 bytes at a time. */
    for (size_t index = 0; index < sizeof sum; index++) {
        digest.hex[2 * index] = hex_digit_of(sum[index] >> 4);
        digest.hex[2 * index + 1] = hex_digit_of(sum[index] & 15);
    }
    digest.hex[2 * sizeof sum] = '\0';
    return digest;
}

struct digest digest_of(struct bytes span)
{
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, span);
    return hasher_end(&hasher);
}
