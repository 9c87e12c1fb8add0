#include "redact/looks.h"
#include "redact/names.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    /* A value that is not secret may have another name in it, but is not searched over and over. */
    RESCAN_LIMIT = 128,

    /* After NAME=x, fewer words than this are taken for a command. */
    TIGHT_PHRASE_WORDS = 4,
};

/* Source code that stands where a secret could, as in `token = getToken()` */

/* Whether `value` could itself be the name of a secret, such as `userPassword`. */
static bool is_secret_variable(struct bytes value)
{
    return looks_take_word(value, "_.").size == value.size && !bytes_has_any(value, DIGITS) &&
           names_secrecy(value, NULL).suspicion;
}

/* `self.a` and `config.db.password` are members, and `one.two.three` is a passphrase. */
static bool is_known_member(struct bytes value)
{
    static const char owners[] = " args argv cfg conf config ctx data env environ import input "
                                 "opts options os params process props req request self settings "
                                 "this user var ";
    struct bytes rest = value;
    struct bytes owner = bytes_cut(&rest, '.');

    return !bytes_contains(rest, ".") || looks_listed(owner, owners) || is_secret_variable(value) ||
           bytes_has_any(value, UPPER_CASE "_");
}

/*
 * Whether all of `value` is names, members, calls and elements, as no generated password is. After
 * NAME=, `is_variable`, only code that reads the environment counts.
 */
static bool is_well_formed_code(struct bytes value, bool is_variable)
{
    size_t depth = 0;

    if (bytes_starts(value, "${") || bytes_starts(value, "$("))
        return true;
    if (is_variable)
        return bytes_contains(value, "env.") || bytes_contains(value, "environ") ||
               bytes_contains(value, "env(");

    looks_skip_any(&value, "&*!($");

    struct bytes first = looks_take_word(value, "_");
    struct bytes rest = bytes_from(value, first.size);

    /* A year in brackets is a habit of people, and no argument. */
    if (!first.size || looks_like_key(first) ||
        (bytes_skip(&rest, "(") && rest.size == strlen("2026)") && is_digit(*rest.data)))
        return !value.size || bytes_has_only(value, "{}[]()|>-,;:");
    if (looks_take_word(value, ".").size == value.size)
        return looks_plain(value) && is_known_member(value);

    for (size_t index = 0; index < value.size; index++) {
        char byte = value.data[index];

        depth += is_one_of(byte, "([<{");
        if (!depth && !is_alphanumeric(byte) && !is_one_of(byte, "_.?!,;:)}|-=>"))
            return false;
        depth -= depth && is_one_of(byte, ")]>}");
    }

    return !looks_like_key(value) && (looks_plain(first) || !bytes_has_any(first, DIGITS));
}

/* `getToken()` or `form["password"]`, of which only the part before the quote was taken. */
static bool is_call(struct bytes name, struct bytes word, struct bytes after, bool is_spaced)
{
    if (looks_plain(word) || bytes_equal(word, name))
        return true;

    if (bytes_contains(word, "."))
        return is_spaced || !looks_like_variable(name);

    return is_spaced && after.size == 1;
}

/* `options?.token` or `self.value`. In the environment, a dot is only a part of the value. */
static bool is_member(struct bytes name, struct bytes word, bool is_spaced)
{
    if (!is_spaced && looks_like_variable(name))
        return bytes_contains(word, "env.");

    return bytes_contains(word, "?.") ||
           (bytes_contains(word, ".") && (looks_plain(word) || is_secret_variable(word)));
}

/*
 * Whether the unquoted `value` of `name` is a call, an element or a member. `is_spaced` says that
 * they are joined as code joins them, and not as NAME=value.
 */
static bool is_expression(struct bytes name, struct bytes value, bool is_spaced)
{
    bool has_operator = is_spaced && looks_skip_any(&value, "&*!");
    struct bytes word = looks_take_word(value, "_.?");
    struct bytes after = bytes_from(value, word.size);

    if (bytes_is(value, "yield*"))
        return true;

    if (word.size == 0)
        return is_spaced &&
               (bytes_starts(after, "(") || looks_take_word(after, "{[|>-").size == after.size);

    if (after.size && is_one_of(after.data[0], "([<{"))
        return is_call(name, word, after, is_spaced);

    /* The last argument of a call, as in `password=None):`. */
    if (after.size)
        return looks_plain(word) && bytes_skip(&after, ")") && !looks_take_word(after, "").size;

    /* `token=token` passes a variable on, but `password=password` is a bad password. */
    return is_member(name, word, is_spaced) || (has_operator && looks_plain(word)) ||
           (bytes_equal(word, name) && !bytes_is(word, "password"));
}

/* The name and its value */

