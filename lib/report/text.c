/* How each element of a report looks on a terminal. */
#include <ctype.h>

#include "report/columns.h"
#include "report/render.h"
#include "report/sections.h"

#define INDENT ((size_t)2)

enum {
    LABEL_WIDTH = 9,
    TEXT_COLUMN = 2 * INDENT + LABEL_WIDTH,
    MARKS_COLUMN = 66,
    SUBJECT_WIDTH = 40,
    SHORT_LINES = 120,
    TOOLS_IN_THOSE = 30, /* any more have a line each */
};

/* A short report is written again with less of the rest until it fits. Items are never cut for
 * that. */
static const struct text_detail {
    size_t files;
    size_t notes;
    bool cuts_reasons; /* of the tools that failed */
} details[] = {{7, 2, false}, {7, 2, true}, {4, 1, true}, {1, 1, true}};

struct text_layout {
    struct layout layout;
    struct page page;
    struct columns columns; /* the rows of the table or fold in hand */
    bool cuts_reasons;
    size_t indent; /* of what stands under the last heading */
};

static struct text_layout *text_of(struct layout *layout)
{
    return (struct text_layout *)layout;
}

static struct page *page_of(struct layout *layout)
{
    return &text_of(layout)->page;
}

static void add_in_case(struct page *page, enum style style, struct bytes text, int (*change)(int))
{
    for (size_t index = 0; index < text.size; index++)
        buffer_add_byte(&page->draft, (char)change((unsigned char)text.data[index]));
    page_add_draft(page, style);
}

static void add_prose(struct page *page, size_t indent, enum style style, struct bytes text)
{
    if (!text.size)
        return;

    page_pad(page, indent, 0);
    page_wrap(page, style, text);
}

/* In a call or a phase, labels have a column of their own. */
static void add_label(struct page *page, struct bytes label)
{
    page_pad(page, INDENT, 0);
    add_in_case(page, STYLE_DIM, label, tolower);
    page_pad(page, TEXT_COLUMN, 0);
}

/* Goes to the column for the marks beside a heading, on the next line if this one is past it. */
static void begin_marks(struct page *page)
{
    if (page->column + INDENT > MARKS_COLUMN)
        page_end_line(page);
    page_pad(page, MARKS_COLUMN, 0);
}

/* Elements for any section */

static void write_item(struct layout *layout, const struct element *item)
{
    struct page *page = page_of(layout);
    bool is_under_review = layout->heading == ELEMENT_REVIEW;

    if (layout->heading == ELEMENT_CALL || layout->heading == ELEMENT_PHASE) {
        add_label(page, item->label);
    } else {
        page_pad(page, text_of(layout)->indent, 0);
        page_say(page, is_under_review ? STYLE_BOLD : STYLE_PLAIN, "{%: }{}", item->label,
                 item->label.size || is_under_review ? "" : "- ");
    }
    page_wrap(page, item->style, item->text);
}

static void write_remark(struct layout *layout, const struct element *remark)
{
    add_prose(page_of(layout), text_of(layout)->indent, remark->style, remark->text);
}

static void write_line(struct layout *layout, const struct element *line)
{
    struct page *page = page_of(layout);

    page_pad(page, text_of(layout)->indent, 0);
    page_add(page, STYLE_DIM, bytes_of(line->kind == ELEMENT_QUOTE ? "| " : ""));
    page_add(page, STYLE_PLAIN, line->text);
    page_end_line(page);
}

static void add_cell(struct text_layout *text, const struct element *row, size_t column)
{
    struct columns *columns = &text->columns;
    enum cell_role role = row->grid->columns[column].role;
    struct bytes cell = row->cells[column];
    enum style style = role == CELL_PLACE ? STYLE_DIM : STYLE_PLAIN;

    if (role == CELL_VERDICT) {
        buffer_printf(&text->page.draft, "%-*.*s", LABEL_WIDTH,
                      BYTES_PRINTF(bytes_head(cell, LABEL_WIDTH)));
        cell = page_take_draft(&text->page);
        style = row->style;
    } else if (role == CELL_SUBJECT) {
        columns->limits[column] = SUBJECT_WIDTH;
        columns->spill_under = column;
        style = row->style == STYLE_RED ? STYLE_RED : STYLE_PLAIN;
    } else if (role == CELL_REASON && column + 1 < row->grid->width) {
        columns->spill = column;
    }

    if (column + 1 < row->grid->width)
        columns_add(columns, FIT_COLUMN, style, cell);
    else if (role == CELL_GIST)
        columns_add(columns, text->layout.is_short ? FIT_CUT : FIT_WRAPPED, style, cell);
    else
        columns_add(columns, role == CELL_REASON ? FIT_WRAPPED : FIT_WHOLE, style, cell);
}

