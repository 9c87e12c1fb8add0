#include "judge/compare/abridge.h"

#include "base/escape.h"
#include "base/utf8.h"

struct abridger {
    struct buffer *out;
    size_t string_limit;
    size_t end;
    struct arena arena;
    bool cut;
};

void abridge_line(struct buffer *out, struct bytes text, size_t limit)
{
    struct bytes rest = bytes_trim(text);
    struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));
    struct bytes head = utf8_head(line, limit);
    size_t words = head.size;

    while (words && head.data[words - 1] != ' ')
        words--;

    buffer_add(out, line.size > limit && words > limit / 2 ? bytes_head(head, words - 1) : head);
    if (line.size > limit || rest.size)
        buffer_add_string(out, " …");
}

static void write_string(struct abridger *abridger, const struct wire *value)
{
    struct bytes text = wire_text(value, &abridger->arena);

    escape_json(abridger->out, utf8_head(text, abridger->string_limit));
    if (text.size > abridger->string_limit) {
        abridger->out->size--;
        buffer_add_string(abridger->out, "…\"");
        abridger->cut = true;
    }
}

/* Writes the comma that is due. False if the rest of the container is left out. */
static bool begin_item(struct abridger *abridger, const struct wire *container,
                       const struct wire *item)
{
    if (item != container + 1)
        buffer_add_string(abridger->out, ", ");
    if (abridger->out->size < abridger->end)
        return true;

    buffer_add_string(abridger->out, container->type == WIRE_OBJECT ? "\"…\": \"…\"" : "\"…\"");
    abridger->cut = true;
    return false;
}

/* The scanner's limit on nesting bounds the recursion. */
static void write_value(struct abridger *abridger, const struct wire *value)
{
    enum wire_type type = wire_type_of(value);

    if (type == WIRE_STRING) {
        write_string(abridger, value);
        return;
    }
    if (type != WIRE_ARRAY && type != WIRE_OBJECT) {
        buffer_add(abridger->out, wire_source(value));
        return;
    }

    buffer_add_byte(abridger->out, type == WIRE_ARRAY ? '[' : '{');
    WIRE_EACH_ELEMENT (element, value) {
        if (!begin_item(abridger, value, element))
            break;
        write_value(abridger, element);
    }
    WIRE_EACH_MEMBER (key, value) {
        if (!begin_item(abridger, value, key))
            break;
        write_string(abridger, key);
        buffer_add_string(abridger->out, ": ");
        write_value(abridger, key + 1);
    }
    buffer_add_byte(abridger->out, type == WIRE_ARRAY ? ']' : '}');
}

bool abridge_json(struct buffer *out, const struct wire *value, size_t string_limit,
                  size_t size_limit)
{
    struct abridger abridger = {out, string_limit, out->size + size_limit, {0}, false};

    write_value(&abridger, value);
    arena_free(&abridger.arena);
    return abridger.cut;
}

void abridge_json_text(struct buffer *out, struct bytes json, size_t string_limit,
                       size_t size_limit)
{
    struct wire_scanner scanner = {0};

    if (json.size)
        abridge_json(out, wire_parse(&scanner, json), string_limit, size_limit);
    wire_scanner_free(&scanner);
}
