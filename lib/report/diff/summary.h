/* What a diff says before its details: how many things differ, and what that comes to. */
#ifndef REPORT_DIFF_SUMMARY_H
#define REPORT_DIFF_SUMMARY_H

#include "judge/compare/differences.h"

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

#endif