static void write_row(struct layout *layout, const struct element *row)
{
    struct text_layout *text = text_of(layout);
    size_t last = row->grid->width - 1;
    size_t first_note = 0;

    for (size_t column = 0; column < last; column++)
        add_cell(text, row, column);

    /* A note comes before a gist, and in a short report stands in for it. */
    if (row->grid->columns[last].role == CELL_GIST && json_array_size(row->notes)) {
        columns_add(&text->columns, text->cuts_reasons ? FIT_CUT : FIT_WRAPPED, STYLE_PLAIN,
                    layout_text(layout, "{}{; %}", json_array_get(row->notes, 0),
                                layout->is_short ? BYTES("") : row->cells[last]));
        first_note = 1;
    } else {
        add_cell(text, row, last);
    }

    for (size_t index = first_note; index < json_array_size(row->notes); index++) {
        columns_add(&text->columns, FIT_COLUMN, STYLE_PLAIN, BYTES(""));
        columns_add(&text->columns, FIT_WRAPPED, STYLE_CYAN,
                    tree_text(json_array_get(row->notes, index)));
    }
}

static void write_columns(struct text_layout *text, size_t indent)
{
    columns_write(&text->columns, &text->page, indent);
    text->columns = (struct columns){0};
}

static void write_end(struct layout *layout, const struct element *end)
{
    struct page *page = page_of(layout);

    write_columns(text_of(layout),
                  layout->heading == ELEMENT_REVIEW ? text_of(layout)->indent : INDENT);
    if (!end->count)
        return;

    if (end->list == LIST_REVIEW) {
        page_end_line(page);
        page_line(page, STYLE_RED, "  and {} more to review (--all shows them)", end->count);
    } else {
        page_pad(page, text_of(layout)->indent, 0);
        page_prose(page, STYLE_DIM, "and {} more (--all shows them)", end->count);
    }
}

/* Headings */

static void write_title(struct layout *layout, const struct element *title)
{
    page_fold(page_of(layout), STYLE_BOLD, title->text, INDENT);
    page_end_line(page_of(layout));
    page_end_line(page_of(layout));
}

static void write_fact(struct layout *layout, const struct element *fact)
{
    size_t indent = text_of(layout)->indent;

    page_pad(page_of(layout), indent, 0);
    add_in_case(page_of(layout), STYLE_BOLD, fact->label, toupper);
    add_prose(page_of(layout), indent + LABEL_WIDTH, fact->style, fact->text);
}

static void write_section(struct layout *layout, const struct element *section)
{
    page_end_line(page_of(layout));
    add_in_case(page_of(layout), STYLE_BOLD, section->label, toupper);
    page_end_line(page_of(layout));
    text_of(layout)->indent = INDENT;
}

/* The runs and the place stand beside a title that leaves room, and otherwise under it. */
static void write_review(struct layout *layout, const struct element *review)
{
    struct page *page = page_of(layout);
    int digits = snprintf(NULL, 0, "%zu", review->count);
    struct bytes marks = layout_text(layout, "{}  {}", review->share, review->place);

    if (review->index && !layout->is_short)
        page_end_line(page);
    page_add(page, STYLE_PLAIN,
             arena_printf(&layout->arena, "  %*zu. ", digits, review->index + 1));

    size_t indent = text_of(layout)->indent = page->column;

    page_fold(page, review->style, review->label, indent);

    if (page->column + INDENT + marks.size > PAGE_WIDTH)
        page_end_line(page);
    page_pad(page, marks.size < PAGE_WIDTH - MARKS_COLUMN ? MARKS_COLUMN : indent,
             page->column ? INDENT : 0);
    page_add(page, STYLE_DIM, marks);
    page_end_line(page);

    page_pad(page, indent, 0);
    page_fold(page, STYLE_PLAIN, review->text, indent);
    page_end_line(page);
}

static void write_call(struct layout *layout, const struct element *call)
{
    struct page *page = page_of(layout);

    page_end_line(page);
    page_fold(page, STYLE_BOLD, call->label, 2 * INDENT);
    if (call->count > 1)
        page_add_unbroken(page, STYLE_PLAIN, layout_text(layout, "({} times)", call->count), 0, 1);

    begin_marks(page);
    page_add(page, page_outcome_style(vocabulary_find(outcome_names, call->outcome)),
             call->outcome);
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, call->share);
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, call->agreement);
    page_end_line(page);
    text_of(layout)->indent = TEXT_COLUMN;
}

static void write_phase(struct layout *layout, const struct element *phase)
{
    struct page *page = page_of(layout);

    page_add(page, STYLE_BOLD, phase->label);
    if (phase->text.size)
        add_prose(page, TEXT_COLUMN, STYLE_PLAIN, phase->text);
    else
        page_end_line(page);
    text_of(layout)->indent = TEXT_COLUMN;
}

/* Within a call or a phase */

static void write_reply(struct layout *layout, const struct element *reply)
{
    add_label(page_of(layout), BYTES("result"));
    page_prose(page_of(layout), STYLE_PLAIN, "{}{ (%)}", reply->text, reply->place);
}

