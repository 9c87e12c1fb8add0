#include "report/markdown_escape.h"
#include "report/summary/view.h"

static void begin(struct view *view, struct bytes headline)
{
    struct buffer *out = &view->page->out;

    say(out, "# MCP server audits\n\n**{}**\n\n|", headline);
    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        say(out, " {} |", view_headings[column]);

    buffer_add_string(out, "\n|");
    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        buffer_add_string(out, "---|");
}

static void add_row(struct view *view, const json_t *row, const struct bytes *cells)
{
    struct buffer *out = &view->page->out;

    buffer_add_string(out, "\n|");
    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++) {
        const char *emphasis = column == VIEW_RESULT && row_result(row) <= ROW_REVIEW ? "**" : "";

        say(out, " {}", emphasis);
        (column == VIEW_AUDIT ? markup_code : markup_prose)(out, cells[column], MARKUP_IN_CELL);
        say(out, "{} |", emphasis);
    }
}

static void end_table(struct view *view)
{
    buffer_add_byte(&view->page->out, '\n');
}

static void begin_list(struct view *view, const char *title)
{
    say(&view->page->out, "\n## {}\n\n", title);
}

static void add_remark(struct view *view, struct bytes subject, struct bytes text)
{
    struct buffer *out = &view->page->out;

    buffer_add_string(out, "- ");
    markup_code(out, subject, MARKUP_IN_LINE);
    buffer_add_string(out, subject.data ? ": " : "");
    markup_prose(out, text, MARKUP_IN_LINE);
    buffer_add_byte(out, '\n');
}

void summary_write_markdown(struct roster *roster, struct page *page, bool all)
{
    view_write(
        &(struct view){begin, add_row, end_table, begin_list, add_remark, NULL, roster, page, all});
}