struct assignment {
    struct bytes before; /* on the name's line, as far as NAME_REACH */
    struct bytes name;
    enum separator separator;
    bool is_quoted;
    struct bytes value;
    struct bytes rest;
};

static struct bytes name_around(struct bytes text, struct bytes word)
{
    /* A cue that is too short or too common by itself includes the byte after the name. */
    if (is_one_of(bytes_end(word)[-1], "=:\"'\\ ,\t\r\n"))
        word.size--;

    struct bytes before = looks_line_before(text, word.data, NAME_REACH);
    struct bytes after = bytes_head(bytes_between(bytes_end(word), bytes_end(text)), NAME_REACH);

    return bytes_between(looks_last_word(before, "_-").data,
                         bytes_end(looks_take_word(after, "_-")));
}

static char byte_before(const struct assignment *assignment)
{
    return (char)(assignment->before.size ? bytes_end(assignment->before)[-1] : '\0');
}

static bool begins_line(const struct assignment *assignment)
{
    struct bytes before = assignment->before;

    looks_skip_any(&before, " \t-*");
    bytes_skip(&before, "export ");
    return looks_take_word(before, ".").size == before.size;
}

/* "API key" and "seed phrase" are each one name in two words. */
static struct secrecy secrecy_with_word_before(const struct assignment *assignment)
{
    struct bytes before = assignment->before;

    if (!bytes_ends(before, " ") || !looks_listed(assignment->name, " key phrase "))
        return (struct secrecy){0};

    const char *start = looks_last_word(bytes_head(before, before.size - 1), "").data;
    struct secrecy secrecy = names_secrecy(bytes_between(start, bytes_end(assignment->name)), NULL);

    if (secrecy.suspicion != SUSPECT_ALWAYS)
        return (struct secrecy){0};

    return secrecy_is(secrecy, "key") ? secrecy_at_most(secrecy, SUSPECT_UNLESS_PLAIN) : secrecy;
}

static struct secrecy secrecy_of(const struct assignment *assignment, const struct words *user_keys)
{
    struct bytes name = assignment->name;
    struct secrecy secrecy =
        secrecy_stronger(names_secrecy(name, user_keys), secrecy_with_word_before(assignment));

    /* A path such as /etc/passwd, and "PASS: TestName" from a test runner. */
    if (byte_before(assignment) == '/' || (bytes_is(name, "PASS") && *bytes_end(name) == ':'))
        return (struct secrecy){0};

    if (is_one_of(byte_before(assignment), "?&") && *bytes_end(name) == '=') {
        struct bytes last = looks_last_word(name, "");

        if (looks_listed(last, " code sig signature "))
            return (struct secrecy){SUSPECT_IF_RANDOM, "token"};
        if (secrecy.suspicion == SUSPECT_IF_RANDOM_TEXT)
            secrecy.suspicion = SUSPECT_IF_RANDOM;

        /* Unlike code, a query has no variables, so a word there is the value itself. */
        if (secrecy.suspicion == SUSPECT_UNLESS_PLAIN)
            secrecy.suspicion = SUSPECT_UNLESS_COUNT;
    }

    /* An environment variable is no word of a sentence, so it needs less proof. */
    if (*bytes_end(name) == '=' && looks_like_variable(name)) {
        if (secrecy.suspicion == SUSPECT_UNLESS_PLAIN && !secrecy_is(secrecy, "password"))
            secrecy.suspicion = SUSPECT_ALWAYS;
        else if (secrecy.suspicion == SUSPECT_IF_RANDOM && bytes_ends(name, "_KEY"))
            secrecy.suspicion = SUSPECT_UNLESS_PLAIN;
    }

    return secrecy;
}

/* Cookies and the parameters of a Digest header are NAME=VALUE, many to a line. */
static bool begins_parameters(struct bytes text)
{
    struct bytes name = looks_take_word(bytes_head(text, NAME_REACH), "_-.");

    return name.size && bytes_starts(bytes_from(text, name.size), "=");
}

/* A header's value with its scheme. Absent, with `rest` as it was, for any other value. */
static struct bytes take_header(struct bytes *rest, struct secrecy secrecy, char quote)
{
    if (secrecy_is(secrecy, "cookie"))
        return begins_parameters(*rest) ? values_take_line(rest, quote) : BYTES_ABSENT;

    struct bytes scheme = looks_take_word(bytes_head(*rest, NAME_REACH), "-");
    struct bytes after = bytes_from(*rest, scheme.size);

    if (secrecy_is(secrecy, "password") || !suspects_is_scheme(scheme) ||
        !looks_skip_any(&after, " "))
        return BYTES_ABSENT;

    if (looks_listed(scheme, " digest oauth aws4-hmac-sha256 ") && begins_parameters(after))
        return values_take_line(rest, quote);

    *rest = after;
    return bytes_between(scheme.data, bytes_end(values_take(rest)));
}

