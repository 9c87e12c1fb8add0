#include "redact/tables.h"

#include "redact/columns.h"
#include "redact/looks.h"
#include "redact/rows.h"
#include "redact/suspects.h"

enum {
    HEADING_LIMIT = 64,

    /* So many lines in a row that have another number of cells end a table. */
    STRAY_LIMIT = 3,
};

/* What may be a table, as its first line shows it. */
struct table_text {
    struct marks *marks;
    struct bytes text;

    struct bytes line;
    struct bytes after;
    const struct separator *separator;
    bool is_numbered;
    struct columns columns;
};

static bool is_separated(const struct table_text *table, enum separation separation)
{
    return table->separator->separation == separation;
}

static struct bytes without_number(const struct table_text *table, struct bytes lines)
{
    return table->is_numbered ? row_without_number(lines) : lines;
}

/* Words, which may end with a remark in parentheses. */
static bool can_be_heading(struct bytes cell)
{
    if (bytes_ends(cell, ")") && bytes_contains(cell, " ("))
        cell = bytes_between(cell.data, bytes_find(cell, BYTES(" (")));

    return cell.size <= HEADING_LIMIT && !looks_has_any(cell, "$=;()[]{}<>\"`\\");
}

static struct sense sense_of_cell(const struct table_text *table, struct bytes cell)
{
    return can_be_heading(cell) && !bytes_contains(cell, ": ") && !looks_like_prose(cell)
               ? names_sense(cell, &table->marks->settings->keys)
               : (struct sense){0};
}

static bool has_rule(const struct table_text *table)
{
    struct bytes below = without_number(table, table->after);

    /* DuckDB puts the types between the headings and the rule. */
    if (bytes_starts(table->line, "│") && !row_is_rule(below))
        bytes_cut(&below, '\n');

    return row_is_rule(below);
}

/* How far the line is trusted as headings. Without a rule under it, it may as well be code. */
static enum suspicion trust_in_headings(const struct table_text *table)
{
    struct bytes line = table->line;

    if (has_rule(table))
        return is_separated(table, SEPARATION_NONE) ? SUSPECT_UNLESS_PLAIN : SUSPECT_ALWAYS;

    /* A data frame's rows are numbered. */
    if (is_separated(table, SEPARATION_ALIGNED))
        return !looks_has_any(line, LOWER_CASE) || bytes_starts(table->after, "0 ") ? SUSPECT_ALWAYS
                                                                                    : SUSPECT_NEVER;

    if (is_separated(table, SEPARATION_NONE) || bytes_starts(line, " ") ||
        bytes_starts(line, "\t") ||
        (is_separated(table, SEPARATION_BAR) && bytes_contains(line, " ")))
        return SUSPECT_NEVER;

    return bytes_contains(line, ", ") ? SUSPECT_UNLESS_PLAIN : SUSPECT_ALWAYS;
}

/* False if the line is no heading, or if none of its cells names a secret. */
static bool read_headings(struct table_text *table)
{
    struct row row = row_at(table->line, table->separator);
    bool is_ruled = has_rule(table);

    for (struct bytes cell; row_take_cell(&row, &cell);) {
        if (!is_ruled && !can_be_heading(cell))
            return false;

        columns_add(&table->columns, sense_of_cell(table, cell));
    }

    return table->columns.count > 0;
}

/* Then the line is in the middle of a table, and a name in it is data. */
static bool follows_row(const struct table_text *table, const char *start)
{
    if (start == table->text.data || table->columns.width == 1)
        return false;

    struct bytes above = looks_line_before(table->text, start - 1, SIZE_MAX);
    struct row row = row_at(without_number(table, above), table->separator);

    return row_count_cells(&row) == table->columns.width;
}

static void mark_cell(const struct table_text *table, struct bytes cell, struct sense sense)
{
    /* A type such as varchar(255), or a link in a manual. */
    if (!sense.suspicion || looks_like_prose(cell) ||
        (bytes_ends(cell, ")") && looks_plain(looks_take_word(cell, "_"))))
        return;

    if (sense_is(sense, "password"))
        suspects_mark(table->marks, table->text, cell, sense);
    else
        suspects_mark_guess(table->marks, table->text, cell, sense);
}

/* False if the row does not belong to the table. */
static bool mark_row(const struct table_text *table, struct row row, size_t width,
                     enum suspicion most)
{
    const struct columns *columns = &table->columns;
    bool is_aligned = is_separated(table, SEPARATION_ALIGNED);
    bool is_cut = !is_aligned && !row.after.size && width > 1 && width < columns->width;
    struct bytes cell;

    /* A data frame's index has no heading. */
    if (is_aligned && width == columns->width + 1)
        row_take_cell(&row, &cell);
    else if (width != columns->width && !is_cut)
        return false;

    for (size_t place = 0; row_take_cell(&row, &cell); place++)
        mark_cell(table, cell, sense_at_most(columns_sense(columns, place), most));

    return true;
}

/* Returns where the table ends. */
static const char *mark_rows(const struct table_text *table, enum suspicion most)
{
    const char *end = table->after.data;
    size_t strays = 0;

    for (struct bytes rest = table->after; rest.size && strays < STRAY_LIMIT;) {
        struct bytes lines = without_number(table, rest);
        struct row row = row_at(lines, table->separator);
        struct row counted = row;
        size_t width = row_count_cells(&counted);

        rest = counted.after;
        if (bytes_trim(row.line).size == 0)
            break;
        if (row_is_rule(lines))
            continue;

        strays = mark_row(table, row, width, most) ? 0 : strays + 1;
        if (!strays)
            end = rest.data;
    }

    return end;
}

/* `password | x`, as a database client prints one record. Any other line needs more proof. */
static void mark_named_cells(const struct table_text *table)
{
    struct bytes line = table->line;
    struct row row = row_at(line, table->separator);
    struct row counted = row;
    bool is_pair = row_count_cells(&counted) == 2;
    bool is_boxed = is_separated(table, SEPARATION_BAR) &&
                    bytes_starts(bytes_trim(line), table->separator->text);
    bool is_record = is_pair && bytes_contains(line, " | ");
    struct sense sense = {0};

    if (!is_boxed &&
        (!is_pair || is_separated(table, SEPARATION_ALIGNED) || bytes_contains(line, ", ")))
        return;

    for (struct bytes cell; row_take_cell(&row, &cell);) {
        if (!looks_has_any(cell, " =<[(") || looks_random(cell))
            suspects_mark_guess(table->marks, table->text, cell, sense);

        /* Outside a box, two words before a bar are a command. */
        sense =
            is_boxed || !bytes_contains(cell, " ") ? sense_of_cell(table, cell) : (struct sense){0};
        if (!is_record || !sense_is(sense, "password"))
            sense = sense_at_most(sense, SUSPECT_UNLESS_PLAIN);
    }
}

const char *tables_mark(struct marks *marks, struct bytes text, const char *place)
{
    const char *start = looks_line_before(text, place, SIZE_MAX).data;
    struct table_text table = {marks, text,
                               .after = row_without_number(bytes_between(start, bytes_end(text)))};

    table.is_numbered = table.after.data != start;
    table.line = bytes_cut(&table.after, '\n');
    table.separator = row_separator_of(table.line);

    enum suspicion most = trust_in_headings(&table);
    const char *end = most && read_headings(&table) && !follows_row(&table, start)
                          ? mark_rows(&table, most)
                          : table.after.data;

    if (end == table.after.data)
        mark_named_cells(&table);

    return end;
}
