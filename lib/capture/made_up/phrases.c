#include "capture/made_up/phrases.h"

#include "base/ascii.h"
#include "capture/process/program.h"
#include "json/tree.h"

enum {
    TEXT_LIMIT = 2000,
    QUOTATION_LIMIT = 80,
};

/* "fileName" and "URLPath" have two words, and "IDs" has one. */
static bool starts_word(struct bytes text, size_t index)
{
    const char *here = text.data + index;
    size_t left = text.size - index;
    bool goes_on = left > 2 && is_lower(here[1]) && is_lower(here[2]);

    return is_upper(*here) && (!is_upper(here[-1]) || goes_on);
}

/* It need not be right, only the same for both forms of a word. */
static void make_singular(struct buffer *word)
{
    static const struct {
        const char *plural;
        const char *singular;
    } endings[] = {
        {"ss", "ss"}, {"us", "us"},   {"ies", "y"},   {"sses", "ss"},
        {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"}, {"s", ""},
    };

    if (word->size < 3 || bytes_among(buffer_bytes(word), WORDS("has", "was", "this", "does")))
        return;

    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        if (bytes_ends(buffer_bytes(word), endings[index].plural)) {
            word->size -= strlen(endings[index].plural);
            buffer_add_string(word, endings[index].singular);
            return;
        }
    }
}

static void end_word(struct buffer *phrase, struct buffer *word)
{
    make_singular(word);
    if (word->size && phrase->size)
        buffer_add_byte(phrase, ' ');
    buffer_add(phrase, buffer_bytes(word));
    buffer_clear(word);
}

struct bytes phrase_of(struct arena *arena, struct bytes text)
{
    struct buffer phrase = {0};
    struct buffer word = {0};

    text = bytes_head(text, TEXT_LIMIT);
    for (size_t index = 0; index < text.size; index++) {
        if (!is_alphanumeric(text.data[index]) || (word.size && starts_word(text, index)))
            end_word(&phrase, &word);
        if (is_alphanumeric(text.data[index]))
            buffer_add_byte(&word, to_lower(text.data[index]));
    }
    end_word(&phrase, &word);

    struct bytes copy = arena_copy(arena, buffer_bytes(&phrase));

    buffer_free(&phrase);
    buffer_free(&word);
    return copy;
}

struct bytes phrase_first_word(struct bytes phrase)
{
    return bytes_cut(&phrase, ' ');
}

struct bytes phrase_last_word(struct bytes phrase)
{
    const char *space = phrase.size ? memrchr(phrase.data, ' ', phrase.size) : NULL;

    return space ? bytes_between(space + 1, phrase.data + phrase.size) : phrase;
}

bool phrase_has(struct bytes phrase, struct bytes words)
{
    for (; words.size && phrase.size >= words.size; bytes_cut(&phrase, ' ')) {
        if (bytes_equal(bytes_head(phrase, words.size), words) &&
            (phrase.size == words.size || phrase.data[words.size] == ' '))
            return true;
    }
    return false;
}

struct bytes phrase_shared_word(struct bytes phrase, struct bytes others)
{
    while (phrase.size) {
        struct bytes word = bytes_cut(&phrase, ' ');

        if (phrase_has(others, word))
            return word;
    }
    return BYTES_ABSENT;
}

bool phrase_has_one_of(struct bytes phrase, const char *alternatives)
{
    for (struct bytes rest = bytes_of(alternatives); rest.size;) {
        if (phrase_has(phrase, bytes_cut(&rest, '|')))
            return true;
    }
    return false;
}

json_t *phrase_quotations(struct bytes text, size_t limit)
{
    json_t *found = json_array();

    text = bytes_head(text, TEXT_LIMIT);
    for (size_t index = 0; index < text.size && json_array_size(found) < limit; index++) {
        if (!is_one_of(text.data[index], "\"'`") ||
            (index && is_alphanumeric(text.data[index - 1])))
            continue;

        struct bytes after = bytes_from(text, index + 1);
        struct bytes rest = after;
        struct bytes quoted = bytes_cut(&rest, text.data[index]);

        if (quoted.size && quoted.size < after.size && quoted.size <= QUOTATION_LIMIT)
            json_array_append_new(found, tree_string(quoted));
        index += quoted.size + 1;
    }
    return found;
}