/* Bare words are a password only where the line is a setting, or the name asks for them. */
static struct bytes take_passphrase(struct assignment *assignment)
{
    bool is_phrase = names_is_phrase(assignment->name);
    bool is_tight = assignment->separator == SEPARATOR_TIGHT;

    if (!is_phrase && (assignment->separator == SEPARATOR_PROSE || !begins_line(assignment) ||
                       looks_listed(assignment->name, " pass pw pwd ")))
        return BYTES_ABSENT;

    struct bytes rest = assignment->rest;
    struct bytes phrase = values_take_phrase(&rest, is_tight ? TIGHT_PHRASE_WORDS - is_phrase : 2);

    if (!phrase.data || (is_tight && (bytes_has_any(phrase, DIGITS "-") ||
                                      !looks_plain(looks_take_word(phrase, "")))))
        return BYTES_ABSENT;

    assignment->rest = rest;
    return phrase;
}

/* A value that may have blanks in it though it has no quotes. Absent for any other. */
static struct bytes take_long_value(struct assignment *assignment, struct secrecy secrecy)
{
    char before = byte_before(assignment);

    if (assignment->is_quoted || assignment->separator == SEPARATOR_BLANK)
        return BYTES_ABSENT;

    if (before == ';' && assignment->separator == SEPARATOR_TIGHT &&
        !looks_like_variable(assignment->name))
        return values_take_property(&assignment->rest);

    if (secrecy_is(secrecy, "password"))
        return take_passphrase(assignment);

    /* In `token = token or other` the first word is no scheme. */
    if (assignment->separator != SEPARATOR_COLON && secrecy_is(secrecy, "token"))
        return BYTES_ABSENT;

    return take_header(&assignment->rest, secrecy,
                       (char)(is_one_of(before, "\"'") ? before : '\0'));
}

static struct secrecy weigh_blank(const struct assignment *assignment, struct secrecy secrecy)
{
    struct bytes name = assignment->name;

    /* After "Bearer" itself comes the token, so the space is no sign of prose. */
    if (bytes_is(name, "Bearer") && !bytes_ends(assignment->value, "="))
        return secrecy;

    /* A line of Redis's settings. */
    if (bytes_is(name, "requirepass") && begins_line(assignment))
        return secrecy;

    /* ENV NAME value, and getenv("NAME", "default"). */
    if (looks_like_variable(name) && bytes_contains(name, "_") &&
        !looks_like_variable(assignment->value))
        return secrecy_at_most(secrecy,
                               assignment->is_quoted ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM);

    return secrecy_at_most(secrecy,
                           secrecy_is(secrecy, "password") || secrecy_is(secrecy, "authorization")
                               ? SUSPECT_IF_RANDOM
                               : SUSPECT_IF_RANDOM_TEXT);
}

static struct secrecy weigh_prose(const struct assignment *assignment, struct secrecy secrecy)
{
    /* In a sentence this is a verb. */
    if (bytes_is_ignoring_case(assignment->name, "pass"))
        return secrecy_at_most(secrecy, SUSPECT_IF_RANDOM_TEXT);

    /* As SQL writes it. */
    if (bytes_is(assignment->name, "PASSWORD") && assignment->is_quoted)
        return secrecy;

    return secrecy_at_most(secrecy, secrecy_is(secrecy, "password") ? SUSPECT_UNLESS_PLAIN
                                                                    : SUSPECT_IF_RANDOM);
}

/* Nothing follows the value but a comment, or the end of the string that it is in. */
static bool ends_line(const struct assignment *assignment)
{
    struct bytes after = assignment->rest;

    looks_skip_any(&after, " \t");
    return after.size == 0 || is_one_of(after.data[0], "\r\n\\\"'#");
}

static bool is_code(const struct assignment *assignment, struct secrecy secrecy)
{
    struct bytes value = assignment->value;
    bool is_spaced = assignment->separator != SEPARATOR_TIGHT;

    /* Markdown quotes code as well as values. */
    if (assignment->is_quoted)
        return value.data[-1] == '`' && bytes_ends(value, "()");

    /* `password: SuperSecret` is a setting, and `password: userPassword,` is not. */
    bool is_setting = secrecy_is(secrecy, "password") && assignment->separator == SEPARATOR_COLON &&
                      ends_line(assignment);

    return is_expression(assignment->name, value, is_spaced) ||
           (is_spaced && !is_setting && is_secret_variable(value));
}

/* "Invalid password: too short" has no secret, and a line that ends with "password: short" has. */
static struct secrecy weigh(const struct assignment *assignment, struct secrecy secrecy)
{
    if (is_code(assignment, secrecy))
        return (struct secrecy){0};

    if (assignment->separator == SEPARATOR_BLANK)
        return weigh_blank(assignment, secrecy);

