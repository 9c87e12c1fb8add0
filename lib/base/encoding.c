#include "base/encoding.h"

#include <limits.h>
#include <openssl/evp.h>

void hex_spell(char *out, struct bytes span)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t index = 0; index < span.size; index++) {
        unsigned char byte = (unsigned char)span.data[index];

        out[2 * index] = digits[byte >> 4];
        out[2 * index + 1] = digits[byte & 15];
    }
}

void hex_encode(struct buffer *out, struct bytes span)
{
    hex_spell(buffer_reserve(out, 2 * span.size), span);
    out->size += 2 * span.size;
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

int32_t hex_read(struct bytes text, size_t digits)
{
    int32_t number = 0;

    if (text.size < digits)
        return -1;

    for (size_t index = 0; index < digits; index++) {
        int digit = hex_digit_value(text.data[index]);

        if (digit < 0)
            return -1;
        number = number << 4 | digit;
    }
    return number;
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
