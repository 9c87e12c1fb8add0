#include "base/escape.h"

#include <ctype.h>

#include "base/ascii.h"
#include "base/utf8.h"

/* The letter of a control character's short escape, which JSON, C and the shell share. */
static char short_escape(int32_t code_point)
{
    static const char letters[' '] = {
        ['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f', ['\r'] = 'r',
    };

    if (code_point < 0 || code_point >= ' ')
        return '\0';
    return letters[code_point];
}

void escape_terminal(struct buffer *out, struct bytes text)
{
    while (text.size) {
        const char *start = text.data;
        int32_t code_point = utf8_take(&text);

        /* CI runners obey "##[command]" anywhere in a line of their log. */
        if (code_point == '#' && (bytes_starts(text, "#[") || bytes_starts(text, "#vso[")))
            buffer_add_string(out, "\\x23");
        else if (code_point != UTF8_INVALID && !utf8_is_invisible(code_point))
            buffer_add(out, bytes_between(start, text.data));
        else if (short_escape(code_point))
            buffer_printf(out, "\\%c", short_escape(code_point));
        else if (code_point < 0x80)
            buffer_printf(out, "\\x%02x", (unsigned char)*start);
        else if (code_point <= 0xFFFF)
            buffer_printf(out, "\\u%04x", (unsigned)code_point);
        else
            buffer_printf(out, "\\U%08x", (unsigned)code_point);
    }
}

/* Only $'...' can spell a control, so each one leaves the ordinary quotes for those. */
void escape_shell(struct buffer *out, struct bytes text)
{
    if (text.size && bytes_has_only(text, LOWER_CASE UPPER_CASE DIGITS "%+,-./:=@_")) {
        buffer_add(out, text);
        return;
    }

    buffer_add_byte(out, '\'');
    while (text.size) {
        const char *start = text.data;
        int32_t code_point = utf8_take(&text);

        if (code_point == '\'') {
            buffer_add_string(out, "'\\''");
        } else if (code_point == UTF8_INVALID || utf8_is_invisible(code_point)) {
            buffer_add_string(out, "'$'");
            for (; start < text.data; start++)
                buffer_printf(out, "\\x%02x", (unsigned char)*start);
            buffer_add_string(out, "''");
        } else {
            buffer_add(out, bytes_between(start, text.data));
        }
    }
    buffer_add_byte(out, '\'');
}

void escape_json_code_point(struct buffer *out, int32_t code_point)
{
    if (code_point == '"' || code_point == '\\') {
        buffer_add_byte(out, '\\');
        buffer_add_byte(out, (char)code_point);
    } else if (short_escape(code_point)) {
        buffer_add_byte(out, '\\');
        buffer_add_byte(out, short_escape(code_point));
    } else if (code_point < 0 || (code_point >= 0xD800 && code_point <= 0xDFFF)) {
        utf8_add(out, UTF8_REPLACEMENT);
    } else if (!utf8_is_invisible(code_point)) {
        utf8_add(out, code_point);
    } else if (code_point <= 0xFFFF) {
        buffer_printf(out, "\\u%04x", (unsigned)code_point);
    } else {
        unsigned offset = (unsigned)code_point - 0x10000;

        buffer_printf(out, "\\u%04x\\u%04x", 0xD800 + (offset >> 10), 0xDC00 + (offset & 0x3FF));
    }
}

static bool is_plain_in_json(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* The compiler turns these into SSE2, NEON or plain words, whichever every target machine has. */
typedef signed char text_block __attribute__((vector_size(16)));

static inline bool is_plain_block(const char *text)
{
    text_block block;
    uint64_t halves[2];

    memcpy(&block, text, sizeof block);
    block = (block < ' ') | (block == 0x7F) | (block == '"') | (block == '\\');
    memcpy(halves, &block, sizeof halves);
    return !(halves[0] | halves[1]);
}

/* Text of 4 to 16 bytes fills a block as four quarters that overlap. */
static inline bool is_short_and_plain(struct bytes text)
{
    enum {
        QUARTER = sizeof(text_block) / 4
    };
    size_t last = text.size - QUARTER;
    size_t second = last < QUARTER ? last : QUARTER;
    uint32_t quarters[4];

    if (text.size < QUARTER || text.size > sizeof quarters)
        return false;

    memcpy(&quarters[0], text.data, QUARTER);
    memcpy(&quarters[1], text.data + second, QUARTER);
    memcpy(&quarters[2], text.data + last - second, QUARTER);
    memcpy(&quarters[3], text.data + last, QUARTER);
    return is_plain_block((const char *)quarters);
}

size_t escape_json_plain_prefix(struct bytes text)
{
    const size_t width = sizeof(text_block);
    size_t size = 0;

    if (is_short_and_plain(text))
        return text.size;

    while (size + width <= text.size && is_plain_block(text.data + size))
        size += width;

    /* The last block overlaps the one before it. */
    if (size && size + width > text.size && is_plain_block(text.data + text.size - width))
        return text.size;

    while (size < text.size && is_plain_in_json(text.data[size]))
        size++;
    return size;
}

void escape_json(struct buffer *out, struct bytes text)
{
    buffer_add_byte(out, '"');
    while (text.size) {
        size_t plain = escape_json_plain_prefix(text);

        buffer_add(out, bytes_head(text, plain));
        text = bytes_from(text, plain);
        if (text.size)
            escape_json_code_point(out, utf8_take(&text));
    }
    buffer_add_byte(out, '"');
}

/* Spreadsheets in East Asian locales also take the full-width signs. */
static bool starts_a_formula(struct bytes text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};

    for (size_t index = 0; index < COUNT_OF(signs); index++) {
        if (bytes_starts(text, signs[index]))
            return true;
    }
    return false;
}

/*
 * An apostrophe keeps a formula text. A spreadsheet that expects semicolons, or a program that
 * splits at every comma, ignores the quotes, so a cell may also begin after one of those.
 */
void escape_csv(struct buffer *out, struct bytes text)
{
    struct buffer visible = {0};
    bool may_begin_cell = true;

    escape_terminal(&visible, text);

    struct bytes rest = buffer_bytes(&visible);
    const char *quote = bytes_has_any(rest, "\",;") ? "\"" : "";

    buffer_add_string(out, quote);
    for (; rest.size; rest = bytes_from(rest, 1)) {
        char byte = *rest.data;

        if (may_begin_cell && starts_a_formula(rest))
            buffer_add_byte(out, '\'');
        if (byte == '"')
            buffer_add_byte(out, '"');

        buffer_add_byte(out, byte);
        may_begin_cell = is_one_of(byte, ",;") || (may_begin_cell && is_one_of(byte, " \""));
    }

    buffer_add_string(out, quote);
    buffer_free(&visible);
}
