/*
 * The rows of a summary. They wait in a temporary file, since no row is complete until all are
 * known, and the descriptions of a thousand servers are too much to hold.
 */
#ifndef REPORT_SUMMARY_ROSTER_H
#define REPORT_SUMMARY_ROSTER_H

#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "report/summary/owners.h"
#include "report/summary/row.h"

struct roster_entry {
    off_t offset;
    size_t size;
};

struct roster {
    FILE *file;
    off_t size;
    struct error *error;
    struct buffer text;

    struct {
        struct roster_entry *items;
        size_t count;
        size_t capacity;
    } rows[ROW_RESULT_COUNT];
    size_t count;
    struct owners owners;

    /* Once it is complete. */
    json_t *shared;          /* from owners_list_shared */
    size_t lacking_contract; /* rows whose descriptions are known only in part */
};

/* Close it in any case. Later failures also go to `error`. */
bool roster_open(struct roster *roster, struct error *error);
void roster_close(struct roster *roster);

void roster_add(struct roster *roster, const json_t *row);

/* Finds the overlaps. No row can be added afterwards. */
void roster_complete(struct roster *roster);

/* A new reference to a row: the worst first, and otherwise as they were added. */
json_t *roster_row(struct roster *roster, size_t index);

/* That of the worst row. */
enum row_result roster_result(const struct roster *roster);

#endif
