/*
 * The differences of a comparison, in the order in which a reader wants them. Declarations, calls
 * and effects are the lines of differences_line that the summary shows, each with `text`, and
 * `mark`:
 * "+" only on the right, "-" only on the left, "~" different, "?" varying within a side, and " "
 * the same. They are made one at a time, since there may be hundreds of thousands.
 */
#ifndef REPORT_DIFF_OUTLINE_H
#define REPORT_DIFF_OUTLINE_H

#include "report/diff/summary.h"

enum outline_part {
    OUTLINE_DECLARATION,
    OUTLINE_NOVELTY, /* an effect with a host or program that only the right side has */
    OUTLINE_GROUP,   /* {heading, call} for each call, then {heading} for each phase */
    OUTLINE_EFFECT,  /* of the group before it */
};

/* The line is only lent. */
typedef void outline_visitor(void *context, enum outline_part part, json_t *line);

void diff_outline_visit(const struct diff_summary *summary, outline_visitor *visit, void *context);

/* All of it in a new object: `changes`, `warnings`, `contract`, and `groups` with their `effects`.
 */
json_t *diff_outline_build(const struct comparison *comparison, enum standing least);

/* Writes the summary and the outline for a terminal. */
struct page;
void diff_outline_write(struct page *page, const struct diff_summary *summary);

#endif
