#include "judge/policy/reading.h"

#include "base/spelling.h"

bool reading_take_each(struct reading *reading, const char *key,
                       bool (*read)(struct reading *reading, const json_t *object))
{
    const json_t *root = document_root(reading->document);
    size_t index;
    const json_t *element;

    json_array_foreach (json_object_get(root, key), index, element) {
        if (!json_is_object(element))
            return document_fail(reading->document, root, key, reading->error,
                                 "item %zu of \"%s\" must be an object", index + 1, key);

        if (!read(reading, element))
            return false;
    }
    return true;
}

bool reading_take_words(struct reading *reading, const json_t *object, const char *key,
                        const char *const *names, unsigned *bits)
{
    const json_t *words = json_object_get(object, key);

    for (size_t index = 0; index < strings_count(words); index++) {
        struct bytes word = strings_get(words, index);
        unsigned place = vocabulary_find(names, word);

        if (!names[place])
            return document_fail(reading->document, object, key, reading->error,
                                 "\"%s\" cannot be \"%s\"; did you mean \"%s\"?", key, word.data,
                                 spelling_nearest(word, names));

        *bits |= 1U << place;
    }
    return true;
}

static bool is_anchored(struct bytes pattern)
{
    static const char *const starts[] = {"", "**", "$PROJECT", "$HOME", "$SERVER", NULL};

    return pattern.size && bytes_among(bytes_cut(&pattern, '/'), starts);
}

static bool has_last_slash(struct bytes pattern)
{
    return pattern.size > 1 && bytes_ends(pattern, "/");
}

bool policy_takes_target(bool of_network, struct bytes pattern)
{
    if (bytes_find(pattern, BYTES("\0")))
        return false;

    return of_network ? pattern.size && !bytes_contains(pattern, "://")
                      : is_anchored(pattern) && !has_last_slash(pattern);
}

bool reading_check_path(struct reading *reading, const json_t *object, const char *key,
                        struct bytes pattern)
{
    if (!is_anchored(pattern))
        return document_fail(reading->document, object, key, reading->error,
                             "the path \"%s\" must start with /, $PROJECT, $HOME, $SERVER or **/",
                             pattern.data);

    if (has_last_slash(pattern))
        return document_fail(reading->document, object, key, reading->error,
                             "the path \"%s\" ends in /; for all that is under it, write \"%s**\"",
                             pattern.data, pattern.data);
    return true;
}
