#include "redact/assignments.h"

#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    NAME_REACH = 64,
    BLANK_LIMIT = 40,
    ATTRIBUTE_LIMIT = 4,
    VALUE_LIMIT = 8192,

    /* A value that is not secret may have another name in it, but is not searched over and over. */
    RESCAN_LIMIT = 128,
};

/* How the name and the value are joined. The looser it is, the more it could be prose. */
enum joint {
    JOINT_NONE,
    JOINT_TIGHT,  /* name=value, <name>value, --name value */
    JOINT_SPACED, /* name: value, name = value */
    JOINT_PROSE,  /* name is value, name 'value' */
    JOINT_BLANK,  /* name value, ("name", "value"), | name | value |, or a value on the next line */
};

/* These are secret only in a URL's query: a signed link, and an OAuth authorization code. */
static const char *const query_cues[] = {"sig=", "signature=", "code="};

void assignments_add_cues(struct cues *cues)
{
    for (size_t row = 0; row < COUNT_OF(query_cues); row++)
        cues_add(cues, query_cues[row], CUE_NAME, row);
}

static bool skip_any(struct bytes *rest, const char *set)
{
    size_t count = 0;

    while (count < rest->size && count < BLANK_LIMIT && is_one_of(rest->data[count], set))
        count++;

    *rest = bytes_from(*rest, count);
    return count > 0;
}

static bool starts_with_quote(struct bytes text)
{
    return text.size && is_one_of(text.data[0], "\"'`");
}

/* Punctuation may be part of a password, unless another assignment or a space follows it. */
static bool ends_word(struct bytes rest)
{
    char byte = rest.data[0];
    struct bytes after = bytes_from(rest, 1);

    if (is_blank(byte) || is_one_of(byte, "\"'`") || bytes_starts(rest, "</"))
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

static struct bytes take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size && !ends_word(bytes_from(*rest, size)))
        size++;

    struct bytes word = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size);
    if (placeholder_at(word).data || bytes_starts(word, "$") || bytes_starts(word, "{"))
        return word;

    /* What closes a sentence or a bracket around the assignment. */
    while (word.size && is_one_of(word.data[word.size - 1], ".)]}"))
        word.size--;

    return word;
}

struct bytes assignments_take_value(struct bytes *rest)
{
    if (!starts_with_quote(*rest))
        return take_word(rest);

    char quote = rest->data[0];
    struct bytes inside = bytes_from(*rest, 1);

    for (size_t size = 0; size < inside.size && size < VALUE_LIMIT && inside.data[size] != '\n';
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

/* A cookie or a Digest header runs to the end of its line, or of the string that it is in. */
static struct bytes take_line(struct bytes *rest, char quote)
{
    size_t size = 0;

    while (size < rest->size && !is_one_of(rest->data[size], "\r\n\\") &&
           (!quote || rest->data[size] != quote))
        size++;

    struct bytes line = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size);
    return line;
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

        *rest = bytes_between(after.data, end_of(*rest));
    }
}

/* "name": "API_KEY", "value": "x", and the same in XML and YAML. */
static void skip_value_label(struct bytes *rest)
{
    struct bytes pair = *rest;

    skip_any(&pair, ", \t\r\n\"'");
    skip_attributes(&pair);
    if (!bytes_skip(&pair, "value") && !bytes_skip(&pair, "Value"))
        return;

    skip_any(&pair, "\"'");
    if (pair.size && is_one_of(pair.data[0], ":="))
        *rest = pair;
}

/* After a colon: the type in `key: string = "x"`, or the line end before a value in YAML. */
static enum joint take_after_colon(struct bytes *rest)
{
    struct bytes type = looks_take_word(bytes_head(*rest, NAME_REACH), "_&");
    struct bytes after = bytes_from(*rest, type.size);

    if (type.size && bytes_skip(&after, " = ") && starts_with_quote(after)) {
        *rest = after;
        return JOINT_SPACED;
    }

    after = *rest;

    bool is_block = skip_any(&after, "|>");

    skip_any(&after, "+-\r");
    if (!bytes_skip(&after, "\n") || !skip_any(&after, " \t"))
        return JOINT_SPACED;

    struct bytes ahead = bytes_head(after, RESCAN_LIMIT);

    /* A mapping is no value. */
    if (!is_block && bytes_ends(take_word(&ahead), ":"))
        return JOINT_NONE;

    *rest = after;
    return is_block ? JOINT_SPACED : JOINT_BLANK;
}

static bool skip_verb(struct bytes *rest)
{
    static const char *const verbs[] = {"is: ", "is ", "was ", "set to ", "provided: "};

    for (size_t row = 0; row < COUNT_OF(verbs); row++)
        if (bytes_skip(rest, verbs[row]))
            return true;

    return false;
}

