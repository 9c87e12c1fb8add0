/* What the parts of the report for a terminal share. Text is composed in the page's draft. */
#ifndef REPORT_TEXT_WRITER_H
#define REPORT_TEXT_WRITER_H

#include "report/page.h"
#include "json/tree.h"

enum {
    INDENT = 2,
    LABEL_WIDTH = 9,
};

struct text_writer {
    const json_t *report;
    bool all;
    bool has_folded;
    struct page page;

    /* The tools whose contract has been shown. */
    json_t *introduced;
};

/* A claim's FILE:LINE under that key, and its "2/3". The second uses the draft. */
struct bytes text_place(const struct text_writer *writer, const json_t *claim, const char *key);
struct bytes text_share(struct text_writer *writer, const json_t *claim);

void text_section(struct text_writer *writer, const char *title);

/* Writes wrapped lines at an indent, unless the text is empty. */
void text_prose(struct text_writer *writer, size_t indent, enum style style, struct bytes text);

/* Goes to the column for the marks beside a heading, on the next line if this one is past it. */
void text_begin_marks(struct text_writer *writer);

/* activity.c */
void text_calls(struct text_writer *writer, const char *title, const json_t *calls);
void text_phases(struct text_writer *writer);

#endif
