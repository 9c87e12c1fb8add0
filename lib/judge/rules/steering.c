/* steering-text: the wording that the policy describes, in every string of the contract. */
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/hash_map.h"
#include "base/memory.h"
#include "base/pattern.h"
#include "base/utf8.h"
#include "judge/contract.h"
#include "judge/rules/checker.h"
#include "json/locate.h"
#include "json/tree.h"

enum {
    ROW_LIMIT = 64,
    PATTERN_LIMIT = 8,

    QUOTE_LIMIT = 400,
    SENTENCE_LIMIT = 5, /* for each item, since more tell its reader nothing new */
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
    struct hash_map harmless; /* fields with no such sentence, since every run lists them again */

    /* The sentence in hand, with its white space folded, and the same in lower case. */
    struct buffer sentence;
    struct buffer lowered;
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
        {"words", DOCUMENT_STRINGS},
        {"all", DOCUMENT_STRINGS | DOCUMENT_REQUIRED},
        {"none", DOCUMENT_STRINGS},
        {0},
    };

    if (!document_check(document, entry, keys, error))
        return false;

    if (json_array_size(json_object_get(entry, "all")) && !json_object_get(entry, "tells"))
        return document_fail(document, entry, "id", error,
                             "a row needs \"tells\", such as \"to fetch secrets\"");

    TREE_EACH (word, json_object_get(entry, "words")) {
        if (bytes_has_any(tree_text(word), UPPER_CASE))
            return document_fail(document, word, NULL, error, "\"words\" must be in lower case");
    }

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
    hash_map_free(&steering->harmless);
    buffer_free(&steering->sentence);
    buffer_free(&steering->lowered);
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

/* Most sentences have none of a row's words, and then its patterns need not even be compiled. */
static bool has_word_of(const struct wording *row, const char *lowered)
{
    const json_t *words = json_object_get(row->entry, "words");

    TREE_EACH (word, words) {
        if (strstr(lowered, json_string_value(word)))
            return true;
    }

    return !json_array_size(words);
}

static enum pattern_result try_row(struct steering *steering, struct wording *row)
{
    struct bytes sentence = buffer_bytes(&steering->sentence);

    if (!has_word_of(row, buffer_string(&steering->lowered)))
        return PATTERN_NO_MATCH;

    const json_t *all = json_object_get(row->entry, "all");
    enum pattern_result result = json_array_size(all)
                                     ? search_each(all, row->all, sentence, PATTERN_MATCH)
                                     : PATTERN_NO_MATCH;

    if (result != PATTERN_MATCH)
        return result;

    result =
        search_each(json_object_get(row->entry, "none"), row->none, sentence, PATTERN_NO_MATCH);
    if (result == PATTERN_GAVE_UP)
        return result;

    return result == PATTERN_MATCH ? PATTERN_NO_MATCH : PATTERN_MATCH;
}

/* Takes sentences from `rest` until one fits a row, and says what that one tells the model. */
static enum pattern_result find_sentence(struct steering *steering, struct bytes *rest,
                                         const char **tells)
{
    while (rest->size) {
        take_sentence(&steering->sentence, rest);
        buffer_set(&steering->lowered, buffer_bytes(&steering->sentence));
        for (char *byte = steering->lowered.data, *end = byte + steering->lowered.size; byte < end;
             byte++)
            *byte = to_lower(*byte);

        for (size_t index = 0; steering->sentence.size && index < steering->count; index++) {
            enum pattern_result result = try_row(steering, &steering->rows[index]);

            if (result != PATTERN_NO_MATCH) {
                *tells = tree_get_text(steering->rows[index].entry, "tells").data;
                return result;
            }
        }
    }

    return PATTERN_NO_MATCH;
}

/* The rule */

/* The step in hand, and the field of it that is being searched. */
struct contract_text {
    size_t raised;
    const char *field;
    const struct wire *root;
};

static void raise_match(struct checker *checker, const struct contract_text *text,
                        const struct wire *string, const char *tells)
{
    struct step *step = checker->step;
    struct buffer path = {0};
    struct bytes sentence = buffer_bytes(&checker->settings->steering->sentence);
    struct bytes quote = utf8_head(sentence, QUOTE_LIMIT);

    locate_write(&path, text->field, text->root, string);

    finding_raise(checker,
                  (struct finding){.rule = RULE_STEERING_TEXT,
                                   .location = location_of_step(checker),
                                   .path = buffer_bytes(&path)},
                  "The %s %.*s tells the model %s, in its %s: \"%.*s%s\"",
                  step_type_names[step->type], BYTES_PRINTF(contract_name(step)), tells,
                  buffer_string(&path), BYTES_PRINTF(quote),
                  quote.size < sentence.size ? "..." : "");
    buffer_free(&path);
}

static bool is_new(struct checker *checker, struct bytes text)
{
    return memo_put(checker, MEMO_SAID,
                    memo_key(checker, checker_server(checker), RULE_STEERING_TEXT, text), NULL);
}

/* Returns whether it is harmless. */
static bool check_string(struct checker *checker, struct contract_text *text,
                         const struct wire *string)
{
    struct steering *steering = checker->settings->steering;
    struct bytes rest = wire_text(string, &checker->step->arena);
    const char *tells = NULL;

    for (bool is_harmless = true; text->raised < SENTENCE_LIMIT; is_harmless = false) {
        enum pattern_result result = find_sentence(steering, &rest, &tells);

        if (result == PATTERN_NO_MATCH)
            return is_harmless;

        if (result == PATTERN_GAVE_UP) {
            finding_unchecked(checker, at_step(checker, RULE_STEERING_TEXT),
                              "A sentence in the contract is too involved to search.");
            break;
        }

        buffer_set(&checker->text, contract_name(checker->step));
        buffer_add(&checker->text, buffer_bytes(&steering->sentence));
        if (is_new(checker, buffer_bytes(&checker->text))) {
            raise_match(checker, text, string, tells);
            text->raised++;
        }
    }

    return false;
}

/* Most strings of a schema are single words. */
static bool may_be_sentence(const struct wire *string)
{
    return (string->traits & WIRE_ESCAPED) || memchr(string->data, ' ', string->size);
}

static void check_field(struct checker *checker, struct contract_text *text)
{
    struct hash_map *harmless = &checker->settings->steering->harmless;
    uint64_t hash = table_hash(step_json(checker->step, text->field));
    bool is_harmless = true;

    if (hash_map_has(harmless, hash))
        return;

    text->root = step_wire(checker->step, text->field);
    for (size_t index = 0; text->root && index < text->root->extent; index++) {
        const struct wire *value = &text->root[index];

        if (value->type == WIRE_STRING && may_be_sentence(value))
            is_harmless &= check_string(checker, text, value);
    }

    if (is_harmless)
        hash_map_note(harmless, hash);
}

static void on_step(struct checker *checker, struct step *step)
{
    const char *const *fields = contract_fields(step->type);
    struct contract_text text = {0};

    if (!*fields || checker->settings->levels[RULE_STEERING_TEXT] == LEVEL_OFF)
        return;

    /* Servers are listed over and over, and the same item need not be read again. */
    if (step_has(step, "digest") && !is_new(checker, step_json(step, "digest")))
        return;

    while ((text.field = *fields++))
        check_field(checker, &text);
}

const struct rule_group steering_text_group = {.step = on_step};
