#include "json/quoted.h"

#include "base/encoding.h"
#include "base/escape.h"
#include "base/utf8.h"

/* The unit of a \uXXXX escape at the front, or -1. */
static int32_t peek_unit(struct bytes text)
{
    return bytes_skip(&text, "\\u") ? hex_read(text, 4) : -1;
}

static int32_t take_escape(struct bytes *rest)
{
    static const char controls[128] = {
        ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t',
    };
    int32_t unit = peek_unit(*rest);

    if (unit < 0) {
        int letter = rest->data[1] & 0x7F;

        *rest = bytes_from(*rest, 2);
        return controls[letter] ? controls[letter] : letter;
    }

    *rest = bytes_from(*rest, 6);

    int32_t low = unit >= 0xD800 && unit < 0xDC00 ? peek_unit(*rest) : -1;

    if (low < 0xDC00 || low > 0xDFFF)
        return unit;

    *rest = bytes_from(*rest, 6);
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

int32_t quoted_take(struct bytes *rest)
{
    unsigned char first = (unsigned char)rest->data[0];

    if (first == '\\')
        return take_escape(rest);

    int32_t code_point = utf8_take(rest);

    return code_point == UTF8_INVALID ? -first : code_point;
}

struct bytes quoted_take_literal(struct bytes *rest)
{
    const char *backslash = memchr(rest->data, '\\', rest->size);
    struct bytes literal = backslash ? bytes_between(rest->data, backslash) : *rest;

    *rest = bytes_from(*rest, literal.size);
    return literal;
}

void quoted_write_strict(struct buffer *out, const struct wire *string)
{
    if (!(string->traits & (WIRE_RESPELT | WIRE_INVISIBLE | WIRE_INVALID_TEXT))) {
        buffer_add(out, wire_source(string));
        return;
    }

    buffer_add_byte(out, '"');
    for (struct bytes rest = quoted_inside(string); rest.size;) {
        size_t plain = escape_json_plain_prefix(rest);

        buffer_add(out, bytes_head(rest, plain));
        rest = bytes_from(rest, plain);
        if (rest.size)
            escape_json_code_point(out, quoted_take(&rest));
    }
    buffer_add_byte(out, '"');
}

/* The first UTF-16 unit above the second. Invalid bytes come after all text. */
static int64_t rank_of(int32_t character)
{
    if (character < 0)
        return (INT64_C(1) << 32) - character;
    if (character <= 0xFFFF)
        return (int64_t)character << 16;

    int64_t offset = character - 0x10000;

    return (0xD800 + (offset >> 10)) << 16 | (0xDC00 + (offset & 0x3FF));
}

int quoted_compare(const struct wire *left, const struct wire *right)
{
    struct bytes left_text = quoted_inside(left);
    struct bytes right_text = quoted_inside(right);

    if (!((left->traits | right->traits) & (WIRE_ESCAPED | WIRE_NOT_ASCII))) {
        /* An empty key's first byte is its closing quote, which must not decide. */
        if (left_text.size && right_text.size && left_text.data[0] != right_text.data[0])
            return left_text.data[0] - right_text.data[0];
        return bytes_compare(left_text, right_text);
    }

    while (left_text.size && right_text.size) {
        int64_t left_rank = rank_of(quoted_take(&left_text));
        int64_t right_rank = rank_of(quoted_take(&right_text));

        if (left_rank != right_rank)
            return left_rank < right_rank ? -1 : 1;
    }
    return (left_text.size > 0) - (right_text.size > 0);
}
