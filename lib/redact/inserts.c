#include "redact/inserts.h"

#include "redact/columns.h"
#include "redact/looks.h"
#include "redact/suspects.h"

static const char blanks[] = " \t\r\n";

void inserts_add_cues(struct cues *cues)
{
    cues_add(cues, "VALUES", CUE_INSERT, 0);
    cues_add(cues, "values", CUE_INSERT, 0);
}

/* The names in the parentheses with which `before` ends. */
static void read_columns(struct bytes before, const struct words *user_keys,
                         struct columns *columns)
{
    while (before.size && is_blank(bytes_end(before)[-1]))
        before.size--;

    if (!bytes_ends(before, ")"))
        return;

    struct bytes names =
        looks_take_word_before(before.data, bytes_end(before) - 1, "_,\"`[]\\ \t\r\n");

    while (names.size) {
        struct bytes name = bytes_cut(&names, ',');

        looks_skip_any(&name, "\"`[\\ \t\r\n");
        columns_add(columns, names_sense(looks_take_word(name, "_"), user_keys));
    }
}

/* `rest` begins with the quote. Inside, that is doubled or follows a backslash. */
static struct bytes take_string(struct bytes *rest)
{
    char quote = rest->data[0];
    struct bytes inside = bytes_from(*rest, 1);
    size_t size = 0;

    for (; size < inside.size; size++) {
        bool is_doubled = size + 1 < inside.size && inside.data[size + 1] == quote;

        if (inside.data[size] == quote && !is_doubled)
            break;
        size += inside.data[size] == quote || inside.data[size] == '\\';
    }

    *rest = bytes_from(inside, size + 1);
    return bytes_head(inside, size);
}

/* Of an expression such as crypt('x', gen_salt('bf')), the first string is the value. */
static void mark_row(struct marks *marks, struct bytes text, struct bytes *rest,
                     const struct columns *columns)
{
    size_t place = 0;
    struct sense sense = columns_sense(columns, place);

    for (size_t depth = 1; depth && rest->size;) {
        char byte = rest->data[0];

        if (is_one_of(byte, "'\"")) {
            suspects_mark(marks, text, take_string(rest), sense);
            sense = (struct sense){0};
            continue;
        }

        if (byte == '(')
            depth++;
        else if (byte == ')')
            depth--;
        else if (byte == ',' && depth == 1)
            sense = columns_sense(columns, ++place);
        *rest = bytes_from(*rest, 1);
    }
}

const char *inserts_mark(struct marks *marks, struct bytes text, struct bytes keyword)
{
    struct bytes rest = bytes_between(bytes_end(keyword), bytes_end(text));
    struct columns columns = {0};

    read_columns(bytes_between(text.data, keyword.data), &marks->settings->keys, &columns);
    looks_skip_any(&rest, blanks);

    while (columns.count && bytes_skip(&rest, "(")) {
        mark_row(marks, text, &rest, &columns);
        looks_skip_any(&rest, ", \t\r\n");
    }

    return rest.data;
}
