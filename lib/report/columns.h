/*
 * Rows whose cells line up. A cell that is too long for its column does not widen it: the row goes
 * on in the next line, under the right column. A zeroed struct has no rows.
 */
#ifndef REPORT_COLUMNS_H
#define REPORT_COLUMNS_H

#include "base/arena.h"
#include "report/page.h"

enum {
    COLUMN_LIMIT = 8,
};

struct columns {
    /* The widest that each column may become. Zero is no limit. */
    size_t limits[COLUMN_LIMIT];

    /* If the rows are too wide for the page, this column goes under another. Zero is none. */
    size_t spill;
    size_t spill_under;

    struct cell *items;
    size_t count;
    size_t capacity;
    size_t column;
    struct arena arena;
};

/* All but the first take the rest of the row, and end it. */
enum cell_fit {
    FIT_COLUMN,
    FIT_WRAPPED, /* prose, which widens no column */
    FIT_CUT,     /* as much as fits on the line */
    FIT_WHOLE,
};

/* Adds the next cell of the row. The text is recorded text. */
void columns_add(struct columns *columns, enum cell_fit fit, enum style style, struct bytes text);

/* Writes the rows at an indent and forgets them. */
void columns_write(struct columns *columns, struct page *page, size_t indent);

#endif
