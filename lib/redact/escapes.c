#include "redact/escapes.h"

#include "base/digest.h"
#include "base/utf8.h"
#include "redact/looks.h"

enum {
    COLOR_LIMIT = 48,
};

struct escape {
    struct bytes source; /* empty if there is none */
    int32_t value;
    size_t size; /* of what it stands for */
};

/* The number that `digits` hex digits after `prefix` spell, or -1. */
static int32_t read_hex(struct bytes text, const char *prefix, size_t digits)
{
    int32_t number = 0;

    if (!bytes_skip(&text, prefix) || text.size < digits)
        return -1;

    for (size_t index = 0; index < digits; index++) {
        int digit = hex_digit_value(text.data[index]);

        if (digit < 0)
            return -1;
        number = number * 16 + digit;
    }

    return number;
}

static struct escape read_unicode(struct bytes text)
{
    int32_t unit = read_hex(text, "\\u", 4);
    int32_t low = read_hex(bytes_from(text, 6), "\\u", 4);

    if (unit < 0)
        return (struct escape){0};

    if (unit >= 0xD800 && unit < 0xDC00 && low >= 0xDC00 && low < 0xE000)
        return (struct escape){bytes_head(text, 12),
                               0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00), 4};

    if (unit >= 0xD800 && unit < 0xE000)
        unit = UTF8_REPLACEMENT;

    return (struct escape){bytes_head(text, 6), unit, unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3};
}

static struct escape read_entity(struct bytes text)
{
    static const struct {
        const char *name;
        char meaning;
    } entities[] = {
        {"&quot;", '"'},  {"&#34;", '"'}, {"&apos;", '\''}, {"&#39;", '\''}, {"&#039;", '\''},
        {"&#x27;", '\''}, {"&amp;", '&'}, {"&lt;", '<'},    {"&gt;", '>'},
    };

    for (size_t row = 0; row < COUNT_OF(entities); row++) {
        if (bytes_starts(text, entities[row].name))
            return (struct escape){bytes_head(text, strlen(entities[row].name)),
                                   entities[row].meaning, 1};
    }

    return (struct escape){0};
}

/* grep follows each change of colour with one that ends in K. */
static struct escape read_color(struct bytes text)
{
    struct bytes rest = bytes_head(text, COLOR_LIMIT);

    if (!bytes_skip(&rest, "\033["))
        return (struct escape){0};

    while (rest.size && (is_digit(rest.data[0]) || rest.data[0] == ';'))
        rest = bytes_from(rest, 1);

    if (!bytes_skip(&rest, "m") && !bytes_skip(&rest, "K"))
        return (struct escape){0};

    return (struct escape){.source = bytes_between(text.data, rest.data)};
}

static struct escape read_escape(struct bytes text)
{
    static const char letters[] = "\"'\\/bfnrt";
    static const char meanings[] = "\"'\\/\b\f\n\r\t";
    int32_t byte = read_hex(text, "%", 2);

    if (text.data[0] == ESCAPING_MARKUP)
        return read_entity(text);

    if (text.data[0] == ESCAPING_COLOR)
        return read_color(text);

    /* A lone first byte of a character is no escape, as in %DB_PASSWORD%. */
    if (byte >= 0 && (byte < 0xC0 || bytes_starts(bytes_from(text, 3), "%")))
        return (struct escape){bytes_head(text, 3), byte, 1};

    if (text.data[0] == '\\' && text.size > 1 && is_one_of(text.data[1], letters))
        return (struct escape){bytes_head(text, 2),
                               meanings[strchr(letters, text.data[1]) - letters], 1};

    return read_unicode(text);
}

/* Past the last escape, an empty one at the end of the text. */
static struct escape next_escape(struct bytes text, enum escaping escaping)
{
    const char *end = end_of(text);

    for (const char *place = text.data;
         (place = memchr(place, (int)escaping, (size_t)(end - place))); place++) {
        struct escape escape = read_escape(bytes_between(place, end));

        if (escape.source.size)
            return escape;
    }

    return (struct escape){.source = {end, 0}};
}

bool escapes_undo(struct buffer *out, struct bytes text, enum escaping escaping)
{
    struct escape escape = next_escape(text, escaping);

    if (!escape.source.size)
        return false;

    buffer_clear(out);
    while (escape.source.size) {
        buffer_add(out, bytes_between(text.data, escape.source.data));
        if (escape.size == 1)
            buffer_add_byte(out, (char)escape.value);
        else if (escape.size)
            utf8_add(out, escape.value);

        text = bytes_between(end_of(escape.source), end_of(text));
        escape = next_escape(text, escaping);
    }

    buffer_add(out, text);
    return true;
}

/* The next escape, and the place in the plain text of what it stands for. */
struct cursor {
    struct escape escape;
    const char *plain;
    const char *text_end;
    enum escaping escaping;
};

/* A place inside a character moves to its start, or with `round_up` to its end. */
static const char *move_place(struct cursor *cursor, const char *place, bool round_up)
{
    while (cursor->escape.source.size && place >= cursor->plain + cursor->escape.size &&
           !(round_up && place == cursor->plain)) {
        const char *after = end_of(cursor->escape.source);

        cursor->plain += cursor->escape.size;
        cursor->escape = next_escape(bytes_between(after, cursor->text_end), cursor->escaping);
        cursor->plain += cursor->escape.source.data - after;
    }

    if (place <= cursor->plain)
        return cursor->escape.source.data - (cursor->plain - place);

    return round_up ? end_of(cursor->escape.source) : cursor->escape.source.data;
}

void escapes_move_marks(struct marks *marks, size_t first, struct bytes plain, struct bytes text,
                        enum escaping escaping)
{
    if (marks->count == first)
        return;

    struct cursor cursor = {next_escape(text, escaping), plain.data, end_of(text), escaping};

    cursor.plain += cursor.escape.source.data - text.data;
    marks_settle(marks, first);

    for (size_t index = first; index < marks->count; index++) {
        struct mark *mark = &marks->items[index];

        mark->start = move_place(&cursor, mark->start, false);
        mark->end = move_place(&cursor, mark->end, true);
    }
}
