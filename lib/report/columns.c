#include "report/columns.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/utf8.h"

enum {
    GUTTER = 2,
    LEAST_GIST = 40,
};

struct cell {
    enum cell_fit fit;
    enum style style;
    size_t column;
    struct bytes text;
};

void columns_add(struct columns *columns, enum cell_fit fit, enum style style, struct bytes text)
{
    LIST_ADD(columns,
             (struct cell){fit, style, columns->column, arena_copy(&columns->arena, text)});
    columns->column = fit == FIT_COLUMN ? columns->column + 1 : 0;
}

static void measure(const struct columns *columns, size_t widths[COLUMN_LIMIT])
{
    struct buffer escaped = {0};

    for (size_t index = 0; index < columns->count; index++) {
        const struct cell *cell = &columns->items[index];
        size_t limit = columns->limits[cell->column];

        /* The end of a full row has a column to itself. */
        if (cell->fit == FIT_WRAPPED || cell->fit == FIT_CUT ||
            (cell->fit == FIT_WHOLE && (!columns->spill || cell->column <= columns->spill)))
            continue;

        buffer_clear(&escaped);
        escape_terminal(&escaped, cell->text);

        size_t width = utf8_width(buffer_bytes(&escaped));

        if (width > widths[cell->column] && (!limit || width <= limit))
            widths[cell->column] = width;
    }
    buffer_free(&escaped);
}

static void write_cell(struct page *page, const struct cell *cell, size_t start)
{
    size_t room = start + LEAST_GIST < PAGE_WIDTH ? PAGE_WIDTH - start - 1 : LEAST_GIST;

    if (cell->text.size && cell->column && page->column + GUTTER > start && page->column)
        page_end_line(page);
    if (cell->text.size)
        page_pad(page, start, 0);

    if (cell->fit == FIT_WRAPPED)
        page_wrap(page, cell->style, cell->text);
    else if (cell->fit == FIT_COLUMN)
        page_add(page, cell->style, cell->text);
    else
        page_line(page, cell->style, "{}",
                  shortened(cell->text, cell->fit == FIT_CUT ? room : SIZE_MAX));
}

/* Fills in `starts` after the first, and returns whether the spill column had to leave the rows. */
static bool lay_out(const struct columns *columns, size_t starts[COLUMN_LIMIT + 1])
{
    size_t widths[COLUMN_LIMIT] = {0};

    measure(columns, widths);
    for (size_t column = 0; column < COLUMN_LIMIT; column++) {
        size_t width = widths[column] ? widths[column] : columns->limits[column] / 2;

        starts[column + 1] = starts[column] + (width ? width + GUTTER : 0);
    }

    if (!columns->spill || starts[COLUMN_LIMIT] <= PAGE_WIDTH + GUTTER)
        return false;

    size_t freed = starts[columns->spill + 1] - starts[columns->spill];

    for (size_t column = columns->spill + 1; column < COLUMN_LIMIT; column++)
        starts[column] -= freed;

    return true;
}

void columns_write(struct columns *columns, struct page *page, size_t indent)
{
    size_t starts[COLUMN_LIMIT + 1] = {indent};
    bool spills = lay_out(columns, starts);
    struct cell held = {0};

    for (size_t index = 0; index < columns->count; index++) {
        const struct cell *cell = &columns->items[index];

        if (spills && cell->column == columns->spill && cell->fit == FIT_COLUMN) {
            held = (struct cell){FIT_WRAPPED, STYLE_DIM, columns->spill_under, cell->text};
            continue;
        }

        write_cell(page, cell, starts[cell->column]);
        if (cell->fit != FIT_COLUMN && held.text.size) {
            write_cell(page, &held, starts[held.column]);
            held = (struct cell){0};
        }
    }

    free(columns->items);
    arena_free(&columns->arena);
    columns->items = NULL;
    columns->count = columns->capacity = 0;
}
