#include "input/python/repr.h"

#include "base/ascii.h"
#include "base/encoding.h"
#include "base/escape.h"
#include "input/literal.h"

static const struct {
    const char *python;
    const char *json;
} constants[] = {
    {"None", "null"}, {"True", "true"},    {"False", "false"},
    {"nan", "NaN"},   {"inf", "Infinity"}, {"-inf", "-Infinity"},
};

/* Takes a quoted literal, and gives what lies between its quotes. False if it is not closed. */
static bool take_quoted(struct bytes *rest, struct bytes *content)
{
    size_t end = 1;

    while (end < rest->size && rest->data[end] != rest->data[0])
        end += rest->data[end] == '\\' ? 2 : 1;

    bool is_closed = end < rest->size;

    *content = bytes_from(bytes_take(rest, end), 1);
    bytes_take(rest, 1);
    return is_closed;
}

/* Takes what follows a backslash. JSON spells \n, \r, \t, \\ and \uXXXX as Python does. */
static void add_escape(struct buffer *out, struct bytes *rest)
{
    struct bytes letter = bytes_take(rest, 1);
    size_t digits = bytes_is(letter, "x") ? 2 : 0;

    if (bytes_is(letter, "U") && bytes_skip(rest, "00"))
        digits = 6;

    int32_t code_point = digits ? hex_read(bytes_take(rest, digits), digits) : -1;

    if (code_point >= 0 && code_point <= 0x10FFFF)
        escape_json_code_point(out, code_point);
    else if (bytes_is(letter, "'"))
        buffer_add(out, letter);
    else if (letter.size)
        buffer_printf(out, "\\%c", letter.data[0]);
}

static bool add_string(struct buffer *out, struct bytes *rest)
{
    struct bytes content;
    bool is_closed = take_quoted(rest, &content);

    buffer_add_byte(out, '"');
    while (content.size) {
        if (bytes_skip(&content, "\\"))
            add_escape(out, &content);
        else if (bytes_skip(&content, "\""))
            buffer_add_string(out, "\\\"");
        else
            buffer_add(out, bytes_take(&content, 1));
    }

    if (is_closed)
        buffer_add_byte(out, '"');
    return is_closed;
}

static void add_separator(struct buffer *out)
{
    if (!is_one_of(out->data[out->size - 1], "{[:"))
        buffer_add_byte(out, ',');
}

static struct bytes take_word(struct bytes *rest)
{
    size_t size = 0;

    while (size < rest->size &&
           (is_alphanumeric(rest->data[size]) || is_one_of(rest->data[size], "_+-.")))
        size++;
    return bytes_take(rest, size);
}

/* A field's name, a model's name, a number or a constant. */
static bool add_word(struct buffer *out, struct bytes *rest)
{
    struct bytes word = take_word(rest);

    if (!word.size)
        return false;
    if (!bytes_is(word, "id") && bytes_skip(rest, "=None"))
        return true;

    add_separator(out);
    if (bytes_skip(rest, "=")) {
        escape_json(out, word);
        buffer_add_byte(out, ':');
        return true;
    }

    for (size_t index = 0; index < COUNT_OF(constants); index++) {
        if (bytes_is(word, constants[index].python))
            word = bytes_of(constants[index].json);
    }
    if (!bytes_starts(*rest, "("))
        buffer_add(out, word);
    return true;
}

static void add_bracket(struct buffer *out, char mark)
{
    /* The separator before a model came with its name. */
    if (mark == '{' || mark == '[')
        add_separator(out);
    buffer_add_byte(out, (char)(mark == '(' ? '{' : mark == ')' ? '}' : mark));
}

bool repr_model_to_json(struct buffer *out, struct bytes text)
{
    struct bytes fields = text;
    size_t depth = 1;

    take_word(&fields);

    bool is_bracketed = bytes_skip(&fields, "(");

    buffer_add_byte(out, '{');
    for (text = is_bracketed ? fields : text; text.size && depth;) {
        char mark = text.data[0];

        if (mark == '\'' || mark == '"') {
            add_separator(out);
            if (!add_string(out, &text))
                return false;
        } else if (is_one_of(mark, "{[()]}: ,")) {
            depth += is_one_of(mark, "{[(");
            depth -= is_one_of(mark, "}])");
            if (mark != ' ' && mark != ',')
                add_bracket(out, mark);
            bytes_take(&text, 1);
        } else if (!add_word(out, &text)) {
            return false;
        }
    }

    if (!is_bracketed && depth == 1)
        buffer_add_byte(out, '}');
    return depth == !is_bracketed;
}

void repr_decode_bytes(struct buffer *out, struct bytes text)
{
    struct bytes content;

    if (!text.size)
        return;

    take_quoted(&text, &content);

    char *room = buffer_reserve(out, content.size);

    out->size += literal_decode(content, room, content.size);
}
