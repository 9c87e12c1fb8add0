#include "base/digest.h"

#include <limits.h>
#include <openssl/evp.h>

static void spell_hex(char *out, const unsigned char *data, size_t size)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t index = 0; index < size; index++) {
        out[2 * index] = digits[data[index] >> 4];
        out[2 * index + 1] = digits[data[index] & 15];
    }
}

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
    spell_hex(digest.hex, sum, sizeof sum);
    return digest;
}

struct digest digest_of(struct bytes span)
{
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, span);
    return hasher_end(&hasher);
}

void hex_encode(struct buffer *out, struct bytes span)
{
    spell_hex(buffer_reserve(out, 2 * span.size), (const unsigned char *)span.data, span.size);
    out->size += 2 * span.size;
}

void base64_encode(struct buffer *out, struct bytes span)
{
    unsigned char *text = (unsigned char *)buffer_reserve(out, (span.size + 2) / 3 * 4);

    out->size += (size_t)EVP_EncodeBlock(text, (const unsigned char *)span.data, (int)span.size);
}

bool base64_decode(struct buffer *out, struct bytes text)
{
    size_t padding = bytes_ends(text, "==") ? 2 : bytes_ends(text, "=") ? 1 : 0;

    if (!text.size)
        return true;

    /* OpenSSL would take "=" anywhere, as six zero bits. */
    if (text.size % 4 || text.size > INT_MAX || memchr(text.data, '=', text.size - padding))
        return false;

    size_t size = text.size / 4 * 3;
    unsigned char *data = (unsigned char *)buffer_reserve(out, size);

    if (EVP_DecodeBlock(data, (const unsigned char *)text.data, (int)text.size) != (int)size)
        return false;

    out->size += size - padding;
    return true;
}

int hex_digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    if (digit >= 'a' && digit <= 'f')
        return digit - 'a' + 10;
    if (digit >= 'A' && digit <= 'F')
        return digit - 'A' + 10;
    return -1;
}