/* After a quoted name: a part of a multipart form, or the next argument of a function. */
static enum joint take_after_quote(struct bytes *rest)
{
    if (bytes_skip(rest, "\r\n\r\n"))
        return JOINT_PROSE;

    if (!bytes_skip(rest, ","))
        return JOINT_NONE;

    skip_any(rest, " ");
    return starts_with_quote(*rest) ? JOINT_BLANK : JOINT_NONE;
}

/* Moves `rest` from the end of a name to its value. `before` is the byte before the name. */
static enum joint take_joint(struct bytes *rest, char before, bool is_option)
{
    if (before == '<' && bytes_skip(rest, ">"))
        return JOINT_TIGHT;

    bool quoted = skip_any(rest, "\"'`*");

    if (quoted)
        bytes_skip(rest, "]");

    bool spaced = skip_any(rest, " \t");

    skip_value_label(rest);

    if (bytes_starts(*rest, "==") || bytes_starts(*rest, "::"))
        return JOINT_NONE;

    if (bytes_skip(rest, ":=") || bytes_skip(rest, "=>") || bytes_skip(rest, ":") ||
        bytes_skip(rest, "：")) {
        bytes_skip(rest, "** ");
        skip_any(rest, " \t");
        return take_after_colon(rest);
    }

    if (bytes_skip(rest, "=")) {
        if (!spaced)
            return JOINT_TIGHT;
        skip_any(rest, " \t");
        return JOINT_SPACED;
    }

    if (is_option && (quoted ? bytes_skip(rest, ",") : spaced)) {
        skip_any(rest, " \t\r\n");
        return JOINT_TIGHT;
    }

    if (spaced && bytes_skip(rest, "| ")) {
        skip_any(rest, " ");
        return JOINT_BLANK;
    }

    if (quoted)
        return take_after_quote(rest);

    if (!spaced)
        return JOINT_NONE;

    if (skip_verb(rest) || starts_with_quote(*rest))
        return JOINT_PROSE;

    return JOINT_BLANK;
}

/* `getToken()`, `form["password"]`, `process.env.API_KEY`, or a variable of the same name. */
static bool looks_like_code(struct bytes value, enum joint joint)
{
    struct bytes name = looks_take_word(value, "_.?");
    struct bytes after = bytes_from(value, name.size);
    bool is_spaced = joint != JOINT_TIGHT;

    if (name.size == 0)
        return is_spaced &&
               (bytes_starts(after, "(") || looks_take_word(after, "{[|>-").size == after.size);

    if (after.size && is_one_of(after.data[0], "([<"))
        return looks_plain(name) || (is_spaced && (after.size == 1 || bytes_contains(name, ".")));

    /* The last parameter of a function, as in `password=None):`. */
    if (bytes_starts(after, ")"))
        return looks_plain(name);

    if (after.size || !(looks_plain(name) || bytes_contains(name, "?.")))
        return false;

    return bytes_contains(name, ".") || (is_spaced && names_sense(name, NULL).suspicion);
}

/* Cookies and the parameters of a Digest header are NAME=VALUE, many to a line. */
static bool begins_parameters(struct bytes text)
{
    struct bytes name = looks_take_word(bytes_head(text, NAME_REACH), "_-.");

    return name.size && bytes_starts(bytes_from(text, name.size), "=");
}

static struct sense at_most(struct sense sense, enum suspicion suspicion)
{
    if (sense.suspicion > suspicion)
        sense.suspicion = suspicion;

    return sense;
}

/* "Invalid password: too short" has no secret, and a line that ends with "password: short" has. */
static struct sense weigh(struct sense sense, enum joint joint, bool quoted, struct bytes after)
{
    bool is_password = strcmp(sense.kind, "password") == 0;

    if (joint == JOINT_BLANK)
        return at_most(sense, is_password || strcmp(sense.kind, "authorization") == 0
                                  ? SUSPECT_IF_RANDOM
                                  : SUSPECT_IF_RANDOM_TEXT);

    if (joint == JOINT_PROSE)
        return at_most(sense, is_password ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM);

    skip_any(&after, " \t");
    if (joint == JOINT_SPACED && !quoted && after.size && !is_one_of(after.data[0], "\r\n\\\"'#"))
        return at_most(sense, SUSPECT_UNLESS_PLAIN);

    return sense;
}

