#include "redact/assignments.h"

#include "redact/blocks.h"
#include "redact/code.h"
#include "redact/joints.h"
#include "redact/looks.h"
#include "redact/suspects.h"
#include "redact/values.h"

enum {
    NAME_REACH = 64,

    /* A value that is not secret may have another name in it, but is not searched over and over. */
    RESCAN_LIMIT = 128,

    /* After NAME=x, fewer words than this are taken for a command. */
    TIGHT_PHRASE_WORDS = 4,
};

struct assignment {
    struct bytes before; /* on the name's line, as far as NAME_REACH */
    struct bytes name;
    enum joint joint;
    bool is_quoted;
    struct bytes value;
    struct bytes rest;
};

/* These are secret only in a URL's query: a signed link, and an OAuth authorization code. */
static const char *const query_cues[] = {"sig=", "signature=", "code="};

void assignments_add_cues(struct cues *cues)
{
    for (size_t row = 0; row < COUNT_OF(query_cues); row++)
        cues_add(cues, query_cues[row], CUE_NAME, row);
}

static struct bytes name_around(struct bytes text, struct bytes word)
{
    /* A cue that is too short or too common by itself includes the byte after the name. */
    if (is_one_of(bytes_end(word)[-1], "=:\"'\\ ,\t\r\n"))
        word.size--;

    struct bytes before = looks_line_before(text, word.data, NAME_REACH);
    struct bytes after = bytes_head(bytes_between(bytes_end(word), bytes_end(text)), NAME_REACH);

