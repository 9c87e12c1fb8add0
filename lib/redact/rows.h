/* The lines of a table in text, and their cells. */
#ifndef REDACT_ROWS_H
#define REDACT_ROWS_H

#include "mcpsift/bytes.h"

enum separation {
    SEPARATION_NONE,    /* one column */
    SEPARATION_BAR,     /* which may also begin and end the line */
    SEPARATION_MARK,    /* as in CSV, where a quoted cell may hold marks and line ends */
    SEPARATION_ALIGNED, /* two or more blanks */
};

struct separator {
    const char *text;
    enum separation separation;
};

/* The cells of one line, as they are taken. */
struct row {
    const struct separator *separator;
    struct bytes line;
    struct bytes after; /* the lines that follow */
    bool is_done;
};

const struct separator *row_separator_of(struct bytes line);

/* These look at the first line of `text`. */

/* Dashes, or the lines of a box, with no letter or digit. */
bool row_is_rule(struct bytes text);

/* `text` without a line number, as `cat -n` and agents' tools for reading put one. */
struct bytes row_without_number(struct bytes text);

struct row row_at(struct bytes text, const struct separator *separator);

/* Gives the cell without padding, quotes or emphasis. False after the last. */
bool row_take_cell(struct row *row, struct bytes *cell);

/* Takes all the cells, and returns how many there were. */
size_t row_count_cells(struct row *row);

#endif
