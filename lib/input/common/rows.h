/* The records of a log that comes either as JSON or as one table of an SQLite database. */
#ifndef INPUT_COMMON_ROWS_H
#define INPUT_COMMON_ROWS_H

#include "input/common/records.h"

struct rows_plan {
    struct records_plan json;
    const char *table;
    const char *time_column;
};

/* A zeroed struct is ready. */
struct rows {
    struct records records;
    struct database *database;
    bool begun;
};

/* Whether the recording is an SQLite database. */
bool rows_in_database(struct bytes head);

/*
 * The next record. A table's rows come in order of time, each as an object with its rowid for a
 * line; a column NAME_json becomes the member NAME. False at the end, or with the reader's error
 * set.
 */
bool rows_next(struct rows *rows, struct reader *reader, const struct rows_plan *plan,
               struct record *record);

void rows_free(struct rows *rows);

#endif
