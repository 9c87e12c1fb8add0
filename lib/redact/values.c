#include "redact/looks.h"
#include "redact/syntax.h"
#include "step/placeholder.h"

enum {
    TAG_LIMIT = 256,
    ATTRIBUTE_LIMIT = 4,
    OWNER_WORD_LIMIT = 4,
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

/* What stands between a name and its value */

static bool skip_one_of(struct bytes *rest, const char *const *choices)
{
    while (*choices && !bytes_skip(rest, *choices))
        choices++;

    return *choices != NULL;
}

/* The rest of `<ns:name attribute="x">`, or of a property list's `<key>name</key><string>`. */
static bool skip_tag(struct bytes before, struct bytes *rest)
{
    struct bytes after = bytes_head(*rest, TAG_LIMIT);

    before.size -= looks_last_word(before, ":.").size;

    if (bytes_skip(&after, "</key>")) {
        looks_skip_any(&after, " \t\r\n");
        if (!bytes_skip(&after, "<string>"))
            return false;
    } else if (!bytes_ends(before, "<") ||
               !(bytes_starts(after, ">") || bytes_starts(after, " ")) ||
               !bytes_contains(after, ">") || bytes_contains(bytes_cut(&after, '>'), "value=")) {
        return false;
    }

    *rest = bytes_between(after.data, bytes_end(*rest));
    return true;
}

/* Those that may stand between type="password" and value="x". */
static void skip_attributes(struct bytes *rest)
{
    for (int count = 0; count < ATTRIBUTE_LIMIT; count++) {
        struct bytes name = looks_take_word(bytes_head(*rest, NAME_REACH), "-");
        struct bytes after = bytes_head(bytes_from(*rest, name.size), NAME_REACH);

        if (!name.size || bytes_is_ignoring_case(name, "value") || !bytes_skip(&after, "=\""))
            return;

        bytes_cut(&after, '"');
        if (!bytes_skip(&after, " "))
            return;

        *rest = bytes_between(after.data, bytes_end(*rest));
    }
}

/* "name": "API_KEY", "value": "x", and the same in XML and YAML. */
static void skip_value_label(struct bytes *rest)
{
    struct bytes pair = *rest;

    looks_skip_any(&pair, ", \t\r\n\"'");
    skip_attributes(&pair);
    if (!bytes_skip(&pair, "value") && !bytes_skip(&pair, "Value"))
        return;

    looks_skip_any(&pair, "\"'");
    if (pair.size && is_one_of(pair.data[0], ":="))
        *rest = pair;
}

/* After a colon: the type in `key: string = "x"`, or a tag of YAML's. */
static enum separator take_after_colon(struct bytes *rest)
{
    bytes_skip(rest, "** ");
    looks_skip_any(rest, " \t");
    bytes_skip(rest, "!!str ");

    struct bytes type = looks_take_word(bytes_head(*rest, NAME_REACH), "_&");
    struct bytes after = bytes_from(*rest, type.size);

    if (type.size && bytes_skip(&after, " = ") && values_is_quoted(after))
        *rest = after;

    return SEPARATOR_COLON;
}

/* After a quoted name: a part of a multipart form, or the next argument of a function. */
static enum separator take_after_quote(struct bytes *rest)
{
    if (bytes_skip(rest, "\r\n\r\n"))
        return SEPARATOR_PROSE;

    if (!bytes_skip(rest, ","))
        return SEPARATOR_NONE;

    looks_skip_any(rest, " ");
    return values_is_quoted(*rest) ? SEPARATOR_BLANK : SEPARATOR_NONE;
}

static bool skip_verb(struct bytes *rest)
{
    static const char *const verbs[] = {"is: ",       "is ", "was ", "set to ",
                                        "provided: ", "-> ", NULL};

    return skip_one_of(rest, verbs);
}

/* "for user bob is ", "for bob: " or "(admin): ". */
static bool skip_owner(struct bytes *rest)
{
    struct bytes after = bytes_head(*rest, TAG_LIMIT);

    if (!bytes_skip(&after, "for ") && !bytes_starts(after, "("))
        return false;

    for (int count = 0; count < OWNER_WORD_LIMIT; count++) {
        struct bytes word = bytes_cut(&after, ' ');

        if (bytes_has_any(word, "\n"))
            break;

        if (bytes_ends(word, ":") || skip_verb(&after)) {
            *rest = bytes_between(after.data, bytes_end(*rest));
            return true;
        }
    }

    return false;
}

/* After a bare name and a blank. A quoted value may be a default, as in `NAME || "x"`. */
static enum separator take_after_blank(struct bytes *rest)
{
    static const char *const defaults[] = {"|| ", "?? ", "or ", NULL};
    struct bytes after = *rest;

    skip_one_of(&after, defaults);
    if (values_is_quoted(after)) {
        *rest = after;
        return SEPARATOR_PROSE;
    }

    return skip_verb(rest) || skip_owner(rest) ? SEPARATOR_PROSE : SEPARATOR_BLANK;
}

static enum separator take_operator(struct bytes *rest, bool is_spaced)
{
    static const char *const operators[] = {":=", "?=", "=>", NULL};

    if (bytes_skip(rest, ":-"))
        return SEPARATOR_TIGHT;

    if (!is_spaced && !bytes_starts(*rest, "=>") && bytes_skip(rest, "="))
        return SEPARATOR_TIGHT;

    if (skip_one_of(rest, operators) || bytes_skip(rest, "=")) {
        looks_skip_any(rest, " \t");
        return SEPARATOR_SPACED;
    }

    return bytes_skip(rest, ":") || bytes_skip(rest, "：") ? take_after_colon(rest)
                                                           : SEPARATOR_NONE;
}

enum separator values_take_separator(struct bytes text, struct bytes name, struct bytes *rest)
{
    bool is_option = bytes_starts(name, "-") && !bytes_starts(name, "--no-");

    *rest = bytes_between(bytes_end(name), bytes_end(text));
    if (skip_tag(looks_line_before(text, name.data, NAME_REACH), rest))
        return SEPARATOR_ELEMENT;

    if (bytes_starts(name, "set") && bytes_skip(rest, "("))
        return values_is_quoted(*rest) ? SEPARATOR_PROSE : SEPARATOR_NONE;

    bool is_quoted = looks_skip_any(rest, "\"'`*");

    if (is_quoted)
        bytes_skip(rest, "]");

    bool is_spaced = looks_skip_any(rest, " \t");

    skip_value_label(rest);
    if (bytes_starts(*rest, "==") || bytes_starts(*rest, "::"))
        return SEPARATOR_NONE;

    enum separator separator = take_operator(rest, is_spaced);

    if (separator != SEPARATOR_NONE)
        return separator;

    if (is_option && (is_quoted ? bytes_skip(rest, ",") : is_spaced)) {
        looks_skip_any(rest, " \t\r\n");
        return bytes_starts(*rest, "--") || (is_quoted && !values_is_quoted(*rest))
                   ? SEPARATOR_NONE
                   : SEPARATOR_TIGHT;
    }

    if (is_quoted)
        return take_after_quote(rest);

    return is_spaced ? take_after_blank(rest) : SEPARATOR_NONE;
}
