/* What the parts of the Markdown report share. */
#ifndef REPORT_MARKDOWN_WRITER_H
#define REPORT_MARKDOWN_WRITER_H

#include "report/markdown/markup.h"
#include "json/tree.h"

/* How much is shown. What is to be reviewed is the last to go. */
struct md_detail {
    size_t folded_items;
    size_t rows; /* of effects or processes, in each call or phase */
    size_t calls;
    size_t sentences; /* in each list */
    size_t review;
    size_t text; /* bytes in each piece of recorded text */
};

struct md_writer {
    struct buffer *out;
    const json_t *report;
    const struct md_detail *detail;
    struct buffer text;
    struct buffer cut;
    json_t *introduced;
};

/* Adds our own markup. Recorded text goes through the others. */
void md_add(struct md_writer *writer, const char *markup);

/* As much of the text as the detail allows. It lasts until the next call. */
struct bytes md_shorten(struct md_writer *writer, struct bytes text);

void md_prose(struct md_writer *writer, struct bytes text, enum markup_place place);
void md_code(struct md_writer *writer, struct bytes text, enum markup_place place);

/* Adds what was composed in `writer->text` as prose, and empties that. */
void md_text(struct md_writer *writer);

/* Adds a claim's FILE:LINE under that key. */
void md_place(struct md_writer *writer, const json_t *claim, const char *key,
              enum markup_place place);

/* How many elements a limit lets through, and a line that admits to the rest. */
size_t md_shown(const json_t *array, size_t limit);
void md_left_out(struct md_writer *writer, const json_t *array, size_t limit, const char *noun);

/* A line of prose after the markup `opening`, unless it is empty; and one for each sentence. */
void md_item(struct md_writer *writer, const char *opening, struct bytes text);
void md_items(struct md_writer *writer, const char *opening, const json_t *sentences);

/* Lines of code, each after `opening`, which has to indent it. */
void md_verbatim(struct md_writer *writer, const char *opening, const json_t *lines);

/* activity.c */
void md_calls(struct md_writer *writer, const char *title, const json_t *calls);
void md_phases(struct md_writer *writer);

#endif
