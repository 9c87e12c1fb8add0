#include "assemble/system/telling.h"

#include <ctype.h>

#include "base/randomness.h"

enum {
    RANDOM_SIZE = 12,
    VALUE_SIZE = 8,
    WHOLE_FILE_SIZE = 12,
    PROSE_SIZE = 32,
    PROSE_VARIETY = 8,
    LINE_REACH = 96,
};

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

static bool is_joint(char byte)
{
    return byte == '=' || byte == ':' || byte == ' ' || byte == '\t' || byte == '"' || byte == '\'';
}

/* Whether the text ends with the name of a secret setting, and what joins it to its value. */
static bool ends_with_secret_name(struct bytes text)
{
    static const char *const names[] = {"password", "passwd", "passphrase", "pass", "pwd",
                                        "secret",   "token",  "key",        "auth"};

    while (text.size && is_joint(text.data[text.size - 1]))
        text.size--;

    for (size_t index = 0; index < COUNT_OF(names); index++) {
        size_t size = strlen(names[index]);

        if (text.size >= size && (text.data[text.size - 1] | ' ') == names[index][size - 1] &&
            bytes_is_ignoring_case(bytes_from(text, text.size - size), names[index]))
            return true;
    }

    return false;
}

/* Whether all of a value such as the one in PASSWORD=hunter2hunter is shared. */
static bool has_secret_value(struct bytes file, struct bytes shared)
{
    const char *end = shared.data + shared.size;
    const char *file_end = file.data + file.size;

    for (const char *at = shared.data; end - at >= VALUE_SIZE; at++) {
        if (at == file.data || !is_joint(at[-1]) || is_joint(*at) || *at == '/')
            continue;

        const char *from = at - file.data > LINE_REACH ? at - LINE_REACH : file.data;
        const char *stop = at;

        if (!ends_with_secret_name(bytes_between(from, at)))
            continue;

        while (stop <= end && stop < file_end && !is_line_end(*stop) && *stop != '"' &&
               *stop != '\'')
            stop++;
        if (stop <= end && stop - at >= VALUE_SIZE)
            return true;
    }

    return false;
}

static bool is_place(struct bytes word)
{
    return bytes_starts(word, "/") || bytes_contains(word, "=/") || bytes_contains(word, "\"/") ||
           (bytes_contains(word, "://") && !bytes_contains(word, "@"));
}

static bool is_boilerplate(struct bytes file, const char *at)
{
    const char *start = at;

    while (start > file.data && at - start < LINE_REACH && !is_line_end(start[-1]))
        start--;

    struct bytes line = bytes_between(start, file.data + file.size);

    return bytes_starts(line, "-----") || bytes_starts(line, "#");
}

/* How much of the text is the file's own words, or 0 if it has too few kinds of byte. */
static size_t own_size(struct bytes file, struct bytes shared)
{
    bool seen[256] = {0};
    size_t variety = 0;
    size_t size = 0;

    for (size_t start = 0, end = 0; start < shared.size; start = ++end) {
        while (end < shared.size && shared.data[end] && !isspace((unsigned char)shared.data[end]))
            end++;

        struct bytes word = {shared.data + start, end - start};

        if (!word.size || is_place(word) || is_boilerplate(file, word.data))
            continue;

        /* A word that began before the shared part may be a place too. */
        if (!start && bytes_contains(word, "/") && word.data > file.data &&
            !isspace((unsigned char)word.data[-1]))
            continue;

        size += word.size;
        for (size_t index = 0; index < word.size; index++) {
            variety += !seen[(unsigned char)word.data[index]];
            seen[(unsigned char)word.data[index]] = true;
        }
    }

    return variety >= PROSE_VARIETY ? size : 0;
}

bool is_telling(struct bytes file, struct bytes shared)
{
    if (randomness_has_jumble(shared, RANDOM_SIZE) || has_secret_value(file, shared))
        return true;

    if (shared.size < WHOLE_FILE_SIZE)
        return false;

    bool whole = bytes_trim(shared).size == bytes_trim(bytes_head(file, 4 * LINE_REACH)).size;
    size_t enough = whole ? WHOLE_FILE_SIZE : PROSE_SIZE;

    return shared.size >= enough && own_size(file, shared) >= enough;
}
