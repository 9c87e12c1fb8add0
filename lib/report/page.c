#include "report/page.h"

#include <ctype.h>

#include "base/file.h"
#include "base/utf8.h"

enum {
    FLUSH_SIZE = 64 << 10,
    LEAST_PIECE = 20, /* of a word that is broken */
};

static bool is_printable_ascii(struct bytes text)
{
    bool printable = true;

    for (size_t index = 0; index < text.size; index++)
        printable &= text.data[index] >= ' ' && text.data[index] <= '~';

    return printable;
}

/* The columns that text takes once it is escaped. */
static size_t width_of(struct page *page, struct bytes text)
{
    size_t mark = page->out.size;

    if (is_printable_ascii(text))
        return text.size;

    terminal_add(&page->out, false, STYLE_PLAIN, text);

    size_t width = utf8_width(bytes_from(buffer_bytes(&page->out), mark));

    page->out.size = mark;
    return width;
}

void page_add(struct page *page, enum style style, struct bytes text)
{
    if (!text.size)
        return;

    size_t start = page->out.size;

    if (page->color) {
        page->column += width_of(page, text);
        terminal_add(&page->out, true, style, text);
    } else if (is_printable_ascii(text)) {
        page->column += text.size;
        buffer_add(&page->out, text);
    } else {
        terminal_add(&page->out, false, style, text);
        page->column += utf8_width(bytes_from(buffer_bytes(&page->out), start));
    }
}

struct bytes page_take_draft(struct page *page)
{
    struct bytes text = buffer_bytes(&page->draft);

    buffer_clear(&page->draft);
    return text;
}

void page_add_draft(struct page *page, enum style style)
{
    page_add(page, style, page_take_draft(page));
}

void page_add_unbroken(struct page *page, enum style style, struct bytes text, size_t margin,
                       size_t gap)
{
    if (page->column > margin && page->column + gap + width_of(page, text) > PAGE_WIDTH)
        page_end_line(page);

    page_pad(page, margin, page->column > margin ? gap : 0);
    page_add(page, style, text);
}

/* The longest start of `word` that fits on the line, and at least one character. */
static struct bytes fitting_head(struct page *page, struct bytes word)
{
    struct bytes rest = word;
    size_t size = 0;

    for (size_t width = page->column; rest.size; size = word.size - rest.size) {
        utf8_take(&rest);
        width += width_of(page, bytes_between(word.data + size, rest.data));
        if (width > PAGE_WIDTH && size)
            break;
    }
    return bytes_head(word, size);
}

static void add_in_pieces(struct page *page, enum style style, struct bytes word, size_t margin)
{
    for (;;) {
        struct bytes piece = fitting_head(page, word);

        page_add(page, style, piece);
        word = bytes_from(word, piece.size);
        if (!word.size)
            return;

        page_end_line(page);
        page_pad(page, margin, 0);
    }
}

void page_fold(struct page *page, enum style style, struct bytes text, size_t margin)
{
    for (bool first = true; text.size; first = false) {
        struct bytes word = bytes_cut(&text, ' ');
        size_t width = width_of(page, word);

        /* A word that would not fit on a line of its own may as well start on this one. */
        if (!first && page->column + 1 + width > PAGE_WIDTH &&
            (margin + width <= PAGE_WIDTH || page->column + LEAST_PIECE > PAGE_WIDTH))
            page_end_line(page);
        if (!first)
            page_pad(page, page->column ? 0 : margin, page->column > 0);

        add_in_pieces(page, style, word, margin);
    }
}

void page_wrap(struct page *page, enum style style, struct bytes text)
{
    size_t margin = page->column;

    while (text.size)
        page_add_unbroken(page, style, bytes_cut(&text, ' '), margin, 1);

    page_end_line(page);
}

void page_quote(struct page *page, enum style style, const json_t *lines, size_t margin)
{
    TREE_EACH (line, lines) {
        page_pad(page, margin, 0);
        page_add(page, STYLE_DIM, BYTES("| "));
        page_line(page, style, "{}", line);
    }
}

void page_wrap_draft(struct page *page, enum style style)
{
    page_wrap(page, style, page_take_draft(page));
}

