#include "base/randomness.h"

#include "base/ascii.h"

enum {
    CONSONANT_RUN_LIMIT = 4,
    WORDS_PERCENT = 60,

    /* Each is enough for a jumble: so many switches, or parts so short on average. */
    DIGIT_SWITCHES = 4,
    SHORT_PART = 3,

    /* In text that is no words, so is a change at every third character. */
    UNSPOKEN_CHANGES = 3,
};

struct bytes name_take_word(struct bytes *rest)
{
    const char *text = rest->data;
    size_t start = 0;

    while (start < rest->size && !is_letter(text[start]))
        start++;

    size_t end = start;

    while (end < rest->size && is_upper(text[end]))
        end++;

    /* In "APIKey" the last capital begins the next word. */
    if (end - start > 1 && end < rest->size && is_lower(text[end]))
        end--;
    else
        while (end < rest->size && is_lower(text[end]))
            end++;

    struct bytes part = bytes_from(bytes_head(*rest, end), start);

    *rest = bytes_from(*rest, end);
    return part;
}

static bool can_be_spoken(struct bytes word)
{
    size_t vowels = 0;
    size_t run = 0;

    for (size_t index = 0; index < word.size; index++) {
        bool vowel = is_one_of(to_lower(word.data[index]), "aeiouy");

        vowels += vowel;
        run = vowel ? 0 : run + 1;
        if (run > CONSONANT_RUN_LIMIT)
            return false;
    }

    return vowels > 0 && word.size >= 3;
}

size_t name_count_spoken(struct bytes text)
{
    size_t count = 0;

    for (struct bytes part; (part = name_take_word(&text)).size;) {
        if (can_be_spoken(part))
            count += part.size;
    }

    return count;
}

enum randomness randomness_of(struct bytes text)
{
    size_t characters = 0;
    size_t switches = 0; /* between a letter and a digit */
    size_t humps = 0;    /* from a small letter to a capital */
    size_t falls = 0;    /* and back, as in any word with a capital */
    char before = '\0';

    for (size_t index = 0; index < text.size; before = text.data[index++]) {
        char byte = text.data[index];

        if (is_blank(byte))
            return RANDOMNESS_WORDS;

        characters += is_alphanumeric(byte);
        switches += (is_letter(before) && is_digit(byte)) || (is_digit(before) && is_letter(byte));
        humps += is_lower(before) && is_upper(byte);
        falls += is_upper(before) && is_lower(byte);
    }

    if (switches >= DIGIT_SWITCHES || (switches + humps) * SHORT_PART > characters)
        return RANDOMNESS_JUMBLE;
    if (name_count_spoken(text) * 100 >= characters * WORDS_PERCENT)
        return RANDOMNESS_WORDS;

    size_t changes = switches + humps + falls;

    return changes >= UNSPOKEN_CHANGES && changes * SHORT_PART > characters ? RANDOMNESS_JUMBLE
                                                                            : RANDOMNESS_UNSPOKEN;
}

bool randomness_has_jumble(struct bytes text, size_t size)
{
    size_t row = 0;

    for (size_t end = 1; end <= text.size; end++) {
        char byte = text.data[end - 1];

        row = is_alphanumeric(byte) || is_one_of(byte, "+-_") ? row + 1 : 0;
        if (row >= size &&
            randomness_of(bytes_from(bytes_head(text, end), end - size)) == RANDOMNESS_JUMBLE)
            return true;
    }
    return false;
}
