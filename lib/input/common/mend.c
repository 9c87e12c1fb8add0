#include "input/common/mend.h"

#include "json/wire.h"

struct mending {
    char closers[WIRE_DEPTH_LIMIT];
    size_t depth;
    size_t whole; /* how much of the text can be closed with `closers` alone */
    bool in_value;
    bool in_string;
};

/* The offset of the quote that closes a string, or of the end of its last whole escape. */
static size_t string_end(struct bytes text, size_t offset)
{
    while (offset < text.size && text.data[offset] != '"') {
        size_t width = 1;

        if (text.data[offset] == '\\')
            width = bytes_starts(bytes_from(text, offset), "\\u") ? 6 : 2;
        if (width > text.size - offset)
            break;
        offset += width;
    }
    return offset;
}

/* Returns the offset of the string's last byte. */
static size_t pass_string(struct mending *mending, struct bytes text, size_t offset)
{
    size_t end = string_end(text, offset + 1);
    bool closed = end < text.size && text.data[end] == '"';

    if (mending->in_value) {
        mending->whole = end + closed;
        mending->in_string = !closed;
    }
    return closed ? end : text.size;
}

static bool pass_text(struct mending *mending, struct bytes text)
{
    size_t offset = 0;

    do {
        char mark = text.data[offset];

        if (mark == '{' || mark == '[') {
            if (mending->depth == WIRE_DEPTH_LIMIT)
                return false;
            mending->closers[mending->depth++] = mark == '{' ? '}' : ']';
            mending->whole = offset + 1;
            mending->in_value = mark == '[';
        } else if (mark == '}' || mark == ']') {
            mending->depth--;
            mending->whole = offset + 1;
        } else if (mark == ',') {
            mending->whole = offset;
            mending->in_value = mending->closers[mending->depth - 1] == ']';
        } else if (mark == ':') {
            mending->in_value = true;
        } else if (mark == '"') {
            offset = pass_string(mending, text, offset);
        }
    } while (++offset < text.size && mending->depth);

    return true;
}

bool mend_cut_json(struct buffer *out, struct bytes text)
{
    struct mending mending = {0};

    text = bytes_trim(text);
    if (!(bytes_starts(text, "{") || bytes_starts(text, "[")) || !pass_text(&mending, text))
        return false;

    buffer_set(out, bytes_head(text, mending.whole));
    if (mending.in_string)
        buffer_add_byte(out, '"');
    while (mending.depth)
        buffer_add_byte(out, mending.closers[--mending.depth]);
    return true;
}
