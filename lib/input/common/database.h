/* One table of an SQLite database, read without changing the file. input/common/rows.h uses it. */
#ifndef INPUT_COMMON_DATABASE_H
#define INPUT_COMMON_DATABASE_H

#include "input/common/records.h"

struct database;

/* NULL, with the reader's error set, if there is no such table or the build lacks SQLite. */
struct database *database_open(struct reader *reader, const char *table, const char *time_column);

bool database_next(struct database *database, struct reader *reader, struct record *record);

/* Takes NULL. */
void database_close(struct database *database);

#endif
