#include "base/digest.h"

void hasher_begin(struct hasher *hasher)
{
    SHA256_Init(&hasher->context);
}

void hasher_add(struct hasher *hasher, struct bytes span)
{
    SHA256_Update(&hasher->context, span.data, span.size);
}

struct digest hasher_end(struct hasher *hasher)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];
    struct digest digest = {{0}};

    SHA256_Final(sum, &hasher->context);
    hex_spell(digest.hex, (struct bytes){(const char *)sum, sizeof sum});
    return digest;
}

struct digest digest_of(struct bytes span)
{
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, span);
    return hasher_end(&hasher);
}
