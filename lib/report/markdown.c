/*
 * How each element of a report looks in GitHub's Markdown. The report is written again with less
 * detail until it fits.
 */
#include "base/escape.h"
#include "report/markdown_escape.h"
#include "report/render.h"
#include "report/sections.h"

#define ALL SIZE_MAX

enum {
    ISSUE_SIZE = 65536,
    JOB_SUMMARY_SIZE = 1 << 20,
    RESULT_LIMIT = 1000,
};

/* What is to be reviewed is the last to go. */
static const struct markdown_detail {
    size_t limits[LIST_COUNT]; /* in the order of enum layout_list */
    size_t text_limit;         /* bytes in each piece of recorded text */
} details[] = {
    {{ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL}, 4000},
    {{20, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL}, 4000},
    {{0, 20, 100, 100, 200, 200, ALL, 100, ALL}, 2000},
    {{0, 10, 30, 30, 30, 30, ALL, 30, ALL}, 1000},
    {{0, 10, 30, 30, 30, 30, 100, 30, ALL}, 1000},
    {{0, 5, 20, 20, 10, 10, 50, 20, ALL}, 1000},
    {{0, 3, 15, 15, 5, 5, 20, 15, ALL}, 600},
    {{0, 0, 15, 15, 5, 5, 10, 15, 100}, 600},
    {{0, 0, 10, 10, 3, 3, 5, 10, 50}, 400},
    {{0, 0, 10, 10, 0, 0, 0, 10, 20}, 300},
    {{0, 0, 4, 4, 0, 0, 0, 4, 5}, 200},
    {{0, 0, 1, 1, 0, 0, 0, 1, 1}, 60},
};

static const char *const nouns[LIST_COUNT] = {
    [LIST_FOLD_ITEMS] = "effect",   [LIST_PROCESSES] = "process line",
    [LIST_EFFECTS] = "effect",      [LIST_CALLS] = "call",
    [LIST_STEPS] = "step",          [LIST_FILES] = "folder",
    [LIST_NOTES] = "note",          [LIST_LINES] = "line",
    [LIST_REVIEW] = "further item",
};

struct markdown_layout {
    struct layout layout;
    size_t text_limit;
    size_t heading_end; /* where the last section's heading ends in the output */
    size_t item_end;    /* ...and the last item of a list */
    size_t deepest;     /* that the next process may be, in a nested list */
};

static struct markdown_layout *markdown_of(struct layout *layout)
{
    return (struct markdown_layout *)layout;
}

/* Our own markup. Recorded text goes through the others. */
static void add(struct layout *layout, const char *markup)
{
    buffer_add_string(layout->out, markup);
}

static struct bytes fit(struct layout *layout, struct bytes text)
{
    size_t limit = markdown_of(layout)->text_limit;

    return text.size <= limit ? text : layout_text(layout, "{}", shortened(text, limit));
}

static void add_prose(struct layout *layout, const char *before, struct bytes text)
{
    add(layout, before);
    markup_prose(layout->out, fit(layout, text), MARKUP_IN_LINE);
}

static void add_code(struct layout *layout, const char *before, struct bytes text)
{
    add(layout, before);
    markup_code(layout->out, fit(layout, text), MARKUP_IN_LINE);
}

/* Elements for any section */

static void write_item(struct layout *layout, const struct element *item)
{
    bool is_bold = layout->heading != ELEMENT_CALL && layout->heading != ELEMENT_PHASE;

    add(layout, layout->out->size == markdown_of(layout)->heading_end ? "\n- " : "- ");
    if (item->label.size) {
        add_prose(layout, is_bold ? "**" : "", item->label);
        add(layout, is_bold ? ":** " : ": ");
    }

    (item->is_code ? add_code : add_prose)(layout, "", item->text);
    add(layout, "\n");
    markdown_of(layout)->item_end = layout->out->size;
}

/* Indented code cannot be ended from inside, as a fence could be. */
static void write_line(struct layout *layout, const struct element *line)
{
    bool is_in_list = layout->heading != ELEMENT_SECTION ||
                      markdown_of(layout)->item_end > markdown_of(layout)->heading_end;

    add(layout, line->index ? "" : "\n");
    add(layout, is_in_list ? "      " : "    ");
    add(layout, line->kind == ELEMENT_QUOTE ? "| " : "");
    escape_terminal(layout->out, fit(layout, line->text));
    add(layout, "\n");
}

static void add_table_head(struct layout *layout, const struct grid *grid)
{
    add(layout, "\n|");
    for (size_t column = 0; column < grid->width; column++)
        say(layout->out, " {} |", grid->columns[column].heading);

    add(layout, "\n|");
    for (size_t column = 0; column < grid->width; column++)
        add(layout, "---|");
    add(layout, "\n");
}

static void add_cell(struct layout *layout, const struct element *row, size_t column)
{
    enum cell_role role = row->grid->columns[column].role;
    const char *emphasis = role == CELL_VERDICT && row->style == STYLE_RED ? "**" : "";
    bool is_prose = role == CELL_REASON || role == CELL_GIST;
    bool is_code = role == CELL_SUBJECT || role == CELL_PLACE;

    add(layout, emphasis);
    (is_code ? markup_code : markup_prose)(layout->out, fit(layout, row->cells[column]),
                                           MARKUP_IN_CELL);
    add(layout, emphasis);

    for (size_t index = 0; is_prose && index < json_array_size(row->notes); index++) {
        add(layout, index ? " " : row->cells[column].size ? ". " : "");
        markup_prose(layout->out, fit(layout, tree_text(json_array_get(row->notes, index))),
                     MARKUP_IN_CELL);
    }
}

