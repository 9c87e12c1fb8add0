#include "base/ascii.h"
#include "report/columns.h"
#include "report/summary/view.h"

enum {
    AUDIT_WIDTH_LIMIT = 20,
    SERVER_WIDTH_LIMIT = 32,
    INDENT = 2,
};

struct text_view {
    struct view view;
    struct columns columns;
};

static const enum style result_styles[ROW_RESULT_COUNT] = {
    [ROW_UNREADABLE] = STYLE_RED,
    [ROW_REVIEW] = STYLE_RED,
    [ROW_INCONCLUSIVE] = STYLE_YELLOW,
    [ROW_CLEAN] = STYLE_GREEN,
};

static struct columns *columns_of(struct view *view)
{
    return &((struct text_view *)view)->columns;
}

static struct bytes in_capitals(struct page *page, const char *words)
{
    for (; *words; words++)
        buffer_add_byte(&page->draft, to_upper(*words));
    return page_take_draft(page);
}

static void add_cell(struct view *view, size_t column, enum style style, struct bytes text)
{
    columns_add(columns_of(view), column == VIEW_HOSTS ? FIT_WRAPPED : FIT_COLUMN, style, text);
}

static void begin(struct view *view, struct bytes headline)
{
    page_wrap(view->page, result_styles[roster_result(view->roster)], headline);
    page_end_line(view->page);

    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        add_cell(view, column, STYLE_BOLD, in_capitals(view->page, view_headings[column]));
}

static void add_row(struct view *view, const json_t *row, const struct bytes *cells)
{
    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        add_cell(view, column, column == VIEW_RESULT ? result_styles[row_result(row)] : STYLE_PLAIN,
                 cells[column]);
}

static void end_table(struct view *view)
{
    columns_write(columns_of(view), view->page, 0);
}

static void begin_list(struct view *view, const char *title)
{
    page_end_line(view->page);
    page_add(view->page, STYLE_BOLD, in_capitals(view->page, title));
    page_end_line(view->page);
}

static void add_remark(struct view *view, struct bytes subject, struct bytes text)
{
    page_pad(view->page, INDENT, 0);
    if (subject.data) {
        page_add(view->page, STYLE_CYAN, subject);
        page_add(view->page, STYLE_PLAIN, BYTES(": "));
    }
    page_fold(view->page, STYLE_PLAIN, text, (size_t)3 * INDENT);
    page_end_line(view->page);
}

void summary_write_text(struct roster *roster, struct page *page, bool all)
{
    struct text_view own = {
        {begin, add_row, end_table, begin_list, add_remark, NULL, roster, page, all},
        {.limits = {[VIEW_AUDIT] = AUDIT_WIDTH_LIMIT, [VIEW_SERVER] = SERVER_WIDTH_LIMIT}},
    };

    view_write(&own.view);
}
