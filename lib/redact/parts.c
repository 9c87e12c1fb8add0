#include "redact/parts.h"

#include "base/memory.h"
#include "redact/looks.h"
#include "redact/names.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    /* Up to these sizes, a token, a number or a word is taken for a setting. */
    SHORT_TOKEN = 4,
    SHORT_NUMBER = 6,
    SHORT_WORD = 7,
    PHRASE_WORDS = 3,
    KEY_MINIMUM = 16,
    SCHEME_REACH = 32,
};

static void parts_add(struct secret_parts *parts, struct secret_part part)
{
    if (part.text.size && !suspects_is_stand_in(part.text))
        LIST_ADD(parts, part);
}

static void add_doubtful(struct secret_parts *parts, struct bytes name, struct bytes text)
{
    parts_add(parts, (struct secret_part){name, text, "secret", false});
}

bool part_is_evident(const struct secret_part *part)
{
    struct bytes text = part->text;

    return part->is_certain &&
           (strcmp(part->kind, KIND_PRIVATE_KEY) == 0 ||
            (text.size > SHORT_NUMBER && !bytes_has_any(text, " \t\n") &&
             (bytes_has_any(text, DIGITS) ? !bytes_has_only(text, DIGITS ".-+:TZ^~<>=")
                                          : looks_like_key(text))));
}

struct bytes parts_private_key(struct bytes text)
{
    struct bytes rest = text;

    if (!bytes_skip(&rest, "-----BEGIN ") ||
        !bytes_contains(looks_take_word(bytes_head(rest, 2 * SCHEME_REACH), " "), "PRIVATE KEY"))
        return BYTES_ABSENT;

    const char *last_line = bytes_find(rest, BYTES("-----END "));

    if (!last_line)
        return text;

    rest = bytes_between(last_line + strlen("-----END "), bytes_end(text));
    rest = bytes_from(rest, looks_take_word(rest, " ").size);
    bytes_skip(&rest, "-----");
    return bytes_between(text.data, rest.data);
}

/* URLs */

static bool is_url(struct bytes text)
{
    const char *mark = bytes_find(bytes_head(text, SCHEME_REACH), BYTES("://"));

    return mark && mark > text.data &&
           looks_take_word(text, "+.-:").size > (size_t)(mark - text.data);
}

static void add_login(struct secret_parts *parts, struct bytes name, struct bytes password)
{
    struct bytes user = bytes_cut(&password, ':');

    if (looks_like_key(user))
        parts_add(parts, (struct secret_part){name, user, "token", true});
    if (!bytes_is(password, "x-oauth-basic"))
        parts_add(parts, (struct secret_part){name, password, "password", true});
}

/* The front of `rest`, up to any of `stops`. `rest` moves past the stop too. */
static struct bytes take_until(struct bytes *rest, const char *stops)
{
    struct bytes front = bytes_take_until(rest, stops);

    bytes_take(rest, 1);
    return front;
}

void parts_of_url(struct secret_parts *parts, struct bytes name, struct bytes url)
{
    const char *mark = bytes_find(url, BYTES("://"));

    if (!mark)
        return;

    struct bytes rest = bytes_between(mark + strlen("://"), bytes_end(url));
    struct bytes login = addresses_user_info(rest);

    add_login(parts, name, login);
    rest = bytes_from(rest, login.size);

    struct bytes path = take_until(&rest, "?#;");

    /* A host is where the server goes, which a report has to say. */
    for (bytes_cut(&path, '/'); path.size;) {
        struct bytes component = bytes_cut(&path, '/');

        if (looks_like_key(component))
            add_doubtful(parts, name, component);
    }

    while (rest.size) {
        struct bytes value = take_until(&rest, "&#;");
        struct bytes key = bytes_cut(&value, '=');
        struct secrecy secrecy = names_secrecy(key, NULL);

        if (secrecy.suspicion && value.size > SHORT_TOKEN)
            parts_add(parts, (struct secret_part){key, value, secrecy.kind, true});
        else if (looks_like_key(value.size ? value : key))
            add_doubtful(parts, name, value.size ? value : key);
    }
}

/* Variables */

static bool is_plain_token(struct bytes token)
{
    return token.size <= SHORT_TOKEN || suspects_is_common(token) ||
           (looks_numeric(token) ? token.size <= SHORT_NUMBER
                                 : token.size < KEY_MINIMUM && looks_plain(token));
}

/* Words, versions and short numbers, with what parts the items of a list. */
static bool is_made_of_words(struct bytes value)
{
    size_t words = 0;

    for (struct bytes rest = value; rest.size;) {
        struct bytes token = looks_take_word(rest, "");

        rest = bytes_from(rest, token.size);
        if (!is_plain_token(token) ||
            (rest.size && !is_one_of(*rest.data, " ,;:=/._-+*|@^~<>[]'\"")))
            return false;

        words += token.size > 2 && !looks_numeric(token);
        rest = bytes_from(rest, 1);
    }

    /* With a name that says nothing, one long word or a row of them may be a password. */
    if (looks_take_word(value, " -").size == value.size)
        return words <= PHRASE_WORDS &&
               (words > 1 || value.size <= SHORT_WORD || suspects_is_common(value));

    return !looks_random(value) || bytes_has_any(value, ",;:=/.");
}