static void write_row(struct layout *layout, const struct element *row)
{
    if (!row->index)
        add_table_head(layout, row->grid);

    for (size_t column = 0; column < row->grid->width; column++) {
        add(layout, column ? " | " : "| ");
        add_cell(layout, row, column);
    }
    add(layout, " |\n");
}

static void write_end(struct layout *layout, const struct element *end)
{
    if (end->count)
        say(layout->out, "\n*Left out to fit: {}. The HTML and JSON reports list them.*\n",
            counted(end->count, nouns[end->list]));
}

/* Headings */

static void write_title(struct layout *layout, const struct element *title)
{
    add_prose(layout, "# ", title->text);
    add(layout, "\n");
}

/* However tight the room, this says how much there is to review. */
static void write_result(struct layout *layout, const struct element *result)
{
    add_prose(layout, "\n**", result->label);
    add(layout, ":** ");
    markup_prose(layout->out, layout_text(layout, "{}", shortened(result->text, RESULT_LIMIT)),
                 MARKUP_IN_LINE);
    add(layout, "\n\n");
}

static void write_section(struct layout *layout, const struct element *section)
{
    add_prose(layout, "\n## ", section->label);
    add(layout, "\n");
    markdown_of(layout)->heading_end = layout->out->size;
}

static void write_review(struct layout *layout, const struct element *review)
{
    say(layout->out, "\n### {}. ", review->index + 1);
    add_prose(layout, "", review->label);
    add_prose(layout, "\n\n- ", review->text);
    add_prose(layout, "\n- Seen in ", review->share);
    add_code(layout, review->place.size ? " runs, first at " : " runs", review->place);
    add(layout, ".\n");
}

static void write_call(struct layout *layout, const struct element *call)
{
    add_code(layout, "\n### ", call->label);
    if (call->count > 1)
        say(layout->out, " ({} times)", call->count);
    add(layout, "\n\n");
}

static void write_phase(struct layout *layout, const struct element *phase)
{
    add_prose(layout, "\n### ", phase->label);
    add(layout, "\n\n");
    layout_item(layout, "Activity", phase->text);
}

static void write_aside(struct layout *layout, const struct element *aside)
{
    add_prose(layout, "\n", aside->label);
    add_prose(layout, ": ", aside->text);
    add(layout, "\n");
}

/* Within a call or a phase */

static void write_reply(struct layout *layout, const struct element *reply)
{
    add_prose(layout, "- Result: ",
              layout_text(layout, "{}, {}{, %}; {}", reply->outcome, reply->share, reply->agreement,
                          reply->text));
    add_code(layout, reply->place.size ? " at " : "", reply->place);
    add(layout, "\n");
}

/* A list can go only one level deeper at a time. */
static void write_process(struct layout *layout, const struct element *process)
{
    size_t deepest = process->index ? markdown_of(layout)->deepest : 0;
    size_t depth = process->count < deepest ? process->count : deepest;

    buffer_printf(layout->out, "%*s- ", 2 * (int)depth, "");
    add_code(layout, depth ? "" : "Process: ", process->label);
    add_prose(layout, " (", process->text);
    add_code(layout, ", ", process->place);
    add(layout, ")\n");
    markdown_of(layout)->deepest = depth + 1;
}

static void write_folded(struct layout *layout, const struct element *folded)
{
    layout_item(layout, "Folded", folded->text);
}

static void write_fold(struct layout *layout, const struct element *fold)
{
    add_prose(layout, "\n<details><summary>Folded effects</summary>\n\n", fold->label);
    add(layout, "\n\n");
}

static void write_fold_item(struct layout *layout, const struct element *item)
{
    add_prose(layout, "- ", item->label);
    add_code(layout, " ", item->text);
    add_code(layout, item->has_failed ? " (failed) at " : " at ", item->place);
    add(layout, "\n");
}

static void write_fold_end(struct layout *layout, const struct element *end)
{
    layout_item(layout, NULL, end->text);
    write_end(layout, end);
    add(layout, "\n</details>\n");
}

static void (*const writers[ELEMENT_COUNT])(struct layout *, const struct element *) = {
    [ELEMENT_ITEM] = write_item,
    [ELEMENT_REMARK] = write_item,
    [ELEMENT_CODE] = write_line,
    [ELEMENT_QUOTE] = write_line,
    [ELEMENT_ROW] = write_row,
    [ELEMENT_END] = write_end,
    [ELEMENT_TITLE] = write_title,
    [ELEMENT_RESULT] = write_result,
    [ELEMENT_FACT] = write_item,
    [ELEMENT_SECTION] = write_section,
    [ELEMENT_REVIEW] = write_review,
    [ELEMENT_CALL] = write_call,
    [ELEMENT_REPLY] = write_reply,
    [ELEMENT_PHASE] = write_phase,
    [ELEMENT_ASIDE] = write_aside,
    [ELEMENT_PROCESS] = write_process,
    [ELEMENT_FOLDED] = write_folded,
    [ELEMENT_FOLD] = write_fold,
    [ELEMENT_FOLD_ITEM] = write_fold_item,
    [ELEMENT_FOLD_END] = write_fold_end,
};

void render_markdown(struct buffer *out, const json_t *report, const struct report_options *options)
{
    size_t usual = options->all ? JOB_SUMMARY_SIZE : ISSUE_SIZE;
    size_t limit = options->size_limit > 0 ? (size_t)options->size_limit : usual;
    size_t start = out->size;

    for (size_t index = 0; index < COUNT_OF(details); index++) {
        struct markdown_layout markdown = {
            .layout = {report, out, writers, details[index].limits, .has_contract = options->all,
                       .sums_up_first = true},
            .text_limit = details[index].text_limit,
        };

        out->size = start;
        sections_write(&markdown.layout);
        layout_free(&markdown.layout);

        if (out->size - start <= limit)
            return;
    }
}
