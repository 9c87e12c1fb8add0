#include "judge/compare/hosts.h"

#include "base/ascii.h"
#include "base/randomness.h"

enum {
    HEX_MINIMUM = 12,
    MIXED_MINIMUM = 16,
    UNBROKEN_MINIMUM = 30,
};

/* Hex, a long row with no hyphen, or digits and capitals strewn among the letters. */
static bool is_random_word(struct bytes word)
{
    return (word.size >= HEX_MINIMUM && bytes_has_only(word, HEX_DIGITS)) ||
           word.size >= UNBROKEN_MINIMUM ||
           (word.size >= MIXED_MINIMUM && randomness_of(word) == RANDOMNESS_JUMBLE);
}

static bool is_random_label(struct bytes label)
{
    while (label.size) {
        if (is_random_word(bytes_cut(&label, '-')))
            return true;
    }
    return false;
}

static size_t count_dots(struct bytes text)
{
    size_t dots = 0;

    for (size_t index = 0; index < text.size; index++)
        dots += text.data[index] == '.';

    return dots;
}

static void write_label(struct buffer *out, struct bytes label, bool as_glob)
{
    bool redacted = bytes_contains(label, "[") && bytes_contains(label, "]");

    if (!redacted && !is_random_label(label))
        buffer_add(out, label);
    else if (as_glob)
        buffer_add_byte(out, '*');
    else if (redacted)
        buffer_add_string(out, "[redacted]");
    else
        buffer_printf(out, "[%zu characters]", label.size);
}

void hosts_write_name(struct buffer *out, struct bytes host, bool as_glob)
{
    /* The last two labels say whose host it is, and always stay. */
    for (size_t dots = count_dots(host); dots >= 2; dots--) {
        write_label(out, bytes_cut(&host, '.'), as_glob);
        buffer_add_byte(out, '.');
    }
    buffer_add(out, host);
}

static bool is_host_byte(char byte)
{
    return is_alphanumeric(byte) || is_one_of(byte, ".-_[]");
}

/* After one slash it is the name of a file, and after two the host of a URL. */
static bool is_file_name(struct bytes before)
{
    return bytes_ends(before, "/") && !bytes_ends(before, "//");
}

void hosts_write(struct buffer *out, struct bytes text, bool as_glob)
{
    for (size_t start = 0; start < text.size;) {
        size_t end = start;

        while (end < text.size && is_host_byte(text.data[end]))
            end++;
        while (end > start && text.data[end - 1] == '.')
            end--;

        struct bytes word = {text.data + start, end > start ? end - start : 1};

        if (is_file_name(bytes_head(text, start)))
            buffer_add(out, word);
        else
            hosts_write_name(out, word, as_glob);
        start += word.size;

        while (start < text.size && text.data[start] == '.')
            buffer_add_byte(out, text.data[start++]);
    }
}
