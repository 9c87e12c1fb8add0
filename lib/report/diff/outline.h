/* The differences of a comparison, gathered in the order in which a reader wants them. */
#ifndef REPORT_DIFF_OUTLINE_H
#define REPORT_DIFF_OUTLINE_H

#include "judge/compare/differences.h"

/*
 * A new object. Declarations, calls and effects are the lines of differences_line that stand at
 * `least` or above, each with `text`, and `mark`: "+" only on the right, "-" only on the left, "~"
 * different, "?" varying within a side, and " " the same.
 *
 *   title, summary      in words
 *   differences         how many there are, changed inputs included
 *   changes, warnings   of inputs_changed and differences_warnings
 *   contract            declarations
 *   novelties           effects with hosts and programs that only the right side has
 *   groups              [{heading, call, effects}] for each call, then each phase
 */
json_t *diff_outline_build(const struct comparison *comparison, enum standing least);

/* Writes an outline for a terminal. */
struct page;
void diff_outline_write(struct page *page, const json_t *outline);

#endif
