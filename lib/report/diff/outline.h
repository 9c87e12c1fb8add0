/*
 * The differences of a comparison, in the order in which a reader wants them. Declarations, calls
 * and effects are the lines of differences_line that the summary shows, each with `text`, and
 * `mark`:
 * "+" only on the right, "-" only on the left, "~" different, "?" varying within a side, and " "
 * the same. They are made one at a time, since there may be hundreds of thousands.
 */
#ifndef REPORT_DIFF_OUTLINE_H
#define REPORT_DIFF_OUTLINE_H

#include "judge/compare/differences.h"

/* How many things differ, and what that comes to. */
struct diff_summary {
    const struct comparison *comparison;
    enum standing least; /* that is shown */

    /* Of each thing, by its index. */
    enum standing *declarations;
    enum standing *calls;
    enum standing *effects;

    size_t differences; /* changed inputs included */
    enum status status;
    struct buffer title;
    struct buffer result;
    json_t *warnings; /* sentences */
};

/* `doubts` are those of doubts_finish, or NULL. Borrows the comparison. */
void diff_summary_build(struct diff_summary *summary, const struct comparison *comparison,
                        const json_t *doubts, enum standing least);
void diff_summary_free(struct diff_summary *summary);

enum outline_part {
    OUTLINE_DECLARATION,
    OUTLINE_NOVELTY, /* an effect with a host or program that only the right side has */
    OUTLINE_GROUP,   /* {heading, call} for each call, then {heading} for each phase */
    OUTLINE_EFFECT,  /* of the group before it */
};

/* The line is only lent. */
typedef void outline_visitor(void *context, enum outline_part part, json_t *line);

void diff_outline_visit(const struct diff_summary *summary, outline_visitor *visit, void *context);

#endif
