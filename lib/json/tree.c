#include "json/tree.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "json/canonical.h"
#include "json/number.h"

/* `text` if it is valid UTF-8, or else a mended copy in `room`. */
static struct bytes valid_text(struct bytes text, struct buffer *room)
{
    struct bytes rest = bytes_from(text, escape_json_plain_prefix(text));
    const char *kept = text.data;

    while (rest.size) {
        const char *start = rest.data;

        if (utf8_take(&rest) != UTF8_INVALID)
            continue;

        buffer_add(room, bytes_between(kept, start));
        utf8_add(room, UTF8_REPLACEMENT);
        kept = rest.data;
    }
    if (!room->size)
        return text;

    buffer_add(room, bytes_between(kept, rest.data));
    return buffer_bytes(room);
}

json_t *tree_string(struct bytes text)
{
    if (!text.data)
        return NULL;

    struct buffer room = {0};
    struct bytes valid = valid_text(text, &room);
    json_t *string = json_stringn_nocheck(valid.data, valid.size);

    buffer_free(&room);
    return string;
}

json_t *tree_adopt(struct buffer *text)
{
    json_t *string = tree_string(buffer_bytes(text));

    buffer_free(text);
    return string;
}

/* A number as it was written is kept as a string behind these bytes, which no valid text holds. */
#define LITERAL_MARK "\xff\xc0#"

struct building {
    struct arena arena;
    bool keeps_literals;
};

static json_t *build_number(const struct wire *value)
{
    int64_t integer;
    double real;

    if (wire_integer(value, &integer))
        return json_integer(integer);
    return wire_real(value, &real) ? json_real(real) : tree_string(wire_source(value));
}

/* NaN and the infinities are not JSON, so they are never written back as they came. */
static json_t *build_literal(const struct wire *value, struct arena *arena)
{
    struct bytes source = wire_source(value);
    int64_t integer;

    if (!isdigit((unsigned char)source.data[source.size - 1]) ||
        (wire_integer(value, &integer) && !bytes_is(source, "-0")))
        return build_number(value);

    struct bytes marked = arena_printf(arena, LITERAL_MARK "%.*s", BYTES_PRINTF(source));

    return json_stringn_nocheck(marked.data, marked.size);
}

static json_t *build(const struct wire *value, struct building *building);

static json_t *build_array(const struct wire *value, struct building *building)
{
    json_t *array = json_array();

    WIRE_EACH_ELEMENT (element, value)
        json_array_append_new(array, build(element, building));
    return array;
}

static json_t *build_object(const struct wire *value, struct building *building)
{
    json_t *object = json_object();

    WIRE_EACH_MEMBER (key, value) {
        struct buffer room = {0};
        struct bytes name = valid_text(wire_text(key, &building->arena), &room);

        json_object_setn_new_nocheck(object, name.data, name.size, build(key + 1, building));
        buffer_free(&room);
    }
    return object;
}

static json_t *build(const struct wire *value, struct building *building)
{
    switch (wire_type_of(value)) {
    case WIRE_NULL:
        return json_null();
    case WIRE_FALSE:
        return json_false();
    case WIRE_TRUE:
        return json_true();
    case WIRE_NUMBER:
        return building->keeps_literals ? build_literal(value, &building->arena)
                                        : build_number(value);
    case WIRE_STRING:
        return tree_string(wire_text(value, &building->arena));
    case WIRE_ARRAY:
        return build_array(value, building);
    case WIRE_OBJECT:
        return build_object(value, building);
    default:
        return NULL;
    }
}

static json_t *build_root(const struct wire *value, bool keeps_literals)
{
    struct building building = {.keeps_literals = keeps_literals};
    json_t *tree = build(value, &building);

    arena_free(&building.arena);
    return tree;
}

json_t *tree_from_wire(const struct wire *value)
{
    return build_root(value, false);
}

json_t *tree_from_wire_literally(const struct wire *value)
{
    return build_root(value, true);
}

