#include "redact/suspects.h"

#include "base/encoding.h"
#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    SHORT_NAME = 3,
    ALWAYS_DIGITS = 3,
    CODE_MINIMUM = 4,
    UNLESS_PLAIN_MINIMUM = 6,
    KEY_MINIMUM = 16,
};

static const char stand_ins[] =
    " %s %v [redacted] any bool boolean bytes disabled empty enabled fail false hidden include int "
    "masked n/a nan nil no none null number object off ok omit on optional redacted required "
    "same-origin str string text true undefined unset varchar yes ";

/* Defaults and our own words: replacing one everywhere would ruin a report and give it away. */
static const char common_values[] =
    " admin administrator arguments base64 call changeme content debug declared default demo "
    "development dummy error example fake guest home http https inferred info json jsonrpc local "
    "localhost mariadb method mongo mongodb mysql name node oauth2 observed oracle params pass "
    "passphrase password postgres postgresql production project python python3 rabbitmq read redis "
    "result review root secret server sha256 sqlite3 stdio test testing token tools type ubuntu "
    "user write ";

bool suspects_is_scheme(struct bytes word)
{
    return looks_listed(word, " apikey aws4-hmac-sha256 basic bearer bot digest dpop key negotiate "
                              "ntlm oauth ssws token ");
}

/* `****`, or `sk-...` and `hf_xxx`, where no more than a prefix is left. */
static bool is_blanked_out(struct bytes value)
{
    struct bytes front = value;

    while (front.size && is_one_of(bytes_end(front)[-1], "*xX.?-_ []{}`"))
        front.size--;

    struct bytes filler = bytes_from(value, front.size);

    return front.size == 0 ||
           (filler.size > 3 && is_one_of(filler.data[0], "-_") && !looks_random(front) &&
            !bytes_starts(front, "-----BEGIN ")) ||
           (front.size <= SHORT_NAME && bytes_is(filler, "..."));
}

/* `$NAME`, `${NAME}`, `$(command)` or `$NAME/path`. */
static bool is_expansion(struct bytes value)
{
    if (!bytes_skip(&value, "$"))
        return false;

    struct bytes name = looks_take_word(value, "_");

    if (name.size == 0)
        return bytes_starts(value, "{") || bytes_starts(value, "(");

    bool is_name = name.size <= SHORT_NAME || looks_plain(name) ||
                   (bytes_contains(name, "_") && !bytes_has_any(name, LOWER_CASE));

    return is_name && (name.size == value.size || *bytes_end(name) == '/');
}

/* `<password>`, `{{secret}}`, `%TOKEN%`, `{0}` or `env(NAME)`. */
static bool is_template(struct bytes value)
{
    char first = value.data[0];
    char last = bytes_end(value)[-1];
    struct bytes inside = bytes_from(bytes_head(value, value.size - is_one_of(last, ">}%")), 1);

    if (bytes_starts(value, "%s:") || bytes_starts(value, "{0}") || bytes_starts(value, "env("))
        return true;

    /* Without quotes, only the first word of `<your key>` is taken. */
    return (first == '<' || (first == '{' && last == '}') || (first == '%' && last == '%')) &&
           (bytes_starts(inside, "{") || (looks_take_word(inside, " _-.").size == inside.size &&
                                          !looks_random(inside) && !bytes_has_any(inside, DIGITS)));
}

/* `your-key-here`, or the name of a variable, such as `OPENAI_API_KEY`. */
static bool is_example(struct bytes value)
{
    if (looks_like_variable_name(value))
        return bytes_starts(value, "YOUR_") || names_secrecy(value, NULL).suspicion;
    if (!bytes_has_any(value, "_-") || !looks_plain(value))
        return false;

    return bytes_is_ignoring_case(looks_take_word(value, ""), "your") ||
           (looks_like_variable(value) && names_secrecy(value, NULL).suspicion);
}

bool suspects_is_common(struct bytes value)
{
    return looks_listed(value, common_values);
}

bool suspects_is_stand_in(struct bytes value)
{
    return is_blanked_out(value) || placeholder_at(value).data || looks_listed(value, stand_ins) ||
           is_expansion(value) || is_template(value) || is_example(value);
}

static bool has_blank(struct bytes value)
{
    return bytes_has_any(value, " \t\r\n");
}

static bool is_long_word(struct bytes value)
{
    return value.size >= KEY_MINIMUM && looks_take_word(value, "").size == value.size;
}