static void write_process(struct layout *layout, const struct element *process)
{
    struct page *page = page_of(layout);
    size_t start = TEXT_COLUMN + INDENT * process->count;

    /* Further in than a child, so that the two are not confused. */
    size_t margin = start + 2 * INDENT;

    add_label(page, bytes_of(process->index ? "" : "process"));
    page_pad(page, start, 0);
    page_fold(page, STYLE_PLAIN, process->label, margin);

    say(&page->draft, "({}, {})", process->text, process->place);
    if (page->column + INDENT + page->draft.size > PAGE_WIDTH)
        page_end_line(page);
    page_pad(page, page->column ? 0 : margin, INDENT);
    page_wrap_draft(page, STYLE_PLAIN);
}

static void write_folded(struct layout *layout, const struct element *folded)
{
    struct text_layout *text = text_of(layout);

    add_label(&text->page, BYTES("folded"));
    page_fold(&text->page, STYLE_DIM, folded->text, TEXT_COLUMN);
    page_end_line(&text->page);
}

static void write_fold(struct layout *layout, const struct element *fold)
{
    add_prose(page_of(layout), TEXT_COLUMN, STYLE_DIM, layout_text(layout, "{}:", fold->label));
    text_of(layout)->columns.limits[1] = 2 * (size_t)SUBJECT_WIDTH;
}

static void write_fold_item(struct layout *layout, const struct element *item)
{
    struct text_layout *text = text_of(layout);

    columns_add(&text->columns, FIT_COLUMN, STYLE_PLAIN, item->label);
    columns_add(&text->columns, FIT_COLUMN, STYLE_PLAIN,
                layout_text(layout, item->has_failed ? "{} (failed)" : "{}", item->text));
    columns_add(&text->columns, FIT_COLUMN, STYLE_PLAIN, item->share);
    columns_add(&text->columns, FIT_WHOLE, STYLE_DIM, item->place);
}

static void write_fold_end(struct layout *layout, const struct element *end)
{
    write_columns(text_of(layout), TEXT_COLUMN + INDENT);
    add_prose(page_of(layout), TEXT_COLUMN + INDENT, STYLE_DIM, end->text);
}

static void (*const writers[ELEMENT_COUNT])(struct layout *, const struct element *) = {
    [ELEMENT_ITEM] = write_item,
    [ELEMENT_REMARK] = write_remark,
    [ELEMENT_CODE] = write_line,
    [ELEMENT_QUOTE] = write_line,
    [ELEMENT_ROW] = write_row,
    [ELEMENT_END] = write_end,
    [ELEMENT_TITLE] = write_title,
    [ELEMENT_RESULT] = write_fact,
    [ELEMENT_FACT] = write_fact,
    [ELEMENT_SECTION] = write_section,
    [ELEMENT_REVIEW] = write_review,
    [ELEMENT_CALL] = write_call,
    [ELEMENT_REPLY] = write_reply,
    [ELEMENT_PHASE] = write_phase,
    [ELEMENT_ASIDE] = write_phase,
    [ELEMENT_PROCESS] = write_process,
    [ELEMENT_FOLDED] = write_folded,
    [ELEMENT_FOLD] = write_fold,
    [ELEMENT_FOLD_ITEM] = write_fold_item,
    [ELEMENT_FOLD_END] = write_fold_end,
};

/* `detail` is NULL for the whole report. Returns the number of lines. */
static size_t write_report(struct buffer *out, const json_t *report, bool color,
                           const struct text_detail *detail)
{
    const size_t limits[LIST_COUNT] = {
        [LIST_FILES] = detail ? detail->files : 0,
        [LIST_NOTES] = detail ? detail->notes : 0,
        [LIST_CALLS] = 200,
        [LIST_LINES] = SIZE_MAX,
        [LIST_REVIEW] = 50,
    };
    struct text_layout text = {
        .layout = {report, &text.page.out, writers, detail ? limits : NULL, .is_short = detail,
                   .has_contract = true},
        .page = {.color = color, .out = *out},
        .cuts_reasons = detail && detail->cuts_reasons,
    };
    size_t lines = 0;

    sections_write(&text.layout);
    for (size_t index = out->size; index < text.page.out.size; index++)
        lines += text.page.out.data[index] == '\n';

    *out = text.page.out;
    buffer_free(&text.page.draft);
    layout_free(&text.layout);
    return lines;
}

void render_text(struct buffer *out, const json_t *report, const struct report_options *options)
{
    size_t tools = report_size(report, "tools");
    size_t room = SHORT_LINES + (tools > TOOLS_IN_THOSE ? tools - TOOLS_IN_THOSE : 0);
    size_t start = out->size;

    for (size_t index = 0; index < COUNT_OF(details); index++) {
        out->size = start;
        if (write_report(out, report, options->color, options->all ? NULL : &details[index]) <=
                room ||
            options->all)
            return;
    }
}
