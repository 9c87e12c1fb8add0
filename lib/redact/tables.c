#include "mcpsift/bytes.h"
#include "redact/looks.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    HEADING_LIMIT = 64,

    /* So many lines in a row that have another number of cells end a table. */
    STRAY_LIMIT = 3,
};

/* Columns */

void secret_columns_add(struct secret_columns *columns, struct secrecy secrecy)
{
    if (secrecy.suspicion && columns->count < SECRET_COLUMN_LIMIT) {
        columns->secret[columns->count].place = columns->width;
        columns->secret[columns->count++].secrecy = secrecy;
    }

    columns->width++;
}

struct secrecy secret_columns_get(const struct secret_columns *columns, size_t place)
{
    for (size_t index = 0; index < columns->count; index++) {
        if (columns->secret[index].place == place)
            return columns->secret[index].secrecy;
    }

    return (struct secrecy){0};
}

/* Lines and their cells */

enum separation {
    SEPARATION_NONE,    /* one column */
    SEPARATION_BAR,     /* which may also begin and end the line */
    SEPARATION_MARK,    /* as in CSV, where a quoted cell may hold marks and line ends */
    SEPARATION_ALIGNED, /* two or more blanks */
};

struct cell_separator {
    const char *text;
    enum separation separation;
};

/* The cells of one line, as they are taken. */
struct table_row {
    const struct cell_separator *separator;
    struct bytes line;
    struct bytes after; /* the lines that follow */
    bool is_done;
};

/* The first of these that a line has divides it. */
static const struct cell_separator separators[] = {
    {"|", SEPARATION_BAR},      {"│", SEPARATION_BAR},  {"┃", SEPARATION_BAR},
    {"\t", SEPARATION_MARK},    {",", SEPARATION_MARK}, {";", SEPARATION_MARK},
    {"  ", SEPARATION_ALIGNED},
};

static const struct cell_separator no_separator = {"\n", SEPARATION_NONE};

static const struct cell_separator *row_separator_of(struct bytes line)
{
    for (size_t row = 0; row < COUNT_OF(separators); row++) {
        if (bytes_contains(bytes_trim(line), separators[row].text))
            return &separators[row];
    }

    return &no_separator;
}

/* Whether the first line is dashes, or the lines of a box, with no letter or digit. */
static bool row_is_rule(struct bytes text)
{
    struct bytes line = bytes_cut(&text, '\n');

    for (size_t index = 0; index < line.size; index++) {
        if (is_alphanumeric(line.data[index]))
            return false;
    }

    return bytes_contains(line, "--") || bytes_contains(line, "==") || bytes_contains(line, "─") ||
           bytes_contains(line, "━") || bytes_contains(line, "-|");
}

/* `text` without a line number, as `cat -n` and agents' tools for reading put one. */
static struct bytes row_without_number(struct bytes text)
{
    struct bytes rest = text;

    looks_skip_any(&rest, " ");
    return looks_skip_any(&rest, DIGITS) && (bytes_skip(&rest, "\t") || bytes_skip(&rest, "→"))
               ? rest
               : text;
}

static struct table_row row_at(struct bytes text, const struct cell_separator *separator)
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

    return (struct table_row){separator, line, text, false};
}

/* Two quotes stand for one. The cell may run on into later lines. */
static struct bytes take_quoted_cell(struct table_row *row)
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

/* Gives the cell without padding, quotes or emphasis. False after the last. */
static bool row_take_cell(struct table_row *row, struct bytes *cell)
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

/* Takes all the cells, and returns how many there were. */
static size_t row_count_cells(struct table_row *row)
{
    size_t count = 0;

    for (struct bytes cell; row_take_cell(row, &cell);)
        count++;

    return count;
}

/* Tables that are printed */

/* What may be a table, as its first line shows it. */
struct table_text {
    struct marks *marks;
    struct bytes text;

    struct bytes line;
    struct bytes after;
    const struct cell_separator *separator;
    bool is_numbered;
    struct secret_columns columns;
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

    return cell.size <= HEADING_LIMIT && !bytes_has_any(cell, "$=;()[]{}<>\"`\\");
}

static struct secrecy secrecy_of_cell(const struct table_text *table, struct bytes cell)
{
    return can_be_heading(cell) && !bytes_contains(cell, ": ") && !looks_like_prose(cell)
               ? names_secrecy(cell, &table->marks->settings->keys)
               : (struct secrecy){0};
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
        return !bytes_has_any(line, LOWER_CASE) || bytes_starts(table->after, "0 ") ? SUSPECT_ALWAYS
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
    struct table_row row = row_at(table->line, table->separator);
    bool is_ruled = has_rule(table);

    for (struct bytes cell; row_take_cell(&row, &cell);) {
        if (!is_ruled && !can_be_heading(cell))
            return false;

        secret_columns_add(&table->columns, secrecy_of_cell(table, cell));
    }

    return table->columns.count > 0;
}

/* Then the line is in the middle of a table, and a name in it is data. */
static bool follows_row(const struct table_text *table, const char *start)
{
    if (start == table->text.data || table->columns.width == 1)
        return false;

    struct bytes above = looks_line_before(table->text, start - 1, SIZE_MAX);
    struct table_row row = row_at(without_number(table, above), table->separator);

    return row_count_cells(&row) == table->columns.width;
}

