#include "redact/code.h"

#include "redact/looks.h"
#include "redact/names.h"

bool code_is_secret_variable(struct bytes value)
{
    return looks_take_word(value, "_.").size == value.size && !looks_has_any(value, DIGITS) &&
           names_sense(value, NULL).suspicion;
}

/* `self.a` and `config.db.password` are members, and `one.two.three` is a passphrase. */
static bool is_known_member(struct bytes value)
{
    static const char owners[] = " args argv cfg conf config ctx data env environ import input "
                                 "opts options os params process props req request self settings "
                                 "this user var ";
    struct bytes rest = value;
    struct bytes owner = bytes_cut(&rest, '.');

    return !bytes_contains(rest, ".") || looks_listed(owner, owners) ||
           code_is_secret_variable(value) || looks_has_any(value, UPPER_CASE "_");
}

bool code_is_well_formed(struct bytes value, bool is_variable)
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
        return !value.size || looks_has_only(value, "{}[]()|>-,;:");
    if (looks_take_word(value, ".").size == value.size)
        return looks_plain(value) && is_known_member(value);

    for (size_t index = 0; index < value.size; index++) {
        char byte = value.data[index];

        depth += is_one_of(byte, "([<{");
        if (!depth && !is_alphanumeric(byte) && !is_one_of(byte, "_.?!,;:)}|-=>"))
            return false;
        depth -= depth && is_one_of(byte, ")]>}");
    }

    return !looks_like_key(value) && (looks_plain(first) || !looks_has_any(first, DIGITS));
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
           (bytes_contains(word, ".") && (looks_plain(word) || code_is_secret_variable(word)));
}

bool code_is_expression(struct bytes name, struct bytes value, bool is_spaced)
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
