#include "redact/finder.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "base/unescape.h"
#include "redact/looks.h"
#include "redact/shapes.h"
#include "redact/suspects.h"
#include "redact/syntax.h"
#include "json/wire.h"

enum {
    /* An object of such a size, as a tool in a list is, is remembered if it is harmless. */
    RECURRING_MINIMUM = 256,
    RECURRING_LIMIT = 16 << 10,
};

/* What a JSON value's name, and the members and elements beside it, say about it */

/* What some members of an object say about the others. */
struct siblings {
    struct secrecy outer;    /* the object's own name */
    struct secrecy labelled; /* a member names the `value` */
    struct secrecy typed;    /* a member names the control that gets the `text` */
    bool is_web_key;
    bool is_cluster_secret;
    const struct wire *headings; /* of rows in another member, or NULL */
};

/* Under one of these a sibling names the `value`, as in HAR headers and Kubernetes variables. */
static const char *const naming_keys[] = {"name",  "key",      "Name",    "Key",   "header",
                                          "field", "variable", "setting", "label", NULL};

/* Under one of these, a tool that drives a browser names the control that it types into. */
static const char *const control_keys[] = {"selector", "element", "locator", NULL};

/* Under one of these are the headings for a sibling's rows. */
static const char *const heading_keys[] = {"columns", "column_names", "columnNames", "cols",
                                           "fields",  "headers",      "header",      NULL};

/* The private parts of a JSON Web Key, from RFC 7518. */
static const char private_key_parts[] = " d p q dp dq qi k ";

static struct secrecy secrecy_of(const struct finder *finder, const struct wire *name)
{
    if (wire_type_of(name) != WIRE_STRING ||
        (!(name->traits & WIRE_ESCAPED) &&
         !cues_find(&finder->cues, wire_source(name), NULL, NULL)))
        return (struct secrecy){0};

    struct arena arena = {0};
    struct secrecy secrecy = names_secrecy(wire_text(name, &arena), &finder->marks.settings->keys);

    arena_free(&arena);
    return secrecy;
}

static struct secrecy secrecy_of_label(const struct finder *finder, const struct wire *object,
                                       const char *const *keys)
{
    const struct wire *label = wire_get_any(object, keys);

    return secrecy_stronger(secrecy_of(finder, label),
                            names_secrecy_of_control(inside_quotes(label)));
}

static struct siblings read_siblings(const struct finder *finder, const struct wire *object,
                                     struct secrecy outer)
{
    struct secrecy typed = secrecy_of_label(finder, object, control_keys);

    return (struct siblings){
        .outer = outer,
        .labelled = secrecy_stronger(typed, secrecy_of_label(finder, object, naming_keys)),
        .typed = typed,
        .is_web_key = wire_get(object, "kty") != NULL,
        .is_cluster_secret = wire_is(wire_get(object, "kind"), "Secret"),
        .headings = wire_get_any(object, heading_keys),
    };
}

static struct secrecy secrecy_of_member(const struct finder *finder,
                                        const struct siblings *siblings, const struct wire *key)
{
    struct bytes name = inside_quotes(key);
    struct secrecy secrecy =
        secrecy_stronger(secrecy_of(finder, key), names_inherit(siblings->outer, name));

    if (siblings->labelled.suspicion && looks_listed(name, " val value "))
        return secrecy_stronger(secrecy, siblings->labelled);

    if (bytes_is(name, "text"))
        return secrecy_stronger(secrecy, siblings->typed);

    if (siblings->is_web_key && looks_listed(name, private_key_parts))
        return (struct secrecy){SUSPECT_ALWAYS, "private-key"};

    if (siblings->is_cluster_secret && looks_listed(name, " data stringdata "))
        return (struct secrecy){SUSPECT_ALWAYS, "secret"};

    return secrecy;
}

/* What an element of a list says about the next, if it is a name. */
static struct secrecy secrecy_of_next(const struct finder *finder, const struct wire *element)
{
    struct secrecy secrecy = secrecy_of(finder, element);
    struct bytes name = inside_quotes(element);

    return secrecy.suspicion && (looks_plain(name) || bytes_is(name, "pw")) ? secrecy
                                                                            : (struct secrecy){0};
}

/* Fills `columns` from a list of names, or of objects that have one. */
static void read_headings(const struct finder *finder, const struct wire *headings,
                          struct secret_columns *columns)
{
    WIRE_EACH_ELEMENT (heading, headings) {
        const struct wire *name = wire_get(heading, "name");

        secret_columns_add(columns, secrecy_of_next(finder, name ? name : heading));
    }
}

/* Layers and JSON */

