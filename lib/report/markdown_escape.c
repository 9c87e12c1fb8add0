#include "report/markdown_escape.h"

#include <ctype.h>

#include "base/escape.h"

enum {
    /* GitHub links so many hex digits to a commit. */
    COMMIT_DIGITS = 7,
};

static size_t longest_backtick_row(struct bytes text)
{
    size_t longest = 0;

    for (size_t index = 0, row = 0; index < text.size; index++) {
        row = text.data[index] == '`' ? row + 1 : 0;
        longest = row > longest ? row : longest;
    }
    return longest;
}

static void add_backticks(struct buffer *out, size_t count)
{
    while (count--)
        buffer_add_byte(out, '`');
}

/* Parsers disagree on a bar after a backslash, so that one is spelt as a byte. */
static void add_cell_text(struct buffer *out, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        if (text.data[index] != '|')
            buffer_add_byte(out, text.data[index]);
        else
            buffer_add_string(out, index && text.data[index - 1] == '\\' ? "\\x7c" : "\\|");
    }
}

/* `text` is one line of visible characters. */
static void add_span(struct buffer *out, struct bytes text, enum markup_place place)
{
    size_t fence = longest_backtick_row(text) + 1;
    const char *padding = fence > 1 || bytes_starts(text, " ") ? " " : "";

    add_backticks(out, fence);
    buffer_add_string(out, padding);
    if (place == MARKUP_IN_CELL)
        add_cell_text(out, text);
    else
        buffer_add(out, text);
    buffer_add_string(out, padding);
    add_backticks(out, fence);
}

void markup_code(struct buffer *out, struct bytes text, enum markup_place place)
{
    struct buffer visible = {0};

    escape_terminal(&visible, text);
    if (visible.size)
        add_span(out, buffer_bytes(&visible), place);
    buffer_free(&visible);
}

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

static bool is_digit(char byte)
{
    return isdigit((unsigned char)byte);
}

/* Letters and digits, with a hyphen or an apostrophe between letters, or a slash between digits. */
static bool is_plain(struct bytes word)
{
    size_t hex_row = 0;

    for (size_t index = 0; index < word.size; index++) {
        const char *byte = &word.data[index];
        bool inner = index && index + 1 < word.size;
        bool may_count = hex_row || !index || !isalnum((unsigned char)byte[-1]);

        hex_row = may_count && isxdigit((unsigned char)*byte) ? hex_row + 1 : 0;
        if (hex_row >= COMMIT_DIGITS)
            return false;

        if (is_letter(*byte) || is_digit(*byte))
            continue;
        if (inner && (*byte == '-' || *byte == '\'') && is_letter(byte[-1]) && is_letter(byte[1]))
            continue;
        if (inner && *byte == '/' && is_digit(byte[-1]) && is_digit(byte[1]))
            continue;
        return false;
    }
    return true;
}

static void add_word(struct buffer *out, struct bytes word, bool first, enum markup_place place)
{
    struct bytes core = word;

    while (core.size && strchr("(\"", core.data[0]))
        core = bytes_from(core, 1);
    while (core.size && strchr(".,;:)\"?", core.data[core.size - 1]))
        core.size--;

    struct bytes after = bytes_between(bytes_end(core), bytes_end(word));

    buffer_add(out, bytes_between(word.data, core.data));
    if (is_plain(core))
        buffer_add(out, core);
    else
        add_span(out, core, place);

    /* "1." and "1)" would begin a list. */
    if (first && core.size && after.size && is_digit(core.data[0]))
        buffer_add_byte(out, '\\');
    buffer_add(out, after);
}

void markup_prose(struct buffer *out, struct bytes text, enum markup_place place)
{
    struct buffer visible = {0};
    bool first = true;

    escape_terminal(&visible, text);
    for (struct bytes rest = {visible.data, visible.size}; rest.size;) {
        struct bytes word = bytes_cut(&rest, ' ');

        if (!word.size)
            continue;
        if (!first)
            buffer_add_byte(out, ' ');

        add_word(out, word, first, place);
        first = false;
    }
    buffer_free(&visible);
}
