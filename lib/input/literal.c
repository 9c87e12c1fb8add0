#include "input/literal.h"

#include "base/digest.h"

const char *literal_end(const char *start, const char *end)
{
    for (const char *at = start; at < end; at++) {
        at = memchr(at, '"', (size_t)(end - at));
        if (!at)
            break;

        const char *run = at;

        while (run > start && run[-1] == '\\')
            run--;
        if ((at - run) % 2 == 0)
            return at;
    }

    return NULL;
}

static bool is_octal(char digit)
{
    return digit >= '0' && digit <= '7';
}

/* Takes what follows a backslash, of which there is at least one byte. */
static char take_escape(const char **cursor, const char *end)
{
    static const char controls[256] = {
        ['n'] = '\n', ['t'] = '\t', ['r'] = '\r', ['f'] = '\f', ['v'] = '\v',
    };
    const char *at = *cursor;
    char first = *at++;
    int value = controls[(unsigned char)first] ? controls[(unsigned char)first] : first;

    if (is_octal(first)) {
        value = first - '0';
        for (int digits = 1; digits < 3 && at < end && is_octal(*at); digits++)
            value = value * 8 + (*at++ - '0');
    } else if (first == 'x' && end - at >= 2) {
        int high = hex_digit_value(at[0]);
        int low = hex_digit_value(at[1]);

        if (high >= 0 && low >= 0) {
            value = high * 16 + low;
            at += 2;
        }
    }

    *cursor = at;
    return (char)value;
}

/* Text that is not ASCII comes as a run of such escapes, four bytes for each of its own. */
static bool is_full_octal(const char *at, const char *end)
{
    uint32_t word;
    uint32_t mask;
    uint32_t wanted;

    if (end - at < 4)
        return false;

    memcpy(&word, at, sizeof word);
    memcpy(&mask, "\xFF\xF8\xF8\xF8", sizeof mask);
    memcpy(&wanted, "\\000", sizeof wanted);
    return (word & mask) == wanted;
}

size_t literal_decode(struct bytes content, char *out, size_t limit)
{
    const char *at = content.data;
    const char *end = content.size ? at + content.size : at;
    size_t size = 0;

    while (at < end && size < limit) {
        if (is_full_octal(at, end)) {
            out[size++] = (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 4;
        } else if (*at == '\\') {
            if (++at < end)
                out[size++] = take_escape(&at, end);
        } else if (end - at > 1 && at[1] == '\\') {
            out[size++] = *at++;
        } else {
            struct bytes rest = bytes_head(bytes_between(at, end), limit - size);
            struct bytes plain = bytes_cut(&rest, '\\');

            memcpy(out + size, at, plain.size);
            size += plain.size;
            at += plain.size;
        }
    }
    return size;
}
