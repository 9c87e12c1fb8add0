#include "report/text/writer.h"

#include "report/phrases.h"
#include "report/render.h"

enum {
    MARKS_COLUMN = 66,
};

struct bytes text_place(const struct text_writer *writer, const json_t *claim, const char *key)
{
    return report_short_place(writer->report, tree_get_text(claim, key));
}

struct bytes text_share(struct text_writer *writer, const json_t *claim)
{
    report_write_share(&writer->page.draft, claim);
    return page_take_draft(&writer->page);
}

void text_section(struct text_writer *writer, const char *title)
{
    page_end_line(&writer->page);
    page_add(&writer->page, STYLE_BOLD, bytes_of(title));
    page_end_line(&writer->page);
}

void text_prose(struct text_writer *writer, size_t indent, enum style style, struct bytes text)
{
    if (!text.size)
        return;

    page_pad(&writer->page, indent, 0);
    page_wrap(&writer->page, style, text);
}

void text_begin_marks(struct text_writer *writer)
{
    if (writer->page.column + INDENT > MARKS_COLUMN)
        page_end_line(&writer->page);
    page_pad(&writer->page, MARKS_COLUMN, 0);
}