/* What the surroundings of a value say about it. */
struct around_value {
    struct secrecy secrecy;
    struct command_line *line; /* of which it is an argument, or the list of them */
    const struct secret_columns
        *columns;     /* of the table of which it is a row, or the list of rows */
    bool lists_names; /* so a list of two is not a name and its value */
};

static void search_value(struct finder *finder, const struct wire *value,
                         struct around_value around, unsigned depth);

void finder_search_layers(struct finder *finder, struct bytes text, unsigned depth)
{
    if (depth == FINDER_LAYER_LIMIT) {
        finder_search_text(finder, text, depth);
        return;
    }

    struct finder_layer *layer = &finder->layers[depth];
    struct bytes trimmed = bytes_trim(text);
    bool may_be_json = bytes_starts(trimmed, "{") || bytes_starts(trimmed, "[");
    const struct wire *json = may_be_json ? wire_parse(&layer->scanner, text) : NULL;

    if (json) {
        search_value(finder, json, (struct around_value){0}, depth + 1);
        return;
    }

    enum escaping escaping = unescape_outermost(&layer->text, text);

    /* Base64 is opened in the last layer only, or its own layers would multiply with these. */
    finder_search_text(finder, text, escaping ? FINDER_LAYER_LIMIT : depth);
    if (!escaping)
        return;

    size_t first = finder->marks.count;

    finder_search_layers(finder, buffer_bytes(&layer->text), depth + 1);
    marks_move_out(&finder->marks, first, buffer_bytes(&layer->text), text, escaping);
}

/* `depth` is at most the limit. At the limit a string is searched as it is written. */
static void search_string(struct finder *finder, const struct wire *string,
                          struct around_value around, unsigned depth)
{
    struct marks *marks = &finder->marks;
    struct bytes written = inside_quotes(string);
    struct bytes text = written;
    size_t first = marks->count;

    if (depth < FINDER_LAYER_LIMIT && string->traits & WIRE_ESCAPED &&
        unescape_layer(&finder->layers[depth].text, written, ESCAPING_BACKSLASH))
        text = buffer_bytes(&finder->layers[depth++].text);

    finder_search_layers(finder, text, depth);

    if (finder->tasks & FIND_NEW) {
        suspects_mark(marks, text, text, around.secrecy);
        if (around.line)
            commands_take_word(around.line, marks, text, text);
    }

    if (text.data != written.data)
        marks_move_out(marks, first, text, written, ESCAPING_BACKSLASH);

    for (size_t index = first; index < marks->count; index++)
        marks->items[index].quoting += marks->items[index].quoting > 0;
}

/* In a list of lists, the first may be headings. But in [["password", "x"]] it is a pair. */
static const struct secret_columns *read_first_row(struct finder *finder, const struct wire *array,
                                                   struct secret_columns *columns)
{
    if (array->count > 1)
        read_headings(finder, array + 1, columns);

    return columns->count && (columns->width != 2 || columns->secret[0].place > 0) ? columns : NULL;
}

static void search_array(struct finder *finder, const struct wire *array, struct around_value outer,
                         unsigned depth)
{
    /* ["Authorization", "Bearer x"] is a header, and ["password", "user"] a list of names. */
    enum suspicion most =
        array->count == 2 && !outer.lists_names ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM_TEXT;
    bool detects = finder->tasks & FIND_NEW;
    bool is_row = outer.columns && array->count == outer.columns->width;
    struct command_line line = {0};
    struct secret_columns own = {0};
    const struct secret_columns *columns = outer.columns;
    struct secrecy named = {0};
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, array) {
        struct around_value around = {.secrecy = secrecy_stronger(outer.secrecy, named)};

        if (element->type == WIRE_ARRAY)
            around.columns = columns;
        else if (is_row)
            around.secrecy =
                secrecy_stronger(around.secrecy, secret_columns_get(outer.columns, place));

        if (element->type == WIRE_STRING)
            around.line = outer.line ? outer.line : &line;

        search_value(finder, element, around, depth);

        if (detects && !is_row)
            named = secrecy_at_most(secrecy_of_next(finder, element), most);
        if (place++ == 0 && detects && !columns)
            columns = read_first_row(finder, array, &own);
    }
}

static void search_object(struct finder *finder, const struct wire *object, struct secrecy outer,
                          unsigned depth)
{
    bool detects = finder->tasks & FIND_NEW;
    struct siblings siblings =
        detects ? read_siblings(finder, object, outer) : (struct siblings){0};
    struct secret_columns columns = {0};

    /* In {"command": "mysql", "args": [...]} the program and its options are siblings. */
    struct command_line line = {0};

    read_headings(finder, siblings.headings, &columns);

    WIRE_EACH_MEMBER (key, object) {
        struct bytes name = inside_quotes(key);
        const struct wire *value = key + 1;
        bool has_rows = wire_type_of(wire_first(value, WIRE_ARRAY)) == WIRE_ARRAY;
        struct around_value around = {
            .secrecy = detects ? secrecy_of_member(finder, &siblings, key) : outer,
            .line = bytes_is(name, "command") || bytes_is(name, "args") ? &line : NULL,
            .columns = columns.count && has_rows && value != siblings.headings ? &columns : NULL,
            .lists_names = bytes_is(name, "required") || bytes_is(name, "columns"),
        };

        finder->in_key = true;
        search_string(finder, key, (struct around_value){0}, depth);
        finder->in_key = false;

        line.next = (struct secrecy){0};
        search_value(finder, value, around, depth);
    }
}

