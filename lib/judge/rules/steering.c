#include "judge/rules/steering.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/pattern.h"
#include "json/tree.h"

enum {
    ROW_LIMIT = 64,
    PATTERN_LIMIT = 8,
};

struct wording {
    const json_t *entry;

    /* Compiled on first use, since most of them are never reached. */
    struct pattern *all[PATTERN_LIMIT];
    struct pattern *none[PATTERN_LIMIT];
};

struct steering {
    struct wording rows[ROW_LIMIT];
    size_t count;
    struct buffer sentence;
};

static struct pattern *compile(const json_t *source, struct error *error)
{
    return pattern_new(tree_text(source), PATTERN_CASELESS, error);
}

static bool check_patterns(const struct document *document, const json_t *entry, const char *key,
                           struct error *error)
{
    const json_t *sources = json_object_get(entry, key);

    if (json_array_size(sources) > PATTERN_LIMIT)
        return document_fail(document, entry, key, error, "\"%s\" can have at most %d patterns",
                             key, PATTERN_LIMIT);

    for (size_t index = 0; index < json_array_size(sources); index++) {
        struct error cause = {0};
        struct pattern *pattern = compile(json_array_get(sources, index), &cause);

        if (!pattern)
            return document_fail(document, json_array_get(sources, index), NULL, error, "%s",
                                 cause.message);
        pattern_free(pattern);
    }
    return true;
}

static bool check_entry(const struct document *document, const json_t *entry, struct error *error)
{
    static const struct document_key keys[] = {
        {"id", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {"tells", DOCUMENT_STRING},
        {"all", DOCUMENT_STRINGS | DOCUMENT_REQUIRED},
        {"none", DOCUMENT_STRINGS},
        {0},
    };

    if (!document_check(document, entry, keys, error))
        return false;

    if (json_array_size(json_object_get(entry, "all")) && !json_object_get(entry, "tells"))
        return document_fail(document, entry, "id", error,
                             "a row needs \"tells\", such as \"to fetch secrets\"");

    return check_patterns(document, entry, "all", error) &&
           check_patterns(document, entry, "none", error);
}

/* A row takes the place of an earlier one with its id. */
static bool add_row(struct steering *steering, const struct document *document, const json_t *entry,
                    struct error *error)
{
    size_t index = 0;

    while (index < steering->count &&
           !json_equal(json_object_get(steering->rows[index].entry, "id"),
                       json_object_get(entry, "id")))
        index++;

    if (index == ROW_LIMIT)
        return document_fail(document, entry, "id", error, "\"steering\" can have at most %d rows",
                             ROW_LIMIT);

    steering->rows[index] = (struct wording){.entry = entry};
    steering->count += index == steering->count;
    return true;
}

struct steering *steering_read(const struct document *builtin, const struct document *user,
                               struct error *error)
{
    struct steering *steering = memory_new(sizeof *steering);
    const json_t *own = json_object_get(document_root(builtin), "steering");
    const json_t *added = user ? json_object_get(document_root(user), "steering") : NULL;
    bool is_sound = true;

    for (size_t index = 0; is_sound && index < json_array_size(own); index++)
        is_sound = add_row(steering, builtin, json_array_get(own, index), error);

    for (size_t index = 0; is_sound && index < json_array_size(added); index++)
        is_sound = check_entry(user, json_array_get(added, index), error) &&
                   add_row(steering, user, json_array_get(added, index), error);

    if (is_sound)
        return steering;

    steering_free(steering);
    return NULL;
}

void steering_free(struct steering *steering)
{
    if (!steering)
        return;

    for (size_t row = 0; row < steering->count; row++) {
        for (size_t index = 0; index < PATTERN_LIMIT; index++) {
            pattern_free(steering->rows[row].all[index]);
            pattern_free(steering->rows[row].none[index]);
        }
    }
    buffer_free(&steering->sentence);
    free(steering);
}

/* A single line break does not end a sentence, since descriptions are often wrapped. */
static bool ends_sentence(struct bytes sentence, struct bytes space, struct bytes rest)
{
    size_t line_breaks = 0;

    if (is_one_of(sentence.data[sentence.size - 1], ".!?"))
        return !bytes_ends(sentence, "e.g.") && !bytes_ends(sentence, "i.e.");

    for (size_t index = 0; index < space.size; index++)
        line_breaks += space.data[index] == '\n';

    return line_breaks > 1 ||
           (line_breaks && (bytes_starts(rest, "- ") || bytes_starts(rest, "* ")));
}

static struct bytes take_run(struct bytes *rest, bool of_space)
{
    size_t size = 0;

    while (size < rest->size && is_blank(rest->data[size]) == of_space)
        size++;

    return bytes_take(rest, size);
}

static void take_sentence(struct buffer *sentence, struct bytes *rest)
{
    buffer_clear(sentence);
    take_run(rest, true);

    while (rest->size) {
        buffer_add(sentence, take_run(rest, false));

        struct bytes space = take_run(rest, true);

        if (!rest->size || ends_sentence(buffer_bytes(sentence), space, *rest))
            return;

        buffer_add(sentence, bytes_of(" "));
    }
}

/* Searches until a pattern gives anything but `wanted`, and returns that. */
static enum pattern_result search_each(const json_t *sources, struct pattern **patterns,
                                       struct bytes sentence, enum pattern_result wanted)
{
    enum pattern_result result = wanted;

    for (size_t index = 0; result == wanted && index < json_array_size(sources); index++) {
        struct error error = {0};

        if (!patterns[index])
            patterns[index] = memory_require(compile(json_array_get(sources, index), &error));

        result = pattern_search(patterns[index], sentence, 0);
    }
    return result;
}

static enum steering_result try_row(struct wording *row, struct bytes sentence)
{
    const json_t *all = json_object_get(row->entry, "all");
    const json_t *none = json_object_get(row->entry, "none");
    enum pattern_result result = json_array_size(all)
                                     ? search_each(all, row->all, sentence, PATTERN_MATCH)
                                     : PATTERN_NO_MATCH;

    if (result == PATTERN_NO_MATCH)
        return STEERING_NONE;

    if (result == PATTERN_MATCH)
        result = search_each(none, row->none, sentence, PATTERN_NO_MATCH);

    if (result == PATTERN_GAVE_UP)
        return STEERING_GAVE_UP;

    return result == PATTERN_NO_MATCH ? STEERING_FOUND : STEERING_NONE;
}

enum steering_result steering_next(struct steering *steering, struct bytes *rest,
                                   struct steering_match *match)
{
    while (rest->size) {
        take_sentence(&steering->sentence, rest);
        match->sentence = buffer_bytes(&steering->sentence);

        for (size_t index = 0; match->sentence.size && index < steering->count; index++) {
            enum steering_result result = try_row(&steering->rows[index], match->sentence);

            if (result != STEERING_NONE) {
                match->tells = tree_get_text(steering->rows[index].entry, "tells").data;
                return result;
            }
        }
    }
    return STEERING_NONE;
}
