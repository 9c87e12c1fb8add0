/*
 * The way out for recorded text into GitHub's Markdown. A backslash does not stop GitHub from
 * making mentions, issue links, addresses, emoji or mathematics of text, and a code span does. So
 * whatever is not a plain word goes into one.
 */
#ifndef REPORT_MARKDOWN_ESCAPE_H
#define REPORT_MARKDOWN_ESCAPE_H

#include "base/buffer.h"

enum markup_place {
    MARKUP_IN_LINE,
    MARKUP_IN_CELL, /* where a bar would end the cell, even inside a code span */
};

/* Appends the text as one code span. Empty text gives nothing. */
void markup_code(struct buffer *out, struct bytes text, enum markup_place place);

/* Appends prose, with a code span around each word that could mean something. */
void markup_prose(struct buffer *out, struct bytes text, enum markup_place place);

#endif
