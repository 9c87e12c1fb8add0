/* Text on its way to a stream, for views that may be too long to hold. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/terminal.h"
#include "report/template.h"
#include "step/vocabulary.h"
#include "json/tree.h"

/* Zero it, then set the first three fields. With no stream, the text gathers in `out`. */
struct page {
    FILE *stream;
    struct error *error;
    bool color;

    struct buffer out;
    struct buffer draft; /* where a caller may compose recorded text */
    size_t column;
};

/* All text is escaped. */
void page_add(struct page *page, enum style style, struct bytes text);
/* Each fills a pattern, by way of the draft: to add it, to end the line with it, and to wrap it. */
#define page_say(page, style, ...) (say(&(page)->draft, __VA_ARGS__), page_add_draft(page, style))
#define page_line(page, style, ...) (page_say(page, style, __VA_ARGS__), page_end_line(page))
#define page_prose(page, style, ...)                                                               \
    (say(&(page)->draft, __VA_ARGS__), page_wrap_draft(page, style))

/* Adds prose, broken between words into lines that start at the current column. Ends the line. */
void page_wrap(struct page *page, enum style style, struct bytes text);

/* Adds text that goes on at `margin` in further lines, and breaks even a word that is too long. */
void page_fold(struct page *page, enum style style, struct bytes text, size_t margin);

/* Adds an array of recorded lines at `margin`, each after a bar, so that none passes for ours. */
void page_quote(struct page *page, enum style style, const json_t *lines, size_t margin);

/* Adds text after `gap` spaces, or at `margin` on the next line if it does not fit on this one. */
void page_add_unbroken(struct page *page, enum style style, struct bytes text, size_t margin,
                       size_t gap);

/* Empties the draft, and returns what it held. That lasts until something else is composed. */
struct bytes page_take_draft(struct page *page);

/* page_add and page_wrap of that. */
void page_add_draft(struct page *page, enum style style);
void page_wrap_draft(struct page *page, enum style style);

/* Adds spaces up to `column`, and at least `least` of them. */
void page_pad(struct page *page, size_t column, size_t least);

enum {
    PAGE_WIDTH = 100,
    PAGE_DEPTH_LIMIT = 10, /* a tree is not indented further than this */
};

/* For each level of a tree that is being drawn, whether more branches follow. Zero it first. */
struct page_branches {
    bool open[PAGE_DEPTH_LIMIT + 1];
    size_t depth;
};

/* Draws the branch to the next node of a depth-first walk, and the lines that pass by. */
void page_branch(struct page *page, struct page_branches *branches, size_t depth, bool last);

/* Draws only the lines that pass by, for a note under that node. */
void page_rails(struct page *page, const struct page_branches *branches);

void page_end_line(struct page *page);
void page_flush(struct page *page);

/* Flushes and frees. */
void page_finish(struct page *page);

enum style page_outcome_style(enum outcome outcome);
enum style page_verdict_style(enum verdict verdict);

#endif
