#include "input/common/rows.h"

#include "input/common/database.h"

#define DATABASE_MARK BYTES("SQLite format 3\0")

bool rows_in_database(struct bytes head)
{
    return bytes_equal(bytes_head(head, DATABASE_MARK.size), DATABASE_MARK);
}

bool rows_next(struct rows *rows, struct reader *reader, const struct rows_plan *plan,
               struct record *record)
{
    if (!rows->begun && rows_in_database(source_peek(reader->source, DATABASE_MARK.size))) {
        rows->database = database_open(reader, plan->table, plan->time_column);
        if (!rows->database)
            return false;
    }
    rows->begun = true;

    if (rows->database)
        return database_next(rows->database, reader, record);

    while (records_next(&rows->records, reader, &plan->json, record)) {
        if (record->kind == RECORD_ITEM)
            return true;
    }
    return false;
}

void rows_free(struct rows *rows)
{
    records_free(&rows->records);
    database_close(rows->database);
}
