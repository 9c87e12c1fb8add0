#include "redact/rows.h"

#include "redact/looks.h"

/* The first of these that a line has divides it. */
static const struct separator separators[] = {
    {"|", SEPARATION_BAR},      {"│", SEPARATION_BAR},  {"┃", SEPARATION_BAR},
    {"\t", SEPARATION_MARK},    {",", SEPARATION_MARK}, {";", SEPARATION_MARK},
    {"  ", SEPARATION_ALIGNED},
};

static const struct separator no_separator = {"\n", SEPARATION_NONE};

const struct separator *row_separator_of(struct bytes line)
{
    for (size_t row = 0; row < COUNT_OF(separators); row++) {
        if (bytes_contains(bytes_trim(line), separators[row].text))
            return &separators[row];
    }

    return &no_separator;
}

bool row_is_rule(struct bytes text)
{
    struct bytes line = bytes_cut(&text, '\n');

    for (size_t index = 0; index < line.size; index++) {
        if (is_alphanumeric(line.data[index]))
            return false;
    }

    return bytes_contains(line, "--") || bytes_contains(line, "==") || bytes_contains(line, "─") ||
           bytes_contains(line, "━") || bytes_contains(line, "-|");
}

struct bytes row_without_number(struct bytes text)
{
    struct bytes rest = text;

    looks_skip_any(&rest, " ");
    return looks_skip_any(&rest, DIGITS) && (bytes_skip(&rest, "\t") || bytes_skip(&rest, "→"))
               ? rest
               : text;
}

struct row row_at(struct bytes text, const struct separator *separator)
{
    struct bytes line = bytes_cut(&text, '\n');
    bool is_bar = separator->separation == SEPARATION_BAR;

    /* An empty first or last cell counts, but for the edges of a box. */
    if (is_bar || separator->separation == SEPARATION_ALIGNED)
        line = bytes_trim(line);

    /* A table that is printed with two sorts of bar has the heavy one in its heading. */
    if (is_bar && !bytes_contains(line, separator->text) && bytes_contains(line, "│"))
        separator = row_separator_of(line);

    if (is_bar && bytes_ends(line, separator->text) && bytes_skip(&line, separator->text))
        line = bytes_head(line, line.size ? line.size - strlen(separator->text) : 0);

    return (struct row){separator, line, text, false};
}

/* Two quotes stand for one. The cell may run on into later lines. */
static struct bytes take_quoted_cell(struct row *row)
{
    struct bytes inside = bytes_between(row->line.data + 1, bytes_end(row->after));
    struct bytes rest = inside;

    do
        bytes_cut(&rest, '"');
    while (bytes_skip(&rest, "\""));

    if (rest.data > bytes_end(row->line)) {
        row->after = rest;
        row->line = bytes_cut(&row->after, '\n');
    } else {
        row->line = bytes_between(rest.data, bytes_end(row->line));
    }

    inside = bytes_between(inside.data, rest.data);
    return bytes_head(inside, inside.size - bytes_ends(inside, "\""));
}

static struct bytes without_markup(struct bytes cell)
{
    static const char *const wrappers[] = {"**", "`", "'", "\""};

    for (size_t row = 0; row < COUNT_OF(wrappers); row++) {
        size_t size = strlen(wrappers[row]);

        if (cell.size >= 2 * size && bytes_ends(cell, wrappers[row]) &&
            bytes_skip(&cell, wrappers[row]))
            cell.size -= size;
    }

    return cell;
}

bool row_take_cell(struct row *row, struct bytes *cell)
{
    if (row->is_done)
        return false;

    struct bytes separator = bytes_of(row->separator->text);
    struct bytes quoted =
        row->separator->separation == SEPARATION_MARK && bytes_starts(row->line, "\"")
            ? take_quoted_cell(row)
            : BYTES_ABSENT;
    const char *end = bytes_find(row->line, separator);

    row->is_done = !end;
    *cell = end ? bytes_between(row->line.data, end) : row->line;
    row->line = bytes_from(row->line, cell->size + separator.size);
    if (row->separator->separation == SEPARATION_ALIGNED)
        row->line = bytes_trim(row->line);

    *cell = quoted.data ? quoted : without_markup(bytes_trim(*cell));
    return true;
}

size_t row_count_cells(struct row *row)
{
    size_t count = 0;

    for (struct bytes cell; row_take_cell(row, &cell);)
        count++;

    return count;
}
