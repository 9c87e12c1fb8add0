/*
 * The JSON records of a log, one at a time, however they are spaced: as JSON Lines, in an array, or
 * in lists inside one large document; or the rows of a database. Only one record is in memory. A
 * damaged record becomes a gap, and reading resumes at the next one.
 */
#ifndef INPUT_COMMON_RECORDS_H
#define INPUT_COMMON_RECORDS_H

#include "input/reader.h"

struct records;

/* `plan` is NULL for a format that has no documents. Both arguments are borrowed. */
struct records *records_new(struct reader *reader, const struct records_plan *plan);
void records_free(struct records *records);

/* False at the end, or with the reader's error set. */
bool records_next(struct records *records, struct record *record);

#endif