void page_pad(struct page *page, size_t column, size_t least)
{
    size_t count = page->column + least < column ? column - page->column : least;

    memset(buffer_reserve(&page->out, count), ' ', count);
    page->out.size += count;
    page->column += count;
}

static void add_rails(struct page *page, const struct page_branches *branches, size_t depth)
{
    for (size_t level = 1; level <= depth; level++)
        page_add(page, STYLE_DIM, branches->open[level] ? BYTES("│  ") : BYTES("   "));
}

void page_branch(struct page *page, struct page_branches *branches, size_t depth, bool last)
{
    bool too_deep = depth > PAGE_DEPTH_LIMIT;

    branches->depth = too_deep ? PAGE_DEPTH_LIMIT : depth;
    if (!depth)
        return;

    add_rails(page, branches, branches->depth - 1);
    if (too_deep) {
        page_add(page, STYLE_DIM, BYTES("…  "));
    } else {
        branches->open[depth] = !last;
        page_add(page, STYLE_DIM, last ? BYTES("└─ ") : BYTES("├─ "));
    }
}

void page_rails(struct page *page, const struct page_branches *branches)
{
    add_rails(page, branches, branches->depth);
}

/* Where a CI runner would take the line for a command: "::name" at its start, or "##[" anywhere. */
static const char *find_job_command(struct bytes line, bool at_start)
{
    /* Some characters outside ASCII are spaces to the runner. */
    while (at_start && line.size && (line.data[0] == ' ' || (unsigned char)line.data[0] >= 0x80))
        line = bytes_from(line, 1);

    if (at_start && line.size > 2 && bytes_starts(line, "::") &&
        isalpha((unsigned char)line.data[2]))
        return line.data;

    for (; line.size; line = bytes_from(line, 1)) {
        if (line.data[0] == '#' && (bytes_starts(line, "##[") || bytes_starts(line, "##vso[")))
            return line.data;
    }
    return NULL;
}

static void escape_job_commands(struct page *page)
{
    size_t start = page->out.size;

    while (start && page->out.data[start - 1] != '\n')
        start--;

    struct bytes rest = bytes_from(buffer_bytes(&page->out), start);
    struct buffer line = {0};

    for (const char *found; (found = find_job_command(rest, !line.size));) {
        buffer_add(&line, bytes_between(rest.data, found));
        buffer_printf(&line, "\\x%02x", (unsigned char)*found);
        rest = bytes_from(rest, (size_t)(found - rest.data) + 1);
    }

    if (line.size) {
        buffer_add(&line, rest);
        page->out.size = start;
        buffer_add(&page->out, buffer_bytes(&line));
    }
    buffer_free(&line);
}

void page_end_line(struct page *page)
{
    /* A line of JSON, which is written straight to `out`, has no column. */
    if (page->column)
        escape_job_commands(page);

    for (; page->column && page->out.size && page->out.data[page->out.size - 1] == ' ';
         page->column--)
        page->out.size--;

    buffer_add_byte(&page->out, '\n');
    page->column = 0;
    if (page->stream && page->out.size >= FLUSH_SIZE)
        page_flush(page);
}

void page_flush(struct page *page)
{
    if (page->out.size)
        file_print(page->stream, buffer_bytes(&page->out), page->error);
    buffer_clear(&page->out);
}

void page_finish(struct page *page)
{
    page_flush(page);
    buffer_free(&page->out);
    buffer_free(&page->draft);
}

enum style page_outcome_style(enum outcome outcome)
{
    if (outcome == OUTCOME_OK)
        return STYLE_GREEN;

    return outcome_is_failure(outcome) || outcome == OUTCOME_UNANSWERED ? STYLE_RED : STYLE_YELLOW;
}

enum style page_verdict_style(enum verdict verdict)
{
    static const enum style styles[] = {
        [VERDICT_NECESSARY] = STYLE_GREEN,
        [VERDICT_PLAUSIBLE] = STYLE_YELLOW,
        [VERDICT_REVIEW] = STYLE_RED,
        [VERDICT_UNKNOWN] = STYLE_PLAIN,
    };

    return styles[verdict];
}
