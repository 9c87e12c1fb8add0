#include "redact/looks.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    INDENT_LIMIT = 64,
};

static const char object_start[] = "apiVersion:";

struct yaml_block {
    struct secrecy secrecy;
    bool is_text;    /* it began with | or > */
    bool is_uniform; /* a member's name says nothing about its value */
};

static size_t indent_of(struct bytes text)
{
    size_t indent = 0;

    while (indent < text.size && text.data[indent] == ' ')
        indent++;

    return indent;
}

static void mark_line(struct marks *marks, struct bytes text, struct bytes line,
                      struct yaml_block block)
{
    if (block.is_text) {
        if (!looks_like_prose(line))
            suspects_mark_guess(marks, text, line, block.secrecy);
        return;
    }

    bool is_item = bytes_skip(&line, "- ");
    struct bytes name = looks_take_word(line, "_-.");
    struct bytes after = bytes_from(line, name.size);
    struct secrecy secrecy = block.secrecy;

    /* A bare line may be Python after `if password:`, and a list of secrets often names them. */
    if (bytes_skip(&after, ": ")) {
        line = bytes_trim(after);
        secrecy = block.is_uniform ? secrecy : names_inherit(secrecy, name);
    } else if (!secrecy_is(secrecy, "password")) {
        secrecy = secrecy_at_most(secrecy, SUSPECT_IF_RANDOM_TEXT);
    } else {
        secrecy = secrecy_at_most(secrecy, is_item ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM);
    }

    bool is_quoted = values_is_quoted(line);
    struct bytes value = values_take(&line);

    if (line.size == 0 && (is_quoted || !bytes_has_any(value, "(:[<|")))
        suspects_mark_guess(marks, text, value, secrecy);
}

/* It stops at a line of another depth, so that nested blocks are not read over and over. */
static void mark_lines(struct marks *marks, struct bytes text, struct bytes rest, size_t outer,
                       struct yaml_block block)
{
    size_t indent = indent_of(rest);

    if (indent < outer || (indent == outer && !bytes_starts(bytes_from(rest, indent), "- ")))
        return;

    while (rest.size && indent_of(rest) == indent) {
        struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));

        if (indent == outer && !bytes_starts(line, "- "))
            return;

        mark_line(marks, text, line, block);
    }
}

bool yaml_mark_block(struct marks *marks, struct bytes text, struct bytes before, struct bytes rest,
                     struct secrecy secrecy)
{
    struct yaml_block block = {.secrecy = secrecy, .is_text = looks_skip_any(&rest, "|>")};

    looks_skip_any(&rest, "+-\r");
    if (!bytes_skip(&rest, "\n"))
        return false;

    /* The dash of a list counts as indentation for the name after it. */
    size_t outer = indent_of(before);

    if (bytes_starts(bytes_from(before, outer), "- "))
        outer += 2;

    mark_lines(marks, text, rest, outer, block);
    return true;
}

static void mark_data(struct marks *marks, struct bytes text, struct bytes object, const char *key)
{
    const struct yaml_block block = {{SUSPECT_ALWAYS, "secret"}, .is_uniform = true};
    size_t size = strlen(key);

    for (const char *place; (place = bytes_find(object, bytes_of(key)));) {
        struct bytes before = looks_line_before(text, place, INDENT_LIMIT);

        object = bytes_between(place + size, bytes_end(object));
        bytes_skip(&object, "\r");
        if (bytes_has_only(before, " ") && bytes_skip(&object, "\n"))
            mark_lines(marks, text, object, before.size, block);
    }
}

void yaml_mark_cluster_secret(struct marks *marks, struct bytes text, const char *place)
{
    struct bytes object = bytes_between(place + strlen(object_start), bytes_end(text));
    const char *next = bytes_find(object, bytes_of(object_start));

    if (next)
        object = bytes_between(object.data, next);

    if (!bytes_contains(object, "kind: Secret"))
        return;

    mark_data(marks, text, object, "data:");
    mark_data(marks, text, object, "stringData:");
}
