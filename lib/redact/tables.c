#include "redact/tables.h"

#include "redact/columns.h"
#include "redact/looks.h"
#include "redact/suspects.h"

enum {
    HEADING_LIMIT = 64,

    /* So many lines in a row that have another number of cells end a table. */
    STRAY_LIMIT = 3,
};

struct separator {
    const char *text;
    bool is_bar;     /* it may also begin and end the line */
    bool has_quotes; /* a quoted cell may hold separators and line ends */
};

/* The first of these that a line has divides it. */
static const struct separator separators[] = {
    {"|", .is_bar = true},      {"│", .is_bar = true},     {"┃", .is_bar = true},
    {"\t", .has_quotes = true}, {",", .has_quotes = true}, {";", .has_quotes = true},
    {"  ", .is_bar = false},
};

/* For a table of one column. */
static const struct separator no_separator = {"\n", .is_bar = false};

/* The cells of one line, as they are taken. */
struct row {
    const struct separator *separator;
    struct bytes line;
    struct bytes after; /* the lines that follow */
    bool is_done;
};

static bool is_aligned(const struct separator *separator)
{
    return separator->text[0] == ' ';
}

static const struct separator *separator_of(struct bytes line)
{
    for (size_t row = 0; row < COUNT_OF(separators); row++)
        if (bytes_contains(bytes_trim(line), separators[row].text))
            return &separators[row];

    return &no_separator;
}

/* Dashes, or the lines of a box, with no letter or digit. */
static bool is_rule(struct bytes text)
{
    struct bytes line = bytes_cut(&text, '\n');

    for (size_t index = 0; index < line.size; index++)
        if (is_alphanumeric(line.data[index]))
            return false;

    return bytes_contains(line, "--") || bytes_contains(line, "==") || bytes_contains(line, "─") ||
           bytes_contains(line, "━") || bytes_contains(line, "-|");
}

static struct row row_at(struct bytes text, const struct separator *separator)
{
    struct bytes line = bytes_cut(&text, '\n');

    /* An empty first or last cell counts, but for the edges of a box. */
    if (separator->is_bar || is_aligned(separator))
        line = bytes_trim(line);

    /* A table that is printed with two sorts of bar has the heavy one in its heading. */
    if (separator->is_bar && !bytes_contains(line, separator->text) && bytes_contains(line, "│"))
        separator = separator_of(line);

    if (separator->is_bar && bytes_ends(line, separator->text) &&
        bytes_skip(&line, separator->text))
        line = bytes_head(line, line.size ? line.size - strlen(separator->text) : 0);

    return (struct row){separator, line, text, false};
}

/* Two quotes stand for one. The cell may run on into later lines. */
static struct bytes take_quoted_cell(struct row *row)
{
    struct bytes inside = bytes_between(row->line.data + 1, end_of(row->after));
    struct bytes rest = inside;

    do
        bytes_cut(&rest, '"');
    while (bytes_skip(&rest, "\""));

