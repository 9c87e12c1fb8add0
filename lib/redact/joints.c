#include "redact/joints.h"

#include "redact/looks.h"
#include "redact/values.h"

enum {
    NAME_REACH = 64,
    TAG_LIMIT = 256,
    ATTRIBUTE_LIMIT = 4,
    OWNER_WORD_LIMIT = 4,
};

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

    before.size -= looks_take_word_before(before.data, bytes_end(before), ":.").size;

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
static enum joint take_after_colon(struct bytes *rest)
{
    bytes_skip(rest, "** ");
    looks_skip_any(rest, " \t");
    bytes_skip(rest, "!!str ");

    struct bytes type = looks_take_word(bytes_head(*rest, NAME_REACH), "_&");
    struct bytes after = bytes_from(*rest, type.size);

    if (type.size && bytes_skip(&after, " = ") && values_is_quoted(after))
        *rest = after;

    return JOINT_COLON;
}

/* After a quoted name: a part of a multipart form, or the next argument of a function. */
static enum joint take_after_quote(struct bytes *rest)
{
    if (bytes_skip(rest, "\r\n\r\n"))
        return JOINT_PROSE;

    if (!bytes_skip(rest, ","))
        return JOINT_NONE;

    looks_skip_any(rest, " ");
    return values_is_quoted(*rest) ? JOINT_BLANK : JOINT_NONE;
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

        if (looks_has_any(word, "\n"))
            break;

        if (bytes_ends(word, ":") || skip_verb(&after)) {
            *rest = bytes_between(after.data, bytes_end(*rest));
            return true;
        }
    }

    return false;
}

/* After a bare name and a blank. A quoted value may be a default, as in `NAME || "x"`. */
static enum joint take_after_blank(struct bytes *rest)
{
    static const char *const defaults[] = {"|| ", "?? ", "or ", NULL};
    struct bytes after = *rest;

    skip_one_of(&after, defaults);
    if (values_is_quoted(after)) {
        *rest = after;
        return JOINT_PROSE;
    }

    return skip_verb(rest) || skip_owner(rest) ? JOINT_PROSE : JOINT_BLANK;
}

static enum joint take_operator(struct bytes *rest, bool is_spaced)
{
    static const char *const operators[] = {":=", "?=", "=>", NULL};

    if (bytes_skip(rest, ":-"))
        return JOINT_TIGHT;

    if (!is_spaced && !bytes_starts(*rest, "=>") && bytes_skip(rest, "="))
        return JOINT_TIGHT;

    if (skip_one_of(rest, operators) || bytes_skip(rest, "=")) {
        looks_skip_any(rest, " \t");
        return JOINT_SPACED;
    }

    return bytes_skip(rest, ":") || bytes_skip(rest, "：") ? take_after_colon(rest) : JOINT_NONE;
}

enum joint joints_take(struct bytes text, struct bytes name, struct bytes *rest)
{
    bool is_option = bytes_starts(name, "-") && !bytes_starts(name, "--no-");

    *rest = bytes_between(bytes_end(name), bytes_end(text));
    if (skip_tag(looks_line_before(text, name.data, NAME_REACH), rest))
        return JOINT_ELEMENT;

    if (bytes_starts(name, "set") && bytes_skip(rest, "("))
        return values_is_quoted(*rest) ? JOINT_PROSE : JOINT_NONE;

    bool is_quoted = looks_skip_any(rest, "\"'`*");

    if (is_quoted)
        bytes_skip(rest, "]");

    bool is_spaced = looks_skip_any(rest, " \t");

    skip_value_label(rest);
    if (bytes_starts(*rest, "==") || bytes_starts(*rest, "::"))
        return JOINT_NONE;

    enum joint joint = take_operator(rest, is_spaced);

    if (joint != JOINT_NONE)
        return joint;

    if (is_option && (is_quoted ? bytes_skip(rest, ",") : is_spaced)) {
        looks_skip_any(rest, " \t\r\n");
        return bytes_starts(*rest, "--") || (is_quoted && !values_is_quoted(*rest)) ? JOINT_NONE
                                                                                    : JOINT_TIGHT;
    }

    if (is_quoted)
        return take_after_quote(rest);

    return is_spaced ? take_after_blank(rest) : JOINT_NONE;
}