static bool names_a_host(struct bytes name)
{
    return looks_listed(names_last_word(name),
                        " addr address domain endpoint host hostname hosts proxy server ");
}

static bool is_plain_setting(struct bytes name, struct bytes value)
{
    if (value.size < SHORT_TOKEN || looks_like_path(value) || looks_like_date(value) ||
        (names_a_host(name) && looks_take_word(value, ".-_:,*/[] ").size == value.size &&
         (bytes_contains(value, ".") || value.size < KEY_MINIMUM)))
        return true;

    return !looks_like_key(value) && (names_is_setting(name) || is_made_of_words(value));
}

/* A name such as STRIPE_KEY or AUTH leaves room for `basic`, and MAX_TOKENS for a count. */
static bool fits_name(struct bytes value, struct secrecy secrecy)
{
    if (secrecy.suspicion == SUSPECT_IF_CODE)
        return value.size >= SHORT_TOKEN;
    if (secrecy_is(secrecy, "password"))
        return !looks_like_rooted_path(value);
    if (looks_like_path(value))
        return false;

    return secrecy.suspicion >= SUSPECT_UNLESS_PLAIN || !is_made_of_words(value);
}

static struct bytes without_scheme(struct bytes value)
{
    struct bytes rest = value;

    return suspects_is_scheme(bytes_cut(&rest, ' ')) && rest.size ? bytes_trim(rest) : value;
}

/* `a=1;Password=x` or `--token x`: text with settings of its own in it. */
static void add_inner_settings(struct secret_parts *parts, struct bytes value)
{
    for (struct bytes before = {0}; value.size;) {
        struct bytes word = take_until(&value, " \t\n;");

        if (word.size) {
            parts_of_argument(parts, before, word);
            before = word;
        }
    }
}

void parts_of_variable(struct secret_parts *parts, struct bytes name, struct bytes value)
{
    struct secrecy secrecy = names_secrecy(name, NULL);
    size_t count = parts->count;

    value = bytes_trim(value);
    if (!value.size || suspects_is_stand_in(value))
        return;

    struct bytes key = parts_private_key(value);

    if (key.size) {
        parts_add(parts, (struct secret_part){name, key, KIND_PRIVATE_KEY, true});
    } else if (bytes_starts(value, "-----BEGIN ")) {
        return; /* a certificate */
    } else if (is_one_of(*value.data, "{[") && is_one_of(bytes_end(value)[-1], "}]") &&
               bytes_contains(value, "\"")) {
        parts_of_json(parts, name, value);
    } else if (is_url(value) && !bytes_has_any(value, " \n")) {
        parts_of_url(parts, name, value);
    } else if (secrecy.suspicion && fits_name(value, secrecy)) {
        value = secrecy_is(secrecy, "password") ? value : without_scheme(value);
        parts_add(parts, (struct secret_part){name, value, secrecy.kind, true});
    } else {
        if (bytes_has_any(value, " ;"))
            add_inner_settings(parts, value);
        if (parts->count == count && !is_plain_setting(name, value))
            add_doubtful(parts, name, value);
    }
}

/* Command lines */

/* Not a path, a package or a pinned version: those say what ran. */
static bool is_bare_key(struct bytes word)
{
    return word.size >= KEY_MINIMUM && looks_take_word(word, "_-+=/").size == word.size &&
           !looks_like_path(word) && looks_like_key(word) &&
           (!bytes_contains(word, "/") || bytes_has_any(word, UPPER_CASE));
}

static struct bytes without_quotes(struct bytes word)
{
    looks_skip_any(&word, "\"'");
    while (word.size && is_one_of(bytes_end(word)[-1], "\"'"))
        word.size--;

    return word;
}

static void add_option_value(struct secret_parts *parts, struct bytes option, struct bytes value)
{
    if (names_secrecy(option, NULL).suspicion && !looks_like_variable_name(value) &&
        !bytes_starts(option, "--no-"))
        parts_of_variable(parts, option, value);
    else if (is_url(value))
        parts_of_url(parts, option, value);
    else if (is_bare_key(value))
        add_doubtful(parts, option, value);
}

void parts_of_argument(struct secret_parts *parts, struct bytes before, struct bytes word)
{
    struct bytes name = looks_take_word(word, "_-");
    struct bytes value = bytes_from(word, name.size);
    bool follows_name = (bytes_starts(before, "-") && !bytes_contains(before, "=")) ||
                        bytes_ends(before, ":") || bytes_is(before, "Bearer");
    bool is_assignment = name.size && bytes_skip(&value, "=") && value.size && *value.data != '=';

    if (bytes_starts(word, "{"))
        return; /* JSON has names to go by */

    if (is_assignment && bytes_starts(name, "-"))
        parts_of_argument(parts, name, without_quotes(value));
    else if (bytes_starts(word, "--"))
        return;
    else if (follows_name && names_secrecy(before, NULL).suspicion && !is_assignment)
        add_option_value(parts, before,
                         suspects_is_scheme(word) ? BYTES("") : without_quotes(word));
    else if (bytes_has_any(word, " \t\n"))
        add_inner_settings(parts, word);
    else if (is_assignment && looks_like_variable(name))
        parts_of_variable(parts, name, without_quotes(value));
    else if (is_assignment)
        add_option_value(parts, name, without_quotes(value));
    else
        add_option_value(parts, BYTES(""), without_quotes(word));
}