static void search_number(struct finder *finder, struct bytes number, struct secrecy secrecy)
{
    bool is_named =
        secrecy.suspicion >= SUSPECT_UNLESS_COUNT || secrecy.suspicion == SUSPECT_IF_CODE;
    struct secret *known = finder->tasks & FIND_KNOWN && number.size >= SEARCHER_DISTINCT
                               ? secrets_find(finder->marks.secrets, number)
                               : NULL;
    struct mark *mark = NULL;

    if (known)
        mark = marks_add(&finder->marks, number, number, known);
    else if (is_named && looks_numeric(number))
        mark = suspects_mark(&finder->marks, number, number, secrecy);

    if (mark)
        mark->quoting = 1;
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
                     memchr(json.data, '&', json.size) || finder_next_cut(json));

    return may_hide || searcher_find(searcher, json, NULL, NULL) ? tasks : 0;
}

/* One address in a list of tools would otherwise have all of it searched twice in every run. */
static void search_recurring(struct finder *finder, const struct wire *object, unsigned depth)
{
    unsigned tasks = finder->tasks;
    uint64_t hash = table_hash(wire_source(object)) + depth;
    size_t events = finder->marks.count + finder->decodings;

    if (hash_map_has(&finder->harmless, hash))
        finder->tasks = worthwhile_tasks(finder, wire_source(object), tasks & FIND_KNOWN);

    finder->in_recurring = true;
    if (finder->tasks)
        search_object(finder, object, (struct secrecy){0}, depth);
    finder->in_recurring = false;
    finder->tasks = tasks;

    /* Only a search for what is new opens base64, in which a secret may become known later. */
    if (finder->marks.count + finder->decodings == events)
        hash_map_note(&finder->harmless, hash);
}

static void search_value(struct finder *finder, const struct wire *value,
                         struct around_value around, unsigned depth)
{
    if (value->type == WIRE_OBJECT && value->size >= RECURRING_MINIMUM &&
        value->size <= RECURRING_LIMIT && finder->tasks & FIND_NEW && !around.secrecy.suspicion &&
        !finder->in_recurring)
        search_recurring(finder, value, depth);
    else if (value->type == WIRE_STRING)
        search_string(finder, value, around, depth);
    else if (value->type == WIRE_ARRAY)
        search_array(finder, value, around, depth);
    else if (value->type == WIRE_OBJECT)
        search_object(finder, value, around.secrecy, depth);
    else if (value->type == WIRE_NUMBER)
        search_number(finder, wire_source(value), around.secrecy);
}

struct marks *finder_search(struct finder *finder, struct bytes json, unsigned tasks)
{
    finder->marks.count = 0;
    finder->tasks = worthwhile_tasks(finder, json, tasks);

    /* Every run lists the same tools, and what is new depends on nothing but the text. */
    bool may_recur = finder->tasks == FIND_NEW;
    uint64_t hash = may_recur ? table_hash(json) : 0;

    if (!finder->tasks || (may_recur && hash_map_has(&finder->harmless, hash)))
        return &finder->marks;

    const struct wire *value = wire_parse(&finder->layers[0].scanner, json);

    if (value)
        search_value(finder, value, (struct around_value){.lists_names = true}, 1);
    if (may_recur && !finder->marks.count)
        hash_map_note(&finder->harmless, hash);

    return &finder->marks;
}

struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings)
{
    struct finder *finder = memory_new(sizeof *finder);

    finder->marks = (struct marks){.secrets = secrets, .settings = settings};
    finder->shapes = shapes_new(&finder->cues);
    finder_add_cues(finder);

    return finder;
}

void finder_free(struct finder *finder)
{
    for (size_t depth = 0; depth < FINDER_LAYER_LIMIT; depth++) {
        buffer_free(&finder->layers[depth].text);
        wire_scanner_free(&finder->layers[depth].scanner);
    }

    shapes_free(finder->shapes);
    cues_free(&finder->cues);
    homes_free(&finder->homes);
    hash_map_free(&finder->harmless);
    free(finder->marks.items);
    buffer_free(&finder->project);
    free(finder);
}
