#include "capture/run/spellings.h"

#include <ctype.h>

#include "base/digest.h"
#include "base/escape.h"

typedef void encoder(struct buffer *out, struct bytes value);

static void as_strace(struct buffer *out, struct bytes value)
{
    static const char special[] = "\"\\\f\n\r\t\v";
    static const char letters[] = "\"\\fnrtv";

    for (size_t index = 0; index < value.size; index++) {
        unsigned char byte = (unsigned char)value.data[index];
        const char *found = memchr(special, byte, sizeof special - 1);
        bool digit_follows =
            index + 1 < value.size && value.data[index + 1] >= '0' && value.data[index + 1] <= '7';

        if (found)
            buffer_printf(out, "\\%c", letters[found - special]);
        else if (byte >= ' ' && byte <= '~')
            buffer_add_byte(out, (char)byte);
        else
            buffer_printf(out, digit_follows ? "\\%03o" : "\\%o", byte);
    }
}

static void as_json(struct buffer *out, struct bytes value)
{
    escape_json(out, value);
    buffer_drop(out, 1);
    out->size--;
}

void spelling_add_url(struct buffer *out, struct bytes value)
{
    for (size_t index = 0; index < value.size; index++) {
        unsigned char byte = (unsigned char)value.data[index];

        buffer_printf(out, isalnum(byte) || (byte && strchr("-._~", byte)) ? "%c" : "%%%02X", byte);
    }
}

static void in_upper_case(struct buffer *out, struct bytes value)
{
    for (size_t index = 0; index < value.size; index++)
        buffer_add_byte(out, (char)toupper((unsigned char)value.data[index]));
}

/* Only the characters that do not depend on the bytes before or after the value. */
static void as_base64_after(struct buffer *out, struct bytes value, size_t offset)
{
    struct buffer shifted = {0};

    buffer_add(&shifted, bytes_head(BYTES("  "), offset));
    buffer_add(&shifted, value);
    base64_encode(out, buffer_bytes(&shifted));
    out->size = shifted.size * 8 / 6;
    buffer_drop(out, (offset * 8 + 5) / 6);
    buffer_free(&shifted);
}

static void as_base64(struct buffer *out, struct bytes value)
{
    as_base64_after(out, value, 0);
}

static void as_base64_after_one(struct buffer *out, struct bytes value)
{
    as_base64_after(out, value, 1);
}

static void as_base64_after_two(struct buffer *out, struct bytes value)
{
    as_base64_after(out, value, 2);
}

static void in_url_alphabet(struct buffer *out, struct bytes value)
{
    for (size_t index = 0; index < value.size; index++) {
        char byte = value.data[index];

        buffer_add_byte(out, (char)(byte == '+' ? '-' : byte == '/' ? '_' : byte));
    }
}

/* Each is a row of encodings, applied in turn. */
static encoder *const spellings[SPELLING_COUNT][4] = {
    {NULL},
    {as_strace},
    {as_json},
    {as_json, as_strace},
    {as_json, as_json},
    {as_json, as_json, as_strace},
    {spelling_add_url},
    {spelling_add_url, spelling_add_url},
    {hex_encode},
    {hex_encode, in_upper_case},
    {as_base64},
    {as_base64_after_one},
    {as_base64_after_two},
    {as_base64, in_url_alphabet},
    {as_base64_after_one, in_url_alphabet},
    {as_base64_after_two, in_url_alphabet},
};

struct bytes spelling_write(struct arena *arena, unsigned spelling, struct bytes value)
{
    for (encoder *const *encode = spellings[spelling]; *encode; encode++) {
        struct buffer encoded = {0};

        (*encode)(&encoded, value);
        value = arena_copy(arena, buffer_bytes(&encoded));
        buffer_free(&encoded);
    }
    return arena_copy(arena, value);
}