static struct bytes name_around(struct bytes text, struct bytes word)
{
    size_t offset = (size_t)(word.data - text.data);
    const char *limit = word.data - (offset < NAME_REACH ? offset : NAME_REACH);
    struct bytes after = bytes_head(bytes_between(end_of(word), end_of(text)), NAME_REACH);
    const char *start = looks_take_word_before(limit, word.data, "_-").data;

    if (bytes_ends(word, "="))
        return bytes_between(start, end_of(word) - 1);

    return bytes_between(start, end_of(looks_take_word(after, "_-")));
}

static struct sense sense_of(const struct marks *marks, struct bytes text, struct bytes name,
                             struct bytes word, char before)
{
    bool in_query = before == '?' || before == '&';

    if (bytes_ends(word, "="))
        return (struct sense){in_query ? SUSPECT_IF_RANDOM : SUSPECT_NEVER, "token"};

    /* A path such as /etc/passwd, and "PASS: TestName" from a test runner. */
    if (before == '/' || (bytes_is(name, "PASS") && *end_of(name) == ':'))
        return (struct sense){0};

    struct sense sense = names_sense(name, &marks->settings->keys);

    /* "API key: x" is one name in two words. */
    if (bytes_is_ignoring_case(name, "key") && name.data - text.data >= 4 &&
        bytes_is_ignoring_case((struct bytes){name.data - 4, 4}, "api "))
        sense.suspicion = SUSPECT_UNLESS_PLAIN;

    if (in_query && sense.suspicion == SUSPECT_IF_RANDOM_TEXT)
        sense.suspicion = SUSPECT_IF_RANDOM;

    /* An environment variable such as DEPLOY_KEY is no word of a sentence, so it needs less proof.
     */
    if (*end_of(name) == '=' && is_upper(name.data[name.size - 1])) {
        if (sense.suspicion == SUSPECT_UNLESS_PLAIN)
            sense.suspicion = SUSPECT_ALWAYS;
        else if (sense.suspicion == SUSPECT_IF_RANDOM && bytes_ends(name, "_KEY"))
            sense.suspicion = SUSPECT_UNLESS_PLAIN;
    }

    return sense;
}

/* A header's value with its scheme. Absent, with `rest` as it was, for any other value. */
static struct bytes take_header(struct bytes *rest, struct sense sense, char quote)
{
    struct bytes after = *rest;
    struct bytes scheme = take_word(&after);

    if (strcmp(sense.kind, "cookie") == 0)
        return begins_parameters(*rest) ? take_line(rest, quote) : BYTES_ABSENT;

    if (strcmp(sense.kind, "password") == 0 || !names_is_scheme(scheme) || !skip_any(&after, " "))
        return BYTES_ABSENT;

    if (looks_listed(scheme, " digest oauth aws4-hmac-sha256 ") && begins_parameters(after))
        return take_line(rest, quote);

    *rest = after;
    return bytes_between(scheme.data, end_of(take_word(rest)));
}

const char *assignments_mark(struct marks *marks, struct bytes text, struct bytes word)
{
    struct bytes name = name_around(text, word);
    struct bytes rest = bytes_between(end_of(name), end_of(text));
    char before = (char)(name.data > text.data ? name.data[-1] : '\0');
    bool is_option = bytes_starts(name, "-") && !bytes_starts(name, "--no-");
    enum joint joint = take_joint(&rest, before, is_option);

    if (joint == JOINT_NONE || rest.size == 0 || (is_option && bytes_starts(rest, "--")))
        return end_of(name);

    struct sense sense = sense_of(marks, text, name, word, before);

    if (sense.suspicion == SUSPECT_NEVER)
        return end_of(name);

    bool quoted = starts_with_quote(rest);
    char quote = (char)(is_one_of(before, "\"'") ? before : '\0');
    struct bytes value = joint == JOINT_BLANK ? BYTES_ABSENT : take_header(&rest, sense, quote);

    if (!value.data) {
        value = assignments_take_value(&rest);
        if (!quoted && looks_like_code(value, joint))
            sense.suspicion = SUSPECT_NEVER;
    }

    /* After "Bearer" itself comes the token, so the space is no sign of prose. */
    if (joint == JOINT_BLANK && bytes_is(name, "Bearer") && !bytes_ends(value, "="))
        joint = JOINT_TIGHT;

    /* A variable's name is no word of a sentence either. */
    if (joint == JOINT_BLANK && !quoted && is_upper(name.data[0]) && bytes_contains(name, "_") &&
        looks_random(value))
        joint = JOINT_PROSE;

    if (names_mark(marks, text, value, weigh(sense, joint, quoted, rest)))
        return end_of(value);

    return value.size > RESCAN_LIMIT && !quoted ? end_of(value) - RESCAN_LIMIT : end_of(name);
}