static void mark_cell(const struct table_text *table, struct bytes cell, struct secrecy secrecy)
{
    /* A type such as varchar(255), or a link in a manual. */
    if (!secrecy.suspicion || looks_like_prose(cell) ||
        (bytes_ends(cell, ")") && looks_plain(looks_take_word(cell, "_"))))
        return;

    if (secrecy_is(secrecy, "password"))
        suspects_mark(table->marks, table->text, cell, secrecy);
    else
        suspects_mark_guess(table->marks, table->text, cell, secrecy);
}

/* False if the row does not belong to the table. */
static bool mark_row(const struct table_text *table, struct table_row row, size_t width,
                     enum suspicion most)
{
    const struct secret_columns *columns = &table->columns;
    bool is_aligned = is_separated(table, SEPARATION_ALIGNED);
    bool is_cut = !is_aligned && !row.after.size && width > 1 && width < columns->width;
    struct bytes cell;

    /* A data frame's index has no heading. */
    if (is_aligned && width == columns->width + 1)
        row_take_cell(&row, &cell);
    else if (width != columns->width && !is_cut)
        return false;

    for (size_t place = 0; row_take_cell(&row, &cell); place++)
        mark_cell(table, cell, secrecy_at_most(secret_columns_get(columns, place), most));

    return true;
}

/* Returns where the table ends. */
static const char *mark_rows(const struct table_text *table, enum suspicion most)
{
    const char *end = table->after.data;
    size_t strays = 0;

    for (struct bytes rest = table->after; rest.size && strays < STRAY_LIMIT;) {
        struct bytes lines = without_number(table, rest);
        struct table_row row = row_at(lines, table->separator);
        struct table_row counted = row;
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
    struct table_row row = row_at(line, table->separator);
    struct table_row counted = row;
    bool is_pair = row_count_cells(&counted) == 2;
    bool is_boxed = is_separated(table, SEPARATION_BAR) &&
                    bytes_starts(bytes_trim(line), table->separator->text);
    bool is_record = is_pair && bytes_contains(line, " | ");
    struct secrecy secrecy = {0};

    if (!is_boxed &&
        (!is_pair || is_separated(table, SEPARATION_ALIGNED) || bytes_contains(line, ", ")))
        return;

    for (struct bytes cell; row_take_cell(&row, &cell);) {
        if (!bytes_has_any(cell, " =<[(") || looks_random(cell))
            suspects_mark_guess(table->marks, table->text, cell, secrecy);

        /* Outside a box, two words before a bar are a command. */
        secrecy = is_boxed || !bytes_contains(cell, " ") ? secrecy_of_cell(table, cell)
                                                         : (struct secrecy){0};
        if (!is_record || !secrecy_is(secrecy, "password"))
            secrecy = secrecy_at_most(secrecy, SUSPECT_UNLESS_PLAIN);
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

/* INSERT INTO t (name, password) VALUES ('a', 'b') */

static const char blanks[] = " \t\r\n";

/* The names in the parentheses with which `before` ends. */
static void read_columns(struct bytes before, const struct words *user_keys,
                         struct secret_columns *columns)
{
    while (before.size && is_blank(bytes_end(before)[-1]))
        before.size--;

    if (!bytes_ends(before, ")"))
        return;

    struct bytes names = looks_last_word(bytes_head(before, before.size - 1), "_,\"`[]\\ \t\r\n");

    while (names.size) {
        struct bytes name = bytes_cut(&names, ',');

        looks_skip_any(&name, "\"`[\\ \t\r\n");
        secret_columns_add(columns, names_secrecy(looks_take_word(name, "_"), user_keys));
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
static void mark_inserted_row(struct marks *marks, struct bytes text, struct bytes *rest,
                              const struct secret_columns *columns)
{
    size_t place = 0;
    struct secrecy secrecy = secret_columns_get(columns, place);

    for (size_t depth = 1; depth && rest->size;) {
        char byte = rest->data[0];

        if (is_one_of(byte, "'\"")) {
            suspects_mark(marks, text, take_string(rest), secrecy);
            secrecy = (struct secrecy){0};
            continue;
        }

        if (byte == '(')
            depth++;
        else if (byte == ')')
            depth--;
        else if (byte == ',' && depth == 1)
            secrecy = secret_columns_get(columns, ++place);
        *rest = bytes_from(*rest, 1);
    }
}

const char *tables_mark_insert(struct marks *marks, struct bytes text, struct bytes keyword)
{
    struct bytes rest = bytes_between(bytes_end(keyword), bytes_end(text));
    struct secret_columns columns = {0};

    read_columns(bytes_between(text.data, keyword.data), &marks->settings->keys, &columns);
    looks_skip_any(&rest, blanks);

    while (columns.count && bytes_skip(&rest, "(")) {
        mark_inserted_row(marks, text, &rest, &columns);
        looks_skip_any(&rest, ", \t\r\n");
    }

    return rest.data;
}
