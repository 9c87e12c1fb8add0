#include "base/unescape.h"

#include "base/ascii.h"
#include "base/encoding.h"
#include "base/utf8.h"

enum {
    COLOR_LIMIT = 48,
    OCTAL_DIGITS = 3,
};

/* The number that so many hex digits after `prefix` spell, or -1. */
static int32_t read_hex(struct bytes text, const char *prefix, size_t digits)
{
    return bytes_skip(&text, prefix) ? hex_read(text, digits) : -1;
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

static struct escape read_octal(struct bytes text)
{
    int32_t byte = 0;
    size_t size = 1;

    for (; size <= OCTAL_DIGITS && size < text.size && is_one_of(text.data[size], "01234567");
         size++)
        byte = byte * 8 + (text.data[size] - '0');

    return size > 1 && byte <= UINT8_MAX ? (struct escape){bytes_head(text, size), byte, 1}
                                         : (struct escape){0};
}

static struct escape read_backslash(struct bytes text)
{
    static const char meanings[256] = {
        ['"'] = '"',  ['\''] = '\'', ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r',  ['t'] = '\t', ['v'] = '\v',
    };
    unsigned char letter = text.size > 1 ? (unsigned char)text.data[1] : 0;

    if (meanings[letter])
        return (struct escape){bytes_head(text, 2), meanings[letter], 1};

    int32_t byte = read_hex(text, "\\x", 2);

    if (byte >= 0)
        return (struct escape){bytes_head(text, 4), byte, 1};

    return letter == 'u' ? read_unicode(text) : read_octal(text);
}

static struct escape read_percent(struct bytes text)
{
    int32_t byte = read_hex(text, "%", 2);

    /* A lone first byte of a character is no escape, as in %DB_PASSWORD%. */
    if (byte < 0 || (byte >= 0xC0 && !bytes_starts(bytes_from(text, 3), "%")))
        return (struct escape){0};

    return (struct escape){bytes_head(text, 3), byte, 1};
}

static struct escape read_escape(struct bytes text, enum escaping escaping)
{
    switch (escaping) {
    case ESCAPING_BACKSLASH:
        return read_backslash(text);
    case ESCAPING_PERCENT:
        return read_percent(text);
    case ESCAPING_MARKUP:
        return read_entity(text);
    default:
        return read_color(text);
    }
}

/* Past the last escape, an empty one at the end of the text. */
static struct escape next_escape(struct bytes text, enum escaping escaping)
{
    const char *end = bytes_end(text);

    for (const char *place = text.data;
         (place = memchr(place, (int)escaping, (size_t)(end - place))); place++) {
        struct escape escape = read_escape(bytes_between(place, end), escaping);

        if (escape.source.size)
            return escape;
    }

    return (struct escape){.source = {end, 0}};
}

bool unescape_layer(struct buffer *out, struct bytes text, enum escaping escaping)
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

        text = bytes_between(bytes_end(escape.source), bytes_end(text));
        escape = next_escape(text, escaping);
    }

    buffer_add(out, text);
    return true;
}

enum escaping unescape_outermost(struct buffer *out, struct bytes text)
{
    static const enum escaping order[] = {ESCAPING_COLOR, ESCAPING_BACKSLASH, ESCAPING_PERCENT,
                                          ESCAPING_MARKUP};

    for (size_t index = 0; index < COUNT_OF(order); index++) {
        if (unescape_layer(out, text, order[index]))
            return order[index];
    }

    return ESCAPING_NONE;
}

struct unescape_cursor unescape_cursor_of(struct bytes text, enum escaping escaping,
                                          const char *plain)
{
    struct escape first = next_escape(text, escaping);

    return (struct unescape_cursor){first, plain + (first.source.data - text.data), bytes_end(text),
                                    escaping};
}

const char *unescape_cursor_move(struct unescape_cursor *cursor, const char *place, bool is_end)
{
    while (cursor->next.source.size && place >= cursor->plain + cursor->next.size &&
           !(is_end && place == cursor->plain)) {
        *cursor =
            unescape_cursor_of(bytes_between(bytes_end(cursor->next.source), cursor->text_end),
                               cursor->escaping, cursor->plain + cursor->next.size);
    }

    if (place <= cursor->plain)
        return cursor->next.source.data - (cursor->plain - place);

    return is_end ? bytes_end(cursor->next.source) : cursor->next.source.data;
}

/* Makes an escape that gives the number of a byte give another's. */
static void renumber(char *escape, size_t size, unsigned char byte)
{
    if (escape[0] == '\\' && is_digit(escape[1])) {
        for (; size > 1; byte /= 8)
            escape[--size] = (char)('0' + byte % 8);
    } else if (escape[0] == '%' || is_one_of(escape[1], "xu")) {
        hex_spell(escape + size - 2, (struct bytes){(const char *)&byte, 1});
    }
}

void unescape_carry_back(char *copy, struct bytes text, enum escaping escaping, struct bytes plain,
                         const char *changed)
{
    struct unescape_cursor cursor = unescape_cursor_of(text, escaping, plain.data);

    for (size_t index = 0; index < plain.size; index++) {
        if (changed[index] == plain.data[index])
            continue;

        const char *start = unescape_cursor_move(&cursor, plain.data + index, false);
        size_t size = (size_t)(unescape_cursor_move(&cursor, plain.data + index + 1, true) - start);
        char *target = copy + (start - text.data);

        memcpy(target, start, size);
        if (size == 1)
            *target = changed[index];
        else
            renumber(target, size, (unsigned char)changed[index]);
    }
}
