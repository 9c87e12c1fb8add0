#include "redact/looks.h"

enum {
    LISTED_WORD_LIMIT = 30,
    SKIP_LIMIT = 40,
    RANDOM_SIZE = 10,
    WORDS_PERCENT = 60,
    KEY_STRETCH = 12,
    MIXED_KEY_SIZE = 20,
};

bool looks_skip_any(struct bytes *rest, const char *set)
{
    size_t count = 0;

    while (count < rest->size && count < SKIP_LIMIT && is_one_of(rest->data[count], set))
        count++;

    *rest = bytes_from(*rest, count);
    return count > 0;
}

struct bytes looks_line_before(struct bytes text, const char *place, size_t reach)
{
    const char *start = place;

    while (start > text.data && (size_t)(place - start) < reach && start[-1] != '\n')
        start--;

    return bytes_between(start, place);
}

struct bytes looks_take_word(struct bytes text, const char *extra)
{
    size_t size = 0;

    while (size < text.size &&
           (is_alphanumeric(text.data[size]) || is_one_of(text.data[size], extra)))
        size++;

    return bytes_head(text, size);
}

struct bytes looks_last_word(struct bytes text, const char *extra)
{
    size_t start = text.size;

    while (start &&
           (is_alphanumeric(text.data[start - 1]) || is_one_of(text.data[start - 1], extra)))
        start--;

    return bytes_from(text, start);
}

bool looks_apart(struct bytes text, struct bytes word)
{
    return (word.data == text.data || !is_alphanumeric(word.data[-1])) &&
           (bytes_end(word) == bytes_end(text) || !is_alphanumeric(*bytes_end(word)));
}

bool looks_listed(struct bytes word, const char *words)
{
    char spaced[LISTED_WORD_LIMIT + 3] = " ";

    if (word.size == 0 || word.size > LISTED_WORD_LIMIT)
        return false;

    for (size_t index = 0; index < word.size; index++) {
        if (is_blank(word.data[index]))
            return false;
        spaced[index + 1] = to_lower(word.data[index]);
    }

    spaced[word.size + 1] = ' ';
    return strstr(words, spaced) != NULL;
}

bool looks_plain(struct bytes text)
{
    size_t letters = 0;
    size_t humps = 0;

    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];

        if (!is_letter(byte) && !is_one_of(byte, " _-.") && (unsigned char)byte < 0x80)
            return false;

        letters += is_letter(byte);
        humps += index > 0 && is_upper(byte) && is_letter(text.data[index - 1]) &&
                 (is_lower(text.data[index - 1]) ||
                  (index + 1 < text.size && is_lower(text.data[index + 1])));
    }

    /* Short words such as "a" and "of" are left to text whose capitals are in the usual places. */
    return name_count_spoken(text) * 100 >= letters * (humps ? 85 : WORDS_PERCENT) &&
           humps * 6 <= letters;
}

bool looks_like_prose(struct bytes text)
{
    static const char binding[] =
        " a an and any are as async at await be by can cannot does empty expected expired for from "
        "has if in incorrect invalid is it may missing must new no not of on only optional or "
        "please required should str string than that the this to too used was when which will with "
        "wrong yield you your ";

    if (!bytes_contains(text, " "))
        return false;

    while (text.size) {
        if (looks_listed(looks_take_word(bytes_cut(&text, ' '), "-_"), binding))
            return true;
    }

    return false;
}

bool looks_random(struct bytes text)
{
    size_t characters = 0;

    for (size_t index = 0; index < text.size && characters < RANDOM_SIZE; index++)
        characters += is_alphanumeric(text.data[index]);

    return characters == RANDOM_SIZE && randomness_of(text) > RANDOMNESS_WORDS;
}

bool looks_printable(struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        unsigned char byte = (unsigned char)text.data[index];

        if (byte > '~' || (byte < ' ' && !is_one_of((char)byte, "\t\r\n")))
            return false;
    }

    return text.size > 0;
}

bool looks_numeric(struct bytes text)
{
    return text.size > 0 && bytes_has_only(text, DIGITS);
}

bool looks_like_date(struct bytes text)
{
    return looks_numeric(bytes_head(text, 4)) && bytes_starts(bytes_from(text, 4), "-") &&
           bytes_starts(bytes_from(text, 7), "-") && bytes_has_only(text, DIGITS "-:.+TZ ") &&
           (text.size == 10 || bytes_starts(bytes_from(text, 13), ":"));
}

bool looks_like_file_extension(struct bytes word)
{
    return looks_listed(word, " cfg cjs conf crt css csv gif htm html ico ini jpeg jpg js json jsx "
                              "lock log mjs mount patch pem png scope service slice socket svg "
                              "target tgz timer toml ts tsx txt webp xml yaml yml ");
}

bool looks_like_rooted_path(struct bytes text)
{
    struct bytes rest = text;

    if (bytes_skip(&rest, "./") || bytes_skip(&rest, "../") || bytes_skip(&rest, "~/") ||
        bytes_skip(&rest, "file://") || bytes_starts(bytes_from(rest, 1), ":\\") ||
        bytes_is(bytes_from(rest, 1), ":"))
        return true;

    return bytes_skip(&rest, "/") &&
           looks_listed(bytes_cut(&rest, '/'),
                        " app bin data dev etc gnu home lib media mnt nix opt private proc root "
                        "run sbin snap srv sys tmp users usr var work workspace ");
}

bool looks_like_path(struct bytes text)
{
    struct bytes rest = text;

    if (looks_like_rooted_path(text))
        return true;
    if (!bytes_skip(&rest, "/"))
        return false;

    struct bytes directory = bytes_cut(&rest, '/');

    /* Base64 may begin with a slash too. */
    return !looks_random(text) && (looks_plain(directory) ||
                                   (rest.size && looks_take_word(text, "/._-").size == text.size));
}

bool looks_like_id(struct bytes text)
{
    size_t digits = 0;

    for (size_t index = 0; index < text.size; index++) {
        if (is_one_of(text.data[index], HEX_DIGITS))
            digits++;
        else if (text.data[index] != '-')
            return false;
    }

    return digits == 32 || digits == 40 || digits == 64;
}

static bool is_key_stretch(struct bytes word)
{
    size_t digits = 0;

    for (size_t index = 0; index < word.size; index++)
        digits += is_digit(word.data[index]);

    /* A long stretch of hex digits may happen to spell, or to count. */
    return word.size >= KEY_STRETCH && digits < word.size &&
           (looks_random(word) || bytes_has_only(word, HEX_DIGITS));
}

bool looks_like_key(struct bytes text)
{
    for (struct bytes rest = text; rest.size;) {
        struct bytes word = looks_take_word(rest, "");

        if (is_key_stretch(word))
            return true;
        rest = bytes_from(rest, word.size + 1);
    }

    return looks_like_id(text) ||
           (text.size >= MIXED_KEY_SIZE && bytes_has_any(text, LOWER_CASE) &&
            bytes_has_any(text, UPPER_CASE) && looks_take_word(text, "_-+/=").size == text.size &&
            looks_random(text));
}

bool looks_like_variable_name(struct bytes text)
{
    return bytes_contains(text, "_") && is_upper(text.data[0]) &&
           bytes_has_only(text, UPPER_CASE DIGITS "_") && !looks_like_key(text);
}