    if (rest.data > end_of(row->line)) {
        row->after = rest;
        row->line = bytes_cut(&row->after, '\n');
    } else {
        row->line = bytes_between(rest.data, end_of(row->line));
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

static bool take_cell(struct row *row, struct bytes *cell)
{
    if (row->is_done)
        return false;

    struct bytes separator = bytes_of(row->separator->text);
    struct bytes quoted = row->separator->has_quotes && bytes_starts(row->line, "\"")
                              ? take_quoted_cell(row)
                              : BYTES_ABSENT;
    const char *end = bytes_find(row->line, separator);

    row->is_done = !end;
    *cell = end ? bytes_between(row->line.data, end) : row->line;
    row->line = bytes_from(row->line, cell->size + separator.size);
    if (is_aligned(row->separator))
        row->line = bytes_trim(row->line);

    *cell = quoted.data ? quoted : without_markup(bytes_trim(*cell));
    return true;
}

/* Leaves `row` at its end. */
static size_t count_cells(struct row *row)
{
    size_t count = 0;

    for (struct bytes cell; take_cell(row, &cell);)
        count++;

    return count;
}

/* Words, which may end with a remark in parentheses. */
static bool can_be_heading(struct bytes cell)
{
    if (bytes_ends(cell, ")") && bytes_contains(cell, " ("))
        cell = bytes_between(cell.data, bytes_find(cell, BYTES(" (")));

    return cell.size <= HEADING_LIMIT && !looks_has_any(cell, "$=:;()[]{}<>\"`\\") &&
           !looks_numeric(cell) && !looks_like_prose(cell);
}

/* False if the line is no heading, or if none of its cells names a secret. */
static bool read_headings(struct row row, const struct words *user_keys, struct columns *columns)
{
    for (struct bytes cell; take_cell(&row, &cell);) {
        if (!can_be_heading(cell))
            return false;

        columns_add(columns, names_sense(cell, user_keys));
    }

    return columns->count > 0;
}

static void mark_cell(struct marks *marks, struct bytes text, struct bytes cell, struct sense sense)
{
    /* A type, as in a table's description, or a link or call in a manual. */
    bool is_call = bytes_ends(cell, ")") && looks_has_any(cell, "(");

    if (!sense.suspicion || is_call || looks_like_prose(cell))
        return;

    if (sense_is(sense, "password"))
        suspects_mark(marks, text, cell, sense);
    else
        suspects_mark_guess(marks, text, cell, sense);
}

/* Returns where the table ends. */
static const char *mark_rows(struct marks *marks, struct bytes text, struct row heading,
                             const struct columns *columns, enum suspicion most)
{
    const char *end = heading.after.data;
    struct row counted = heading;

    for (size_t strays = 0; counted.after.size && strays < STRAY_LIMIT;) {
        struct bytes rest = counted.after;
        struct row row = counted = row_at(rest, heading.separator);
        size_t width = count_cells(&counted);

        if (bytes_trim(row.line).size == 0)
            break;
        if (is_rule(rest))
            continue;

        /* A data frame's index has no heading, and the last row may be cut. */
        bool has_index = is_aligned(row.separator) && width == columns->width + 1;
        bool is_cut = width < columns->width && width > 1 && !counted.after.size &&
                      !is_aligned(row.separator);
        struct bytes cell;

        strays = width == columns->width || has_index || is_cut ? 0 : strays + 1;
        if (strays)
            continue;

        if (has_index)
            take_cell(&row, &cell);
        for (size_t place = 0; take_cell(&row, &cell); place++)
            mark_cell(marks, text, cell, sense_at_most(columns_sense(columns, place), most));
        end = counted.after.data;
    }

    return end;
}

/* `password | x`, as a database client prints one record. Any other line needs more proof. */
static void mark_named_cells(struct marks *marks, struct bytes text, struct bytes line,
                             const struct separator *separator)
{
    struct row row = row_at(line, separator);
    struct row counted = row;
    bool is_pair = count_cells(&counted) == 2;
    bool is_boxed = separator->is_bar && bytes_starts(bytes_trim(line), separator->text);
    struct sense sense = {0};

    if (!is_boxed && (!is_pair || is_aligned(separator) || bytes_contains(line, ", ")))
        return;

    for (struct bytes cell; take_cell(&row, &cell);) {
        if (!looks_has_any(cell, " =<[(") || looks_random(cell))
            suspects_mark_guess(marks, text, cell, sense);

        /* Outside a box, two words before a bar are a command. */
        bool is_name = can_be_heading(cell) && (is_boxed || !bytes_contains(cell, " "));

        sense = is_name ? names_sense(cell, &marks->settings->keys) : (struct sense){0};
        if (!is_pair || !bytes_contains(line, " | ") || !sense_is(sense, "password"))
            sense = sense_at_most(sense, SUSPECT_UNLESS_PLAIN);
    }
}

static bool follows_row(struct bytes text, const char *start, const struct separator *separator,
                        size_t width)
{
    if (start == text.data || width == 1)
        return false;

    struct row row = row_at(looks_line_before(text, start - 1, SIZE_MAX), separator);

    return count_cells(&row) == width;
}

/* How far the line is trusted as a heading. Without a rule under it, it may as well be code. */
static enum suspicion trust_in_heading(struct bytes line, struct bytes after,
                                       const struct separator *separator)
{
    /* DuckDB puts the types between the headings and the rule. */
    if (bytes_starts(line, "│") && !is_rule(after))
        bytes_cut(&after, '\n');

    if (is_rule(after))
        return separator == &no_separator ? SUSPECT_UNLESS_PLAIN : SUSPECT_ALWAYS;

    /* A data frame's rows are numbered. */
    if (is_aligned(separator))
        return !looks_has_any(line, LOWER_CASE) || bytes_starts(after, "0 ") ? SUSPECT_ALWAYS
                                                                             : SUSPECT_NEVER;

    if (separator == &no_separator || line.data[0] == ' ' || line.data[0] == '\t' ||
        (separator->is_bar && bytes_contains(line, " ")))
        return SUSPECT_NEVER;

    return bytes_contains(line, ", ") ? SUSPECT_UNLESS_PLAIN : SUSPECT_ALWAYS;
}

const char *tables_mark(struct marks *marks, struct bytes text, const char *place)
{
    struct bytes after = bytes_between(looks_line_before(text, place, SIZE_MAX).data, end_of(text));
    struct bytes line = bytes_cut(&after, '\n');
    const struct separator *separator = separator_of(line);
    enum suspicion most = trust_in_heading(line, after, separator);
    struct columns columns = {0};
    const char *end = after.data;

    if (most && read_headings(row_at(line, separator), &marks->settings->keys, &columns) &&
        !follows_row(text, line.data, separator, columns.width))
        end = mark_rows(marks, text, (struct row){separator, .after = after}, &columns, most);

    if (end == after.data)
        mark_named_cells(marks, text, line, separator);

    return end;
}
