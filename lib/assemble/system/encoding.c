#include "assemble/system/encoding.h"

#include "base/digest.h"

const char *const encoding_names[ENCODING_COUNT] = {"base64", "hex", "base32", "url"};

enum {
    NO_DIGIT = -1,
    SPACER = -2, /* may stand between digits */
    PLUS_ONLY_LIMIT = 4096,
};

static int base64_digit(unsigned char byte)
{
    if (byte >= 'a' && byte <= 'z')
        return byte - 'a' + 26;
    if (byte >= 'A' && byte <= 'Z')
        return byte - 'A';
    if (byte >= '0' && byte <= '9')
        return byte - '0' + 52;
    if (byte == '+' || byte == '-')
        return 62;
    if (byte == '/' || byte == '_')
        return 63;

    return byte == '\n' || byte == '\r' ? SPACER : NO_DIGIT;
}

static int hex_digit(unsigned char byte)
{
    return byte == '\n' || byte == ' ' || byte == ':' ? SPACER : hex_digit_value((char)byte);
}

static int base32_digit(unsigned char byte)
{
    if ((byte | ' ') >= 'a' && (byte | ' ') <= 'z')
        return (byte | ' ') - 'a';

    return byte >= '2' && byte <= '7' ? byte - '2' + 26 : NO_DIGIT;
}

static const struct radix {
    int (*digit)(unsigned char byte);
    unsigned bits;
    size_t group;    /* the digits that make a whole number of bytes */
    size_t shortest; /* fewer decode to too little to match */
} radixes[] = {
    [ENCODING_BASE64] = {base64_digit, 6, 4, 11},
    [ENCODING_HEX] = {hex_digit, 4, 2, 16},
    [ENCODING_BASE32] = {base32_digit, 5, 8, 20},
};

static void decode_run(const struct radix *radix, struct bytes run, struct buffer *out)
{
    for (size_t skipped = 0; skipped < radix->group; skipped++) {
        char *next = buffer_reserve(out, run.size);
        uint32_t pending = 0;
        unsigned pending_bits = 0;

        for (size_t index = skipped; index < run.size; index++) {
            pending = (pending & 0xFFFF) << radix->bits | (unsigned char)run.data[index];
            pending_bits += radix->bits;
            if (pending_bits >= 8) {
                pending_bits -= 8;
                *next++ = (char)(pending >> pending_bits);
            }
        }

        out->size = (size_t)(next - out->data);
    }
}

void decoder_begin(struct decoder *decoder)
{
    for (size_t index = 0; index < COUNT_OF(radixes); index++) {
        for (size_t byte = 0; byte < 256; byte++)
            decoder->values[index][byte] = (int8_t)radixes[index].digit((unsigned char)byte);
    }
}

static void undo_radix(struct decoder *decoder, enum encoding encoding, struct bytes text,
                       struct buffer *out)
{
    const struct radix *radix = &radixes[encoding];
    const int8_t *values = decoder->values[encoding];
    const unsigned char *bytes = (const unsigned char *)text.data;
    char *digits = buffer_reserve(&decoder->digits, text.size);

    for (size_t start = 0; start + radix->shortest <= text.size;) {
        size_t end = start + radix->shortest;
        size_t count = 0;

        /* Looking from the back skips most of a text that has no long run. */
        while (end > start && values[bytes[end - 1]] != NO_DIGIT)
            end--;

        if (end == start) {
            for (; end < text.size && values[bytes[end]] != NO_DIGIT; end++) {
                digits[count] = (char)values[bytes[end]];
                count += values[bytes[end]] != SPACER;
            }
        }

        if (count >= radix->shortest)
            decode_run(radix, (struct bytes){digits, count}, out);
        start = end;
    }
}

static void undo_url(struct bytes text, struct buffer *out)
{
    if (!bytes_contains(text, "%") && (text.size > PLUS_ONLY_LIMIT || !bytes_contains(text, "+")))
        return;

    char *next = buffer_reserve(out, text.size);

    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];
        int high =
            byte == '%' && index + 2 < text.size ? hex_digit_value(text.data[index + 1]) : -1;
        int low = high >= 0 ? hex_digit_value(text.data[index + 2]) : -1;

        if (low >= 0) {
            byte = (char)(high << 4 | low);
            index += 2;
        } else if (byte == '+') {
            byte = ' ';
        }
        *next++ = byte;
    }

    out->size = (size_t)(next - out->data);
}

void decoder_undo(struct decoder *decoder, enum encoding encoding, struct bytes text,
                  struct buffer *out)
{
    buffer_clear(out);

    if (encoding == ENCODING_URL)
        undo_url(text, out);
    else
        undo_radix(decoder, encoding, text, out);
}