static json_t *parse(struct bytes text, bool keeps_literals)
{
    struct wire_scanner scanner = {0};
    json_t *tree = build_root(wire_parse(&scanner, text), keeps_literals);

    wire_scanner_free(&scanner);
    return tree;
}

json_t *tree_parse(struct bytes text)
{
    return parse(text, false);
}

json_t *tree_parse_literally(struct bytes text)
{
    return parse(text, true);
}

struct bytes tree_literal(const json_t *number)
{
    struct bytes text = {json_string_value(number), json_string_length(number)};

    return bytes_skip(&text, LITERAL_MARK) ? text : BYTES_ABSENT;
}

struct bytes tree_text(const json_t *string)
{
    struct bytes text = {json_string_value(string), json_string_length(string)};

    return bytes_starts(text, LITERAL_MARK) ? BYTES_ABSENT : text;
}

struct bytes tree_get_text(const json_t *object, const char *key)
{
    return tree_text(json_object_get(object, key));
}

bool tree_has_element(const json_t *array, const json_t *wanted)
{
    TREE_EACH (element, array) {
        if (json_equal(element, wanted))
            return true;
    }
    return false;
}

void tree_set_text(json_t *object, const char *key, struct bytes text)
{
    if (text.data)
        json_object_set_new(object, key, tree_string(text));
}

static void write_value(struct buffer *out, const json_t *value, unsigned indent, unsigned depth);

static void start_line(struct buffer *out, unsigned indent, unsigned depth)
{
    if (indent)
        buffer_printf(out, "\n%*s", (int)(indent * depth), "");
}

static void write_array(struct buffer *out, const json_t *array, unsigned indent, unsigned depth)
{
    size_t size = json_array_size(array);

    buffer_add_byte(out, '[');
    for (size_t index = 0; index < size; index++) {
        if (index)
            buffer_add_byte(out, ',');
        start_line(out, indent, depth + 1);
        write_value(out, json_array_get(array, index), indent, depth + 1);
    }
    if (size)
        start_line(out, indent, depth);
    buffer_add_byte(out, ']');
}

static void write_object(struct buffer *out, const json_t *object, unsigned indent, unsigned depth)
{
    const char *key;
    size_t key_size;
    json_t *member;
    size_t count = 0;

    buffer_add_byte(out, '{');
    json_object_keylen_foreach ((json_t *)object, key, key_size, member) {
        if (count++)
            buffer_add_byte(out, ',');
        start_line(out, indent, depth + 1);
        escape_json(out, (struct bytes){key, key_size});
        buffer_add_string(out, indent ? ": " : ":");
        write_value(out, member, indent, depth + 1);
    }
    if (count)
        start_line(out, indent, depth);
    buffer_add_byte(out, '}');
}

static void write_value(struct buffer *out, const json_t *value, unsigned indent, unsigned depth)
{
    struct number_text room;

    if (json_is_object(value))
        write_object(out, value, indent, depth);
    else if (json_is_array(value))
        write_array(out, value, indent, depth);
    else if (tree_literal(value).data)
        buffer_add(out, tree_literal(value));
    else if (json_is_string(value))
        escape_json(out, tree_text(value));
    else if (json_is_integer(value))
        buffer_add_integer(out, json_integer_value(value));
    else if (json_is_real(value))
        buffer_add(out, number_spell(json_real_value(value), &room));
    else if (json_is_boolean(value))
        buffer_add_string(out, json_is_true(value) ? "true" : "false");
    else
        buffer_add_string(out, "null");
}

void tree_write(struct buffer *out, const json_t *value, unsigned indent)
{
    write_value(out, value, indent, 0);
}

struct digest tree_digest(const json_t *value)
{
    struct wire_scanner scanner = {0};
    struct buffer text = {0};

    tree_write(&text, value, 0);

    /* A tree too deep to scan again still must not share its digest with another. */
    const struct wire *scanned = wire_parse(&scanner, buffer_bytes(&text));
    struct digest digest = scanned ? canonical_digest(scanned) : digest_of(buffer_bytes(&text));

    wire_scanner_free(&scanner);
    buffer_free(&text);
    return digest;
}
