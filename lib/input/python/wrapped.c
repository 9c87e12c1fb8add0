#include "input/python/wrapped.h"

#include "base/ascii.h"
#include "base/utf8.h"

enum {
    HEADING_SIZE_LIMIT = 48,
    LEVEL_WIDTH = 9,
};

/* "[TIME] LEVEL    TEXT     FILE.py:LINE", with spaces for a time that has not changed. */
struct wrapped_line {
    size_t indent;
    struct bytes text; /* with the spaces that fill its column */
    struct bytes file;
};

static bool parse_first_line(struct bytes line, struct wrapped_line *first)
{
    struct bytes heading = bytes_head(line, HEADING_SIZE_LIMIT);
    const char *level = bytes_find(heading, BYTES("DEBUG    "));

    if (!level)
        level = bytes_find(heading, BYTES("INFO     "));
    if (!level)
        return false;

    first->indent = (size_t)(level - line.data) + LEVEL_WIDTH;

    struct bytes rest = bytes_from(line, first->indent);

    while (rest.size && is_blank(rest.data[rest.size - 1]))
        rest.size--;

    size_t size = rest.size;

    while (size && rest.data[size - 1] != ' ')
        size--;

    struct bytes place = bytes_from(rest, size);

    first->text = bytes_head(rest, size ? size - 1 : 0);
    first->file = bytes_cut(&place, ':');
    return size && bytes_ends(first->file, ".py") && place.size && bytes_has_only(place, DIGITS);
}

bool wrapped_is_from(struct bytes line, const char *const *files)
{
    struct wrapped_line first;

    return parse_first_line(line, &first) && bytes_among(first.file, files);
}

static bool continues(struct source *source, size_t indent)
{
    struct bytes next = bytes_head(source_peek(source, indent), indent);

    return next.size == indent && bytes_has_only(next, " ");
}

bool wrapped_take(struct source *source, struct bytes line, struct buffer *out)
{
    struct wrapped_line first;
    struct source_line next;

    if (!parse_first_line(line, &first))
        return false;

    size_t width = utf8_width(first.text);
    bool is_folded = false;

    buffer_set(out, bytes_trim(first.text));
    while (out->size < WIRE_SIZE_LIMIT && continues(source, first.indent) &&
           source_next_line(source, &next)) {
        struct bytes piece = bytes_trim(next.text);

        if (!is_folded)
            buffer_add_byte(out, ' ');
        buffer_add(out, piece);

        /* Lines break between words, and a word that is wider than the column starts a line. */
        is_folded = utf8_width(piece) >= width && !bytes_contains(piece, " ");
    }
    return true;
}
