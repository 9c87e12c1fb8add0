/*
 * What a summary keeps of one report. A row is the JSON object that mcpsift-summary(1) describes,
 * and until the overlaps are known it also has:
 *
 *   identity  equal for audits of one server
 *   offers    the names of its tools, as the keys of an object
 *   texts     its descriptions, as {in, text}
 *   inputs    the names of its tools' parameters, as the keys of an object
 */
#ifndef REPORT_SUMMARY_ROW_H
#define REPORT_SUMMARY_ROW_H

#include <jansson.h>

#include "mcpsift/bytes.h"
#include "mcpsift/error.h"

/* The results that a row can have, the worst first. */
enum row_result {
    ROW_UNREADABLE,
    ROW_REVIEW,
    ROW_INCONCLUSIVE,
    ROW_CLEAN,
    ROW_RESULT_COUNT,
};

struct row_result_words {
    const char *name; /* the row's `status` */
    const char *phrase;
    enum status status;
};

extern const struct row_result_words row_results[ROW_RESULT_COUNT];

/* The members of a report, and of each of its `calls`, that a row is made from. Both end in NULL.
 */
extern const char *const row_sources[];
extern const char *const row_call_sources[];

/* A new row. The report may come from a file, so nothing is assumed of its shape. */
json_t *row_of_report(struct bytes audit, const json_t *report);

/* A new row for an audit that has no report. */
json_t *row_without_report(struct bytes audit, enum row_result result, struct bytes why);

enum row_result row_result(const json_t *row);

/* Removes the members that only the search for overlaps needs. */
void row_trim(json_t *row);

#endif
