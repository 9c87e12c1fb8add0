#include "redact/values.h"

#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    NAME_REACH = 64,
    PHRASE_LIMIT = 256,
    QUOTED_LIMIT = 8192,
};

static const char quotes[] = "\"'`";

bool values_is_quoted(struct bytes text)
{
    if (text.size > 2 && is_one_of(text.data[0], "bfru") && is_one_of(text.data[1], "\"'"))
        return !is_one_of(text.data[2], " ,)]}");

    return text.size && is_one_of(text.data[0], quotes);
}

/* Punctuation may be part of a password, unless another assignment or a space follows it. */
static bool ends_word(struct bytes rest)
{
    char byte = rest.data[0];
    struct bytes after = bytes_from(rest, 1);

    if (is_blank(byte) || is_one_of(byte, quotes) || bytes_starts(rest, "</"))
        return true;

    if (byte == '\\')
        return after.size == 0 || is_one_of(after.data[0], "\"'\\nrtu");

    if (!is_one_of(byte, "&;,?"))
        return false;

    struct bytes name = looks_take_word(bytes_head(after, NAME_REACH), "_-.; ");

    return (byte != '?' &&
            (after.size == 0 || is_blank(after.data[0]) || is_one_of(after.data[0], "\"'\\"))) ||
           (name.size && bytes_starts(bytes_from(after, name.size), "="));
}

/* As in `it's4me`. In `-p'x'` the quote begins the value of an option. */
static bool is_inner_quote(struct bytes text, size_t place)
{
    return place > 0 && place + 1 < text.size && text.data[0] != '-' &&
           is_one_of(text.data[place], quotes) && is_alphanumeric(text.data[place - 1]) &&
           is_alphanumeric(text.data[place + 1]);
}

static struct bytes take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size &&
           (!ends_word(bytes_from(*rest, size)) || is_inner_quote(*rest, size)))
        size++;

    struct bytes word = bytes_take(rest, size);

    if (placeholder_at(word).data || bytes_starts(word, "$") || bytes_starts(word, "{") ||
        bytes_ends(word, "..."))
        return word;

    /* What closes a sentence or a bracket around the assignment. */
    while (word.size && is_one_of(word.data[word.size - 1], ".)]}"))
        word.size--;

    return word;
}

struct bytes values_take(struct bytes *rest)
{
    if (!values_is_quoted(*rest))
        return take_word(rest);

    looks_skip_any(rest, "bfru");
    if (bytes_starts(*rest, "\"\"\"") || bytes_starts(*rest, "'''"))
        *rest = bytes_from(*rest, 2);

    char quote = rest->data[0];
    struct bytes inside = bytes_from(*rest, 1);

    for (size_t size = 0; size < inside.size && size < QUOTED_LIMIT && inside.data[size] != '\n';
         size++) {
        if (inside.data[size] == '\\') {
            size++;
        } else if (inside.data[size] == quote) {
            *rest = bytes_from(inside, size + 1);
            return bytes_head(inside, size);
        }
    }

    /* The text was cut inside the value. */
    *rest = inside;
    return take_word(rest);
}

static bool ends_setting(struct bytes rest)
{
    struct bytes after = bytes_from(rest, 1);

    if (is_blank(*rest.data) || bytes_starts(rest, "</"))
        return true;
    if (*rest.data == '\\')
        return !after.size || is_one_of(*after.data, "\"'nru");

    return is_one_of(*rest.data, quotes) &&
           (!after.size || is_blank(*after.data) || is_one_of(*after.data, ",;)]}\\"));
}

struct bytes values_take_to_blank(struct bytes *rest)
{
    struct bytes value = bytes_head(*rest, 0);

    while (value.size < rest->size && value.size < PHRASE_LIMIT &&
           !ends_setting(bytes_from(*rest, value.size)))
        value.size++;

    *rest = bytes_from(*rest, value.size);
    return value;
}

struct bytes values_without_closing(struct bytes value, struct bytes before)
{
    const char *closing = bytes_has_any(before, "([{") ? ".,;:)]}" : ".,;:";

    while (value.size && is_one_of(bytes_end(value)[-1], closing))
        value.size--;

    return value;
}

struct bytes values_take_line(struct bytes *rest, char quote)
{
    const char stops[] = {'\r', '\n', '\\', quote, '\0'};

    return bytes_take_until(rest, stops);
}

struct bytes values_take_phrase(struct bytes *rest, size_t least)
{
    struct bytes phrase = bytes_trim(looks_take_word(bytes_head(*rest, PHRASE_LIMIT), " !-"));
    struct bytes after = bytes_from(*rest, phrase.size);
    size_t words = 0;

    bytes_skip(&after, ".");
    if ((after.size && !is_blank(after.data[0]) && !is_one_of(after.data[0], "\"'`\\")) ||
        phrase.size == PHRASE_LIMIT)
        return BYTES_ABSENT;

    /* After a full stop anything may follow, and after a blank only a comment. */
    if (after.data == bytes_end(phrase) && looks_skip_any(&after, " \t") && after.size &&
        !is_one_of(after.data[0], "#\r\n"))
        return BYTES_ABSENT;

    for (struct bytes left = phrase; left.size; words++) {
        struct bytes word = bytes_cut(&left, ' ');

        if (word.size == 0 || word.data[0] == '-')
            return BYTES_ABSENT;
    }

    return words >= least && !looks_like_prose(phrase) ? bytes_take(rest, phrase.size)
                                                       : BYTES_ABSENT;
}

struct bytes values_take_content(struct bytes *rest)
{
    struct bytes inside = *rest;

    looks_skip_any(&inside, " \t\r\n");

    bool is_data = bytes_skip(&inside, "<![CDATA[");
    const char *end = is_data ? bytes_find(bytes_head(inside, PHRASE_LIMIT), BYTES("]]>"))
                              : bytes_find(bytes_head(inside, QUOTED_LIMIT), BYTES("<"));

    /* The text may be cut inside the value. But in `user:<password>@host` the tag is a stand-in. */
    if (!end && inside.size <= PHRASE_LIMIT && looks_take_word(inside, "").size &&
        !bytes_has_any(inside, " \n"))
        end = bytes_end(inside);
    else if (!end || !(is_data || bytes_starts(bytes_between(end, bytes_end(inside)), "</")))
        return BYTES_ABSENT;

    *rest = inside;
    return bytes_take(rest, (size_t)(end - inside.data));
}

struct bytes values_take_property(struct bytes *rest)
{
    struct bytes ahead = bytes_head(*rest, PHRASE_LIMIT);
    bool is_braced = bytes_starts(ahead, "{");
    const char *end = bytes_find(ahead, is_braced ? BYTES("}") : BYTES(";"));

    if (!end || bytes_has_any(bytes_between(ahead.data, end), "\"'\\\r\n"))
        return BYTES_ABSENT;

    return bytes_take(rest, (size_t)(end - ahead.data) + is_braced);
}