static bool fits(struct bytes value, enum suspicion suspicion)
{
    if (value.size == 0 || suspects_is_stand_in(value) ||
        (suspicion == SUSPECT_ALWAYS ? looks_like_rooted_path(value) : looks_like_path(value)))
        return false;

    /* A URL has secret parts of its own, which are found as such. */
    bool is_url = bytes_contains(bytes_head(value, KEY_MINIMUM), "://");

    switch (suspicion) {
    case SUSPECT_IF_CODE:
        return value.size >= CODE_MINIMUM && looks_numeric(value);
    case SUSPECT_IF_RANDOM_TEXT:
        return value.size >= KEY_MINIMUM && looks_take_word(value, "_-+=").size == value.size &&
               looks_random(value) && !looks_like_id(value) && !looks_numeric(value);
    case SUSPECT_IF_RANDOM:
        return looks_random(value) && !looks_numeric(value) && !is_url && !looks_like_date(value);
    case SUSPECT_UNLESS_PLAIN:
        if (has_blank(value))
            return bytes_contains(value, "=");
        return value.size >= UNLESS_PLAIN_MINIMUM && !is_url && !looks_like_date(value) &&
               (!looks_plain(value) || is_long_word(value));
    case SUSPECT_UNLESS_COUNT:
        return value.size >= UNLESS_PLAIN_MINIMUM || !bytes_has_only(value, DIGITS ".%/");
    default:
        return value.size >= ALWAYS_DIGITS || !looks_numeric(value);
    }
}

/* Basic authentication is USER:PASSWORD in base64. JSON in base64 has a colon too. */
static void learn_basic_password(struct marks *marks, struct bytes value)
{
    struct buffer decoded = {0};

    if (base64_decode(&decoded, value)) {
        struct bytes password = buffer_bytes(&decoded);
        struct bytes user = bytes_cut(&password, ':');

        if (password.size && !bytes_starts(user, "{") && !suspects_is_common(password))
            secrets_add(marks->secrets, password, "password", SECRET_SPREADS);
    }

    buffer_free(&decoded);
}

/* The USER:PASSWORD under `auth`, as Node takes it. Absent for a scope such as `repo:read`. */
static struct bytes password_after_user(struct bytes value)
{
    struct bytes user = bytes_cut(&value, ':');

    return looks_plain(user) && !bytes_starts(value, "/") && !has_blank(value) &&
                   fits(value, SUSPECT_UNLESS_PLAIN)
               ? value
               : BYTES_ABSENT;
}

static struct mark *mark_value(struct marks *marks, struct bytes text, struct bytes value,
                               struct secrecy secrecy, bool is_guess)
{
    if (secrecy.suspicion == SUSPECT_NEVER)
        return NULL;

    struct bytes rest = value = bytes_trim(value);
    struct bytes scheme = bytes_cut(&rest, ' ');

    if (rest.size && suspects_is_scheme(scheme) && !secrecy_is(secrecy, "password")) {
        value = bytes_trim(rest);
        if (!has_blank(value) && secrecy.suspicion == SUSPECT_UNLESS_PLAIN)
            secrecy.suspicion = SUSPECT_ALWAYS;
    } else if (secrecy_is(secrecy, "authorization") && (rest = password_after_user(value)).size) {
        value = rest;
        secrecy = (struct secrecy){SUSPECT_ALWAYS, "password"};
    }

    if (!fits(value, secrecy.suspicion))
        return NULL;

    bool is_common =
        suspects_is_common(value) || (is_guess && value.size < KEY_MINIMUM && looks_plain(value));
    struct mark *mark =
        marks_add_new(marks, text, value, secrecy.kind, is_common ? 0 : SECRET_SPREADS);

    if (mark && (has_blank(value) || secrecy_is(secrecy, "cookie")))
        marks_learn_words(marks, value, secrecy.kind);

    if (mark && secrecy_is(secrecy, "authorization"))
        learn_basic_password(marks, value);

    return mark;
}

struct mark *suspects_mark(struct marks *marks, struct bytes text, struct bytes value,
                           struct secrecy secrecy)
{
    return mark_value(marks, text, value, secrecy, false);
}

struct mark *suspects_mark_guess(struct marks *marks, struct bytes text, struct bytes value,
                                 struct secrecy secrecy)
{
    return mark_value(marks, text, value, secrecy, true);
}
