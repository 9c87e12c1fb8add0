#include "redact/finder.h"

#include "base/memory.h"
#include "base/unescape.h"
#include "redact/commands.h"
#include "redact/looks.h"
#include "redact/prose.h"
#include "redact/suspects.h"

/* What the surroundings of a value say about it. */
struct setting {
    struct sense sense;
    struct command_line *line;     /* of which it is an argument, or the list of them */
    const struct columns *columns; /* of the table of which it is a row, or the list of rows */
    bool lists_names;              /* so a list of two is not a name and its value */
};

struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings)
{
    struct finder *finder = memory_new(sizeof *finder);

    finder->marks = (struct marks){.secrets = secrets, .settings = settings};
    finder->vocabulary = (struct vocabulary){&finder->cues, &settings->keys};
    finder->tokens = tokens_new(&finder->cues);
    prose_add_cues(&finder->cues, settings);
    cues_add(&finder->cues, "kty", CUE_OTHER, 0);
    cues_add(&finder->cues, "\\u00", CUE_OTHER, 0);
    cues_add(&finder->cues, ":\\/", CUE_OTHER, 0);

    return finder;
}

void finder_free(struct finder *finder)
{
    for (size_t depth = 0; depth < FINDER_LAYER_LIMIT; depth++) {
        buffer_free(&finder->layers[depth].text);
        wire_scanner_free(&finder->layers[depth].scanner);
    }

    tokens_free(finder->tokens);
    cues_free(&finder->cues);
    homes_free(&finder->homes);
    novelty_free(&finder->harmless);
    free(finder->marks.items);
    free(finder);
}

static void search_value(struct finder *finder, const struct wire *value, struct setting setting,
                         unsigned depth);

void finder_search_text(struct finder *finder, struct bytes text, unsigned depth)
{
    if (depth == FINDER_LAYER_LIMIT) {
        prose_search(finder, text, depth);
        return;
    }

    struct finder_layer *layer = &finder->layers[depth];
    struct bytes trimmed = bytes_trim(text);
    bool may_be_json = bytes_starts(trimmed, "{") || bytes_starts(trimmed, "[");
    const struct wire *json = may_be_json ? wire_parse(&layer->scanner, text) : NULL;

    if (json) {
        search_value(finder, json, (struct setting){0}, depth + 1);
        return;
    }

    enum escaping escaping = unescape_outermost(&layer->text, text);

    /* Base64 is opened in the last layer only, or its own layers would multiply with these. */
    prose_search(finder, text, escaping ? FINDER_LAYER_LIMIT : depth);
    if (!escaping)
        return;

    size_t first = finder->marks.count;

    finder_search_text(finder, buffer_bytes(&layer->text), depth + 1);
    marks_move_out(&finder->marks, first, buffer_bytes(&layer->text), text, escaping);
}

/* `depth` is at most the limit. At the limit a string is searched as it is written. */
static void search_string(struct finder *finder, const struct wire *string, struct setting setting,
                          unsigned depth)
{
    struct marks *marks = &finder->marks;
    struct bytes written = members_inside_quotes(string);
    struct bytes text = written;
    size_t first = marks->count;

    if (depth < FINDER_LAYER_LIMIT && string->traits & WIRE_ESCAPED &&
        unescape_layer(&finder->layers[depth].text, written, ESCAPING_BACKSLASH))
        text = buffer_bytes(&finder->layers[depth++].text);

    finder_search_text(finder, text, depth);

    if (finder->tasks & FIND_NEW) {
        suspects_mark(marks, text, text, setting.sense);
        if (setting.line)
            commands_take_word(setting.line, marks, text, text);
    }

    if (text.data != written.data)
        marks_move_out(marks, first, text, written, ESCAPING_BACKSLASH);

    for (size_t index = first; index < marks->count; index++)
        marks->items[index].quoting += marks->items[index].quoting > 0;
}

/* In a list of lists, the first may be headings. But in [["password", "x"]] it is a pair. */
static const struct columns *read_first_row(struct finder *finder, const struct wire *array,
                                            struct columns *columns)
{
    if (array->count > 1)
        members_read_headings(&finder->vocabulary, array + 1, columns);

    return columns->count && (columns->width != 2 || columns->secret[0].place > 0) ? columns : NULL;
}

