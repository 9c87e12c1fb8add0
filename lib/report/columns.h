/*
 * Rows whose cells line up. A cell that is too long for its column does not widen it: the row goes
 * on in the next line, under the right column. Only a gist is cut. A zeroed struct has no rows.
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

/* Adds the next cell of the row. The text is recorded text. */
void columns_add(struct columns *columns, enum style style, struct bytes text);

/* Adds the rest of the row as prose, which is wrapped and widens no column, and ends the row. */
void columns_add_prose(struct columns *columns, enum style style, struct bytes text);

/* Adds as much of the rest of the row as fits on the line, and ends the row. */
void columns_add_gist(struct columns *columns, enum style style, struct bytes text);

/* Adds the rest of the row as it is, and ends the row. */
void columns_add_rest(struct columns *columns, enum style style, struct bytes text);

/* Writes the rows at an indent and forgets them. */
void columns_write(struct columns *columns, struct page *page, size_t indent);

#endif
