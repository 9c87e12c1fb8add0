#include "json/document.h"

#include <stdarg.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "base/table.h"
#include "json/canonical.h"

enum {
    DOCUMENT_SIZE_LIMIT = 16 << 20,
};

struct document {
    struct arena arena;
    const char *name;
    struct bytes text;
    struct wire_scanner scanner;
    json_t *root;

    struct value_lines *places;
};

/* Filled in when a line is first asked for, which for most documents is never. */
struct value_lines {
    struct table origins; /* from each json_t to the scanned value that it was made of */
    struct arena arena;
    size_t *lines; /* of each scanned value */
};

static const char *const type_names[] = {
    "an object", "an array", "a string", "an array of strings", "a number", "true or false", "null",
};

static size_t count_newlines(const char *start, const char *end)
{
    size_t count = 0;

    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

static size_t line_at(const struct document *document, const char *place)
{
    return 1 + count_newlines(document->text.data, place);
}

static void note_origins(struct value_lines *places, const json_t *tree, const struct wire *value)
{
    size_t index = 0;

    table_put(&places->origins, TABLE_KEY(tree))->value = (void *)value;

    WIRE_EACH_ELEMENT (element, value)
        note_origins(places, json_array_get(tree, index++), element);

    WIRE_EACH_MEMBER (key, value) {
        struct bytes name = wire_text(key, &places->arena);

        note_origins(places, json_object_getn(tree, name.data, name.size), key + 1);
    }
}

/* Returns the line of each scanned value. */
static const size_t *find_places(const struct document *document)
{
    const struct wire *values = document->scanner.values;
    struct value_lines *places = document->places;

    if (places->lines)
        return places->lines;

    size_t *lines = arena_take(&places->arena, values->extent * sizeof *lines);

    lines[0] = line_at(document, values->data);
    for (size_t index = 1; index < values->extent; index++)
        lines[index] =
            lines[index - 1] + count_newlines(values[index - 1].data, values[index].data);

    note_origins(places, document->root, values);
    places->lines = lines;
    return lines;
}

static const char *describe_fault(enum wire_status status, struct bytes rest)
{
    if (status == WIRE_OK)
        return "text follows the JSON value";
    if (status == WIRE_CUT)
        return "the file ends before the JSON is complete";
    if (status == WIRE_PAST_LIMIT)
        return "nested too deeply";
    if (bytes_starts(rest, "\xff\xfe") || bytes_starts(rest, "\xfe\xff"))
        return "this is UTF-16; save it as UTF-8";
    if (bytes_starts(rest, "/") || bytes_starts(rest, "#"))
        return "JSON has no comments";
    if (bytes_starts(rest, "}") || bytes_starts(rest, "]"))
        return "not valid JSON; is there a comma before the closing bracket?";
    return "not valid JSON";
}

static bool scan_text(struct document *document, struct error *error)
{
    size_t stop;
    enum wire_status status = wire_scan(&document->scanner, document->text, &stop);
    struct bytes rest = bytes_from(document->text, stop);

    if (status == WIRE_OK)
        rest = bytes_trim(rest);
    if (status != WIRE_OK || rest.size)
        return error_set(error, "%s:%zu: %s", document->name, line_at(document, rest.data),
                         describe_fault(status, rest));

    const struct wire *values = document->scanner.values;
    const struct wire *repeated = canonical_find_duplicate(values);

    if (repeated)
        return error_set(error, "%s:%zu: the key %.*s appears twice", document->name,
                         line_at(document, repeated->data), BYTES_PRINTF(wire_source(repeated)));

    for (size_t index = 0; index < values->extent; index++) {
        if (values[index].extent == 1 && values[index].traits & WIRE_INVALID_TEXT)
            return error_set(error, "%s:%zu: this text is not UTF-8, or has a control character",
                             document->name, line_at(document, values[index].data));
    }
    return true;
}

struct document *document_parse(const char *name, struct bytes text, struct error *error)
{
    struct document *document = memory_new(sizeof *document);

    bytes_skip(&text, "\xef\xbb\xbf");
    document->places = arena_new(&document->arena, sizeof *document->places);
    document->name = arena_copy(&document->arena, bytes_of(name)).data;
    document->text = arena_copy(&document->arena, text.data ? text : BYTES(""));

    if (!scan_text(document, error)) {
        document_free(document);
        return NULL;
    }

    document->root = tree_from_wire(document->scanner.values);
    return document;
}

struct document *document_load(const char *path, struct error *error)
{
    struct buffer text = {0};
    struct document *document = NULL;

    if (file_read(path, DOCUMENT_SIZE_LIMIT, &text, error))
        document = document_parse(path, buffer_bytes(&text), error);

    buffer_free(&text);
    return document;
}

void document_free(struct document *document)
{
    if (!document)
        return;

    json_decref(document->root);
    table_free(&document->places->origins, NULL);
    arena_free(&document->places->arena);
    wire_scanner_free(&document->scanner);
    arena_free(&document->arena);
    free(document);
}

json_t *document_root(const struct document *document)
{
    return document->root;
}

json_t *document_literally(const struct document *document)
{
    return tree_from_wire_literally(document->scanner.values);
}

const char *document_name(const struct document *document)
{
    return document->name;
}

size_t document_line(const struct document *document, const json_t *value, const char *key)
{
    const size_t *lines = find_places(document);
    const struct wire *origin = table_get(&document->places->origins, TABLE_KEY(value));
    const struct wire *member = key ? wire_get(origin, key) : NULL;
    const struct wire *found = member ? member - 1 : origin;

    return found ? lines[found - document->scanner.values] : 1;
}

bool document_fail(const struct document *document, const json_t *value, const char *key,
                   struct error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    return error_set(error, "%s:%zu: %s", document->name, document_line(document, value, key),
                     cause);
}

/* Every `enum document_type` that the value is. */
static unsigned types_of(const json_t *value)
{
    static const unsigned types[] = {
        [JSON_OBJECT] = DOCUMENT_OBJECT, [JSON_ARRAY] = DOCUMENT_ARRAY | DOCUMENT_STRINGS,
        [JSON_STRING] = DOCUMENT_STRING, [JSON_INTEGER] = DOCUMENT_NUMBER,
        [JSON_REAL] = DOCUMENT_NUMBER,   [JSON_TRUE] = DOCUMENT_BOOLEAN,
        [JSON_FALSE] = DOCUMENT_BOOLEAN, [JSON_NULL] = DOCUMENT_NULL,
    };

    for (size_t index = 0; index < json_array_size(value); index++) {
        if (!json_is_string(json_array_get(value, index)))
            return DOCUMENT_ARRAY;
    }
    return types[json_typeof(value)];
}

static bool check_type(const struct document *document, const json_t *object,
                       const struct document_key *key, struct error *error)
{
    const json_t *value = json_object_get(object, key->name);
    struct buffer wanted = {0};

    if (!value && key->types & DOCUMENT_REQUIRED)
        return document_fail(document, object, NULL, error, "\"%s\" is missing", key->name);
    if (!value || types_of(value) & key->types)
        return true;

    for (unsigned bit = 0; bit < COUNT_OF(type_names); bit++) {
        if (key->types & 1U << bit)
            buffer_printf(&wanted, "%s%s", wanted.size ? " or " : "", type_names[bit]);
    }
    document_fail(document, object, key->name, error, "\"%s\" must be %s", key->name,
                  buffer_string(&wanted));
    buffer_free(&wanted);
    return false;
}

static bool check_names(const struct document *document, const json_t *object,
                        const char *const *names, struct error *error)
{
    const char *name;
    json_t *member;

    json_object_foreach ((json_t *)object, name, member) {
        if (bytes_among(bytes_of(name), names))
            continue;

        const char *nearest = spelling_nearest(bytes_of(name), names);

        return document_fail(document, object, name, error,
                             "unknown key \"%s\"; the nearest valid key is \"%s\"", name,
                             nearest ? nearest : "");
    }
    return true;
}

bool document_check(const struct document *document, const json_t *object,
                    const struct document_key *keys, struct error *error)
{
    struct words names = {0};

    if (!json_is_object(object))
        return document_fail(document, object, NULL, error, "an object is expected here");

    for (const struct document_key *key = keys; key->name; key++)
        words_add(&names, key->name);
    words_add(&names, NULL);

    bool valid = check_names(document, object, names.items, error);

    for (const struct document_key *key = keys; key->name && valid; key++)
        valid = check_type(document, object, key, error);

    free(names.items);
    return valid;
}

bool document_check_choice(const struct document *document, const json_t *object, const char *key,
                           const char *const *choices, struct error *error)
{
    struct bytes choice = tree_get_text(object, key);

    if (!choice.data || bytes_among(choice, choices))
        return true;

    return document_fail(document, object, key, error,
                         "\"%s\" cannot be \"%s\"; the nearest valid value is \"%s\"", key,
                         choice.data, spelling_nearest(choice, choices));
}