    if (assignment->separator == SEPARATOR_PROSE)
        return weigh_prose(assignment, secrecy);

    if (assignment->separator == SEPARATOR_TIGHT || assignment->is_quoted)
        return secrecy;

    /* A short name with only a colon after it is a namespace, as in `pw:browser`. */
    bool is_namespace = secrecy.suspicion == SUSPECT_UNLESS_COUNT &&
                        assignment->value.data == bytes_end(assignment->name) + 1;

    return is_namespace || !ends_line(assignment) ? secrecy_at_most(secrecy, SUSPECT_UNLESS_PLAIN)
                                                  : secrecy;
}

/* People choose words as passwords. Under another name, or in indented code, one is a variable. */
static bool is_guess(const struct assignment *assignment, struct secrecy secrecy)
{
    return !secrecy_is(secrecy, "password") ||
           (assignment->separator == SEPARATOR_COLON && is_secret_variable(assignment->value)) ||
           (assignment->separator == SEPARATOR_SPACED && !assignment->is_quoted &&
            assignment->before.size);
}

/*
 * In .env and its like, a value runs to the next blank, punctuation and all. Elsewhere the same
 * signs may part it from what follows, so this is marked as well as the shorter reading.
 */
static void mark_whole_setting(struct marks *marks, struct bytes text,
                               const struct assignment *assignment, struct secrecy secrecy)
{
    bool is_variable = assignment->separator == SEPARATOR_TIGHT &&
                       looks_like_variable(assignment->name) &&
                       !is_one_of(byte_before(assignment), "?&;,#{");
    bool is_line = begins_line(assignment) && assignment->separator >= SEPARATOR_TIGHT &&
                   assignment->separator <= SEPARATOR_SPACED;

    if (!(is_variable || is_line) || secrecy.suspicion < SUSPECT_UNLESS_PLAIN ||
        values_is_quoted(assignment->rest))
        return;

    struct assignment whole = *assignment;

    whole.value = values_take_to_blank(&whole.rest);
    if (!(is_line && ends_line(&whole))) {
        if (!is_variable)
            return;
        whole.value = values_without_closing(whole.value, assignment->before);
    }

    if (!is_well_formed_code(whole.value, is_variable) &&
        looks_take_word(whole.value, "_-").size < whole.value.size)
        suspects_mark(marks, text, whole.value, secrecy);
}

static bool mark_value(struct marks *marks, struct bytes text, struct assignment *assignment,
                       struct secrecy secrecy)
{
    assignment->is_quoted = values_is_quoted(assignment->rest);

    /* In "NAME=" + value, the quote closes a string. */
    if (assignment->is_quoted && assignment->rest.data == bytes_end(assignment->name) + 1 &&
        assignment->rest.data[0] == byte_before(assignment))
        return false;

    assignment->value = assignment->separator == SEPARATOR_ELEMENT
                            ? values_take_content(&assignment->rest)
                            : take_long_value(assignment, secrecy);

    if (!assignment->value.data && assignment->separator != SEPARATOR_ELEMENT) {
        assignment->value = values_take(&assignment->rest);
        secrecy = weigh(assignment, secrecy);
    } else if (assignment->separator == SEPARATOR_PROSE && !secrecy_is(secrecy, "password")) {
        secrecy = secrecy_at_most(secrecy, SUSPECT_IF_RANDOM);
    }

    return is_guess(assignment, secrecy)
               ? suspects_mark_guess(marks, text, assignment->value, secrecy)
               : suspects_mark(marks, text, assignment->value, secrecy);
}

const char *assignments_mark(struct marks *marks, struct bytes text, struct bytes word)
{
    struct assignment assignment = {.name = name_around(text, word)};
    const char *name_end = bytes_end(assignment.name);

    assignment.separator = values_take_separator(text, assignment.name, &assignment.rest);
    if (assignment.separator == SEPARATOR_NONE || assignment.rest.size == 0)
        return name_end;

    assignment.before = looks_line_before(text, assignment.name.data, NAME_REACH);

    struct secrecy secrecy = secrecy_of(&assignment, &marks->settings->keys);

    if (secrecy.suspicion == SUSPECT_NEVER ||
        (assignment.separator == SEPARATOR_COLON &&
         yaml_mark_block(marks, text, assignment.before, assignment.rest, secrecy)))
        return name_end;

    mark_whole_setting(marks, text, &assignment, secrecy);
    if (mark_value(marks, text, &assignment, secrecy))
        return bytes_end(assignment.value);

    return assignment.value.size > RESCAN_LIMIT && !assignment.is_quoted &&
                   assignment.separator != SEPARATOR_ELEMENT
               ? bytes_end(assignment.value) - RESCAN_LIMIT
               : name_end;
}