    return bytes_between(looks_take_word_before(before.data, word.data, "_-").data,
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
static struct sense sense_with_word_before(const struct assignment *assignment)
{
    struct bytes before = assignment->before;

    if (!bytes_ends(before, " ") || !looks_listed(assignment->name, " key phrase "))
        return (struct sense){0};

    const char *start = looks_take_word_before(before.data, bytes_end(before) - 1, "").data;
    struct sense sense = names_sense(bytes_between(start, bytes_end(assignment->name)), NULL);

    if (sense.suspicion != SUSPECT_ALWAYS)
        return (struct sense){0};

    return sense_is(sense, "key") ? sense_at_most(sense, SUSPECT_UNLESS_PLAIN) : sense;
}

static struct sense sense_of(const struct assignment *assignment, const struct words *user_keys)
{
    struct bytes name = assignment->name;
    struct sense sense =
        sense_stronger(names_sense(name, user_keys), sense_with_word_before(assignment));

    /* A path such as /etc/passwd, and "PASS: TestName" from a test runner. */
    if (byte_before(assignment) == '/' || (bytes_is(name, "PASS") && *bytes_end(name) == ':'))
        return (struct sense){0};

    if (is_one_of(byte_before(assignment), "?&") && *bytes_end(name) == '=') {
        struct bytes last = looks_take_word_before(name.data, bytes_end(name), "");

        if (looks_listed(last, " code sig signature "))
            return (struct sense){SUSPECT_IF_RANDOM, "token"};
        if (sense.suspicion == SUSPECT_IF_RANDOM_TEXT)
            sense.suspicion = SUSPECT_IF_RANDOM;

        /* Unlike code, a query has no variables, so a word there is the value itself. */
        if (sense.suspicion == SUSPECT_UNLESS_PLAIN)
            sense.suspicion = SUSPECT_UNLESS_COUNT;
    }

    /* An environment variable is no word of a sentence, so it needs less proof. */
    if (*bytes_end(name) == '=' && looks_like_variable(name)) {
        if (sense.suspicion == SUSPECT_UNLESS_PLAIN && !sense_is(sense, "password"))
            sense.suspicion = SUSPECT_ALWAYS;
        else if (sense.suspicion == SUSPECT_IF_RANDOM && bytes_ends(name, "_KEY"))
            sense.suspicion = SUSPECT_UNLESS_PLAIN;
    }

    return sense;
}

/* Cookies and the parameters of a Digest header are NAME=VALUE, many to a line. */
static bool begins_parameters(struct bytes text)
{
    struct bytes name = looks_take_word(bytes_head(text, NAME_REACH), "_-.");

    return name.size && bytes_starts(bytes_from(text, name.size), "=");
}

/* A header's value with its scheme. Absent, with `rest` as it was, for any other value. */
static struct bytes take_header(struct bytes *rest, struct sense sense, char quote)
{
    if (sense_is(sense, "cookie"))
        return begins_parameters(*rest) ? values_take_line(rest, quote) : BYTES_ABSENT;

    struct bytes scheme = looks_take_word(bytes_head(*rest, NAME_REACH), "-");
    struct bytes after = bytes_from(*rest, scheme.size);

    if (sense_is(sense, "password") || !suspects_is_scheme(scheme) || !looks_skip_any(&after, " "))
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
    bool is_tight = assignment->joint == JOINT_TIGHT;

    if (!is_phrase && (assignment->joint == JOINT_PROSE || !begins_line(assignment) ||
                       looks_listed(assignment->name, " pass pw pwd ")))
        return BYTES_ABSENT;

    struct bytes rest = assignment->rest;
    struct bytes phrase = values_take_phrase(&rest, is_tight ? TIGHT_PHRASE_WORDS - is_phrase : 2);

    if (!phrase.data || (is_tight && (looks_has_any(phrase, DIGITS "-") ||
                                      !looks_plain(looks_take_word(phrase, "")))))
        return BYTES_ABSENT;

    assignment->rest = rest;
    return phrase;
}

/* A value that may have blanks in it though it has no quotes. Absent for any other. */
static struct bytes take_long_value(struct assignment *assignment, struct sense sense)
{
    char before = byte_before(assignment);

    if (assignment->is_quoted || assignment->joint == JOINT_BLANK)
        return BYTES_ABSENT;

    if (before == ';' && assignment->joint == JOINT_TIGHT && !looks_like_variable(assignment->name))
        return values_take_property(&assignment->rest);

    if (sense_is(sense, "password"))
        return take_passphrase(assignment);

    /* In `token = token or other` the first word is no scheme. */
    if (assignment->joint != JOINT_COLON && sense_is(sense, "token"))
        return BYTES_ABSENT;

    return take_header(&assignment->rest, sense, (char)(is_one_of(before, "\"'") ? before : '\0'));
}

static struct sense weigh_blank(const struct assignment *assignment, struct sense sense)
{
    struct bytes name = assignment->name;

    /* After "Bearer" itself comes the token, so the space is no sign of prose. */
    if (bytes_is(name, "Bearer") && !bytes_ends(assignment->value, "="))
        return sense;

    /* A line of Redis's settings. */
    if (bytes_is(name, "requirepass") && begins_line(assignment))
        return sense;

    /* ENV NAME value, and getenv("NAME", "default"). */
    if (looks_like_variable(name) && bytes_contains(name, "_") &&
        !looks_like_variable(assignment->value))
        return sense_at_most(sense,
                             assignment->is_quoted ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM);

    return sense_at_most(sense, sense_is(sense, "password") || sense_is(sense, "authorization")
                                    ? SUSPECT_IF_RANDOM
                                    : SUSPECT_IF_RANDOM_TEXT);
}

static struct sense weigh_prose(const struct assignment *assignment, struct sense sense)
{
    /* In a sentence this is a verb. */
    if (bytes_is_ignoring_case(assignment->name, "pass"))
        return sense_at_most(sense, SUSPECT_IF_RANDOM_TEXT);

    /* As SQL writes it. */
    if (bytes_is(assignment->name, "PASSWORD") && assignment->is_quoted)
        return sense;

    return sense_at_most(sense,
                         sense_is(sense, "password") ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM);
}

/* Nothing follows the value but a comment, or the end of the string that it is in. */
static bool ends_line(const struct assignment *assignment)
{
    struct bytes after = assignment->rest;

    looks_skip_any(&after, " \t");
    return after.size == 0 || is_one_of(after.data[0], "\r\n\\\"'#");
}

static bool is_code(const struct assignment *assignment, struct sense sense)
{
    struct bytes value = assignment->value;
    bool is_spaced = assignment->joint != JOINT_TIGHT;

    /* Markdown quotes code as well as values. */
    if (assignment->is_quoted)
        return value.data[-1] == '`' && bytes_ends(value, "()");

    /* `password: SuperSecret` is a setting, and `password: userPassword,` is not. */
    bool is_setting =
        sense_is(sense, "password") && assignment->joint == JOINT_COLON && ends_line(assignment);

    return code_is_expression(assignment->name, value, is_spaced) ||
           (is_spaced && !is_setting && code_is_secret_variable(value));
}

/* "Invalid password: too short" has no secret, and a line that ends with "password: short" has. */
static struct sense weigh(const struct assignment *assignment, struct sense sense)
{
    if (is_code(assignment, sense))
        return (struct sense){0};

    if (assignment->joint == JOINT_BLANK)
        return weigh_blank(assignment, sense);

    if (assignment->joint == JOINT_PROSE)
        return weigh_prose(assignment, sense);

    if (assignment->joint == JOINT_TIGHT || assignment->is_quoted)
        return sense;

    /* A short name with only a colon after it is a namespace, as in `pw:browser`. */
    bool is_namespace = sense.suspicion == SUSPECT_UNLESS_COUNT &&
                        assignment->value.data == bytes_end(assignment->name) + 1;

    return is_namespace || !ends_line(assignment) ? sense_at_most(sense, SUSPECT_UNLESS_PLAIN)
                                                  : sense;
}

/* People choose words as passwords. Under another name, or in indented code, one is a variable. */
static bool is_guess(const struct assignment *assignment, struct sense sense)
{
    return !sense_is(sense, "password") ||
           (assignment->joint == JOINT_COLON && code_is_secret_variable(assignment->value)) ||
           (assignment->joint == JOINT_SPACED && !assignment->is_quoted && assignment->before.size);
}

/*
 * In .env and its like, a value runs to the next blank, punctuation and all. Elsewhere the same
 * signs may part it from what follows, so this is marked as well as the shorter reading.
 */
static void mark_whole_setting(struct marks *marks, struct bytes text,
                               const struct assignment *assignment, struct sense sense)
{
    bool is_variable = assignment->joint == JOINT_TIGHT && looks_like_variable(assignment->name) &&
                       !is_one_of(byte_before(assignment), "?&;,#{");
    bool is_line = begins_line(assignment) && assignment->joint >= JOINT_TIGHT &&
                   assignment->joint <= JOINT_SPACED;

    if (!(is_variable || is_line) || sense.suspicion < SUSPECT_UNLESS_PLAIN ||
        values_is_quoted(assignment->rest))
        return;

    struct assignment whole = *assignment;

    whole.value = values_take_to_blank(&whole.rest);
    if (!(is_line && ends_line(&whole))) {
        if (!is_variable)
            return;
        whole.value = values_without_closing(whole.value, assignment->before);
    }

    if (!code_is_well_formed(whole.value, is_variable) &&
        looks_take_word(whole.value, "_-").size < whole.value.size)
        suspects_mark(marks, text, whole.value, sense);
}

static bool mark_value(struct marks *marks, struct bytes text, struct assignment *assignment,
                       struct sense sense)
{
    assignment->is_quoted = values_is_quoted(assignment->rest);

    /* In "NAME=" + value, the quote closes a string. */
    if (assignment->is_quoted && assignment->rest.data == bytes_end(assignment->name) + 1 &&
        assignment->rest.data[0] == byte_before(assignment))
        return false;

    assignment->value = assignment->joint == JOINT_ELEMENT ? values_take_content(&assignment->rest)
                                                           : take_long_value(assignment, sense);

    if (!assignment->value.data && assignment->joint != JOINT_ELEMENT) {
        assignment->value = values_take(&assignment->rest);
        sense = weigh(assignment, sense);
    } else if (assignment->joint == JOINT_PROSE && !sense_is(sense, "password")) {
        sense = sense_at_most(sense, SUSPECT_IF_RANDOM);
    }

    return is_guess(assignment, sense) ? suspects_mark_guess(marks, text, assignment->value, sense)
                                       : suspects_mark(marks, text, assignment->value, sense);
}

const char *assignments_mark(struct marks *marks, struct bytes text, struct bytes word)
{
    struct assignment assignment = {.name = name_around(text, word)};
    const char *name_end = bytes_end(assignment.name);

    assignment.joint = joints_take(text, assignment.name, &assignment.rest);
    if (assignment.joint == JOINT_NONE || assignment.rest.size == 0)
        return name_end;

    assignment.before = looks_line_before(text, assignment.name.data, NAME_REACH);

    struct sense sense = sense_of(&assignment, &marks->settings->keys);

    if (sense.suspicion == SUSPECT_NEVER ||
        (assignment.joint == JOINT_COLON &&
         blocks_mark(marks, text, assignment.before, assignment.rest, sense)))
        return name_end;

    mark_whole_setting(marks, text, &assignment, sense);
    if (mark_value(marks, text, &assignment, sense))
        return bytes_end(assignment.value);

    return assignment.value.size > RESCAN_LIMIT && !assignment.is_quoted &&
                   assignment.joint != JOINT_ELEMENT
               ? bytes_end(assignment.value) - RESCAN_LIMIT
               : name_end;
}