static void search_array(struct finder *finder, const struct wire *array, struct setting outer,
                         unsigned depth)
{
    /* ["Authorization", "Bearer x"] is a header, and ["password", "user"] a list of names. */
    enum suspicion most =
        array->count == 2 && !outer.lists_names ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM_TEXT;
    bool detects = finder->tasks & FIND_NEW;
    bool is_row = outer.columns && array->count == outer.columns->width;
    struct command_line line = {0};
    struct columns own = {0};
    const struct columns *columns = outer.columns;
    struct sense named = {0};
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, array) {
        struct setting setting = {.sense = sense_stronger(outer.sense, named)};

        if (element->type == WIRE_ARRAY)
            setting.columns = columns;
        else if (is_row)
            setting.sense = sense_stronger(setting.sense, columns_sense(outer.columns, place));

        if (element->type == WIRE_STRING)
            setting.line = outer.line ? outer.line : &line;

        search_value(finder, element, setting, depth);

        if (detects && !is_row)
            named = sense_at_most(members_sense_of_next(&finder->vocabulary, element), most);
        if (place++ == 0 && detects && !columns)
            columns = read_first_row(finder, array, &own);
    }
}

static void search_object(struct finder *finder, const struct wire *object, struct sense outer,
                          unsigned depth)
{
    bool detects = finder->tasks & FIND_NEW;
    struct siblings siblings =
        detects ? members_read_siblings(&finder->vocabulary, object, outer) : (struct siblings){0};
    struct columns columns = {0};

    /* In {"command": "mysql", "args": [...]} the program and its options are siblings. */
    struct command_line line = {0};

    members_read_headings(&finder->vocabulary, siblings.headings, &columns);

    WIRE_EACH_MEMBER (key, object) {
        struct bytes name = members_inside_quotes(key);
        const struct wire *value = key + 1;
        bool has_rows = wire_type_of(wire_first(value, WIRE_ARRAY)) == WIRE_ARRAY;
        struct setting setting = {
            .sense = detects ? members_sense(&finder->vocabulary, &siblings, key) : outer,
            .line = bytes_is(name, "command") || bytes_is(name, "args") ? &line : NULL,
            .columns = columns.count && has_rows && value != siblings.headings ? &columns : NULL,
            .lists_names = bytes_is(name, "required") || bytes_is(name, "columns"),
        };

        finder->in_key = true;
        search_string(finder, key, (struct setting){0}, depth);
        finder->in_key = false;

        line.next = (struct sense){0};
        search_value(finder, value, setting, depth);
    }
}

static void search_number(struct finder *finder, struct bytes number, struct sense sense)
{
    bool is_named = sense.suspicion >= SUSPECT_UNLESS_COUNT || sense.suspicion == SUSPECT_IF_CODE;
    struct secret *known = finder->tasks & FIND_KNOWN && number.size >= SEARCHER_DISTINCT
                               ? secrets_find(finder->marks.secrets, number)
                               : NULL;
    struct mark *mark = NULL;

    if (known)
        mark = marks_add(&finder->marks, number, number, known);
    else if (is_named && looks_numeric(number))
        mark = suspects_mark(&finder->marks, number, number, sense);

    if (mark)
        mark->quoting = 1;
}

static void search_value(struct finder *finder, const struct wire *value, struct setting setting,
                         unsigned depth)
{
    if (value->type == WIRE_STRING)
        search_string(finder, value, setting, depth);
    else if (value->type == WIRE_ARRAY)
        search_array(finder, value, setting, depth);
    else if (value->type == WIRE_OBJECT)
        search_object(finder, value, setting.sense, depth);
    else if (value->type == WIRE_NUMBER)
        search_number(finder, wire_source(value), setting.sense);
}

/* The tasks that could find something, judged from the JSON as it is written. */
static unsigned worthwhile_tasks(const struct finder *finder, struct bytes json, unsigned tasks)
{
    struct searcher *searcher = &finder->marks.secrets->searcher;

    if (tasks & FIND_NEW && !finder->marks.settings->patterns.count &&
        !cues_find(&finder->cues, json, NULL, NULL))
        tasks &= ~(unsigned)FIND_NEW;

    if (tasks != FIND_KNOWN || homes_are_named_in(&finder->homes, json))
        return tasks;

    bool may_hide = !searcher_is_empty(searcher) &&
                    (memchr(json.data, '\\', json.size) || memchr(json.data, '%', json.size) ||
                     memchr(json.data, '&', json.size) || prose_next_cut(json));

    return may_hide || searcher_find(searcher, json, NULL, NULL) ? tasks : 0;
}

void finder_search(struct finder *finder, struct bytes json, unsigned tasks)
{
    finder->marks.count = 0;
    finder->tasks = worthwhile_tasks(finder, json, tasks);

    /* Every run lists the same tools, and what is new depends on nothing but the text. */
    bool may_recur = finder->tasks == FIND_NEW;
    uint64_t hash = may_recur ? table_hash(json) : 0;

    if (!finder->tasks || (may_recur && novelty_has(&finder->harmless, hash)))
        return;

    const struct wire *value = wire_parse(&finder->layers[0].scanner, json);

    if (value)
        search_value(finder, value, (struct setting){.lists_names = true}, 1);
    if (may_recur && !finder->marks.count)
        novelty_add(&finder->harmless, hash);
}
