/* The rows of one table of an SQLite database, as records. */
#ifndef INPUT_COMMON_DATABASE_H
#define INPUT_COMMON_DATABASE_H

#include "input/reader.h"

#define DATABASE_MARK BYTES("SQLite format 3\0")

struct database;

/* Whether a recording that starts like this is a database. */
bool database_begins(struct bytes head);

/* NULL, with the reader's error set, if the source lacks the plan's table. */
struct database *database_open(struct reader *reader, const struct records_plan *plan);
void database_close(struct database *database);

/*
 * Rows come in order of time, each as an object with its rowid for a line. A column NAME_json
 * becomes the member NAME. False at the end, or with the reader's error set.
 */
bool database_next(struct database *database, struct record *record);

#endif
