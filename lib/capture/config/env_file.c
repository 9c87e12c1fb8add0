#include "capture/config/env_file.h"

#include "base/ascii.h"
#include "base/file.h"

#define QUOTES "\"'`"

enum {
    ENV_FILE_SIZE_LIMIT = 1 << 20,
};

/* The front of `rest`, up to the first of `stops` that is not in quotes. `rest` moves past it. */
static struct bytes cut_outside_quotes(struct bytes *rest, const char *stops)
{
    char quote = '\0';
    size_t size = 0;

    for (; size < rest->size && (quote || !is_one_of(rest->data[size], stops)); size++) {
        char byte = rest->data[size];

        if (!quote && is_one_of(byte, QUOTES))
            quote = byte;
        else if (quote && byte == quote && rest->data[size - 1] != '\\')
            quote = '\0';
    }

    struct bytes front = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size + 1);
    return front;
}

/* Only double quotes have escapes, and only for the ends of lines. */
static json_t *unquote(struct bytes value)
{
    bool is_quoted = value.size >= 2 && is_one_of(*value.data, QUOTES) &&
                     *value.data == value.data[value.size - 1];
    bool has_escapes = is_quoted && *value.data == '"';
    struct bytes rest = is_quoted ? (struct bytes){value.data + 1, value.size - 2} : value;
    struct buffer text = {0};

    while (rest.size) {
        if (has_escapes && bytes_skip(&rest, "\\n")) {
            buffer_add_byte(&text, '\n');
        } else if (has_escapes && bytes_skip(&rest, "\\r")) {
            buffer_add_byte(&text, '\r');
        } else {
            buffer_add_byte(&text, *rest.data);
            rest = bytes_from(rest, 1);
        }
    }

    json_t *string = tree_string(bytes_of(buffer_string(&text)));

    buffer_free(&text);
    return string;
}

static void take_line(json_t *variables, struct bytes line)
{
    bytes_skip(&line, "export ");

    struct bytes rest = line;
    struct bytes written = cut_outside_quotes(&rest, "=:");
    struct bytes name = bytes_trim(written);

    if (name.size && written.size < line.size && *name.data != '#')
        json_object_setn_new(variables, name.data, name.size,
                             unquote(bytes_trim(cut_outside_quotes(&rest, "#"))));
}

json_t *env_file_read(const char *path, struct error *error)
{
    struct buffer text = {0};
    json_t *variables = file_read(path, ENV_FILE_SIZE_LIMIT, &text, error) ? json_object() : NULL;
    struct bytes rest = buffer_bytes(&text);

    bytes_skip(&rest, "\xEF\xBB\xBF");
    while (variables && rest.size)
        take_line(variables, bytes_trim(bytes_cut(&rest, '\n')));

    buffer_free(&text);
    return variables;
}
