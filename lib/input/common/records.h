/*
 * The JSON records of a log, one at a time, however they are spaced: as JSON Lines, in an array, or
 * in lists inside one large document. Only one record is in memory. A damaged record becomes a gap,
 * and reading resumes at the next one.
 */
#ifndef INPUT_COMMON_RECORDS_H
#define INPUT_COMMON_RECORDS_H

#include "input/reader.h"

/* Where a document keeps its records. Each list of keys ends with NULL, or is NULL. */
struct records_plan {
    const char *const *lists;   /* arrays of records */
    const char *const *through; /* objects, or arrays of objects, on the way to them */
    const char *const *members; /* other values to report whole */

    /* Tells a document from a first record, in a format that has both. NULL if it has one form. */
    bool (*is_document)(const struct wire *first);

    /* Records hold credentials, so a gap never quotes one. */
    bool confidential;
};

enum record_kind {
    RECORD_ITEM,
    RECORD_MEMBER,
    RECORD_OPENING, /* an object begins under a `through` key; it has no value */
};

/* `value` lasts until the next record is read. */
struct record {
    enum record_kind kind;
    const char *key; /* from the plan, or "" outside a document */
    const struct wire *value;
    uint64_t line;
};

enum frame_role {
    FRAME_OBJECT,
    FRAME_OBJECTS,
    FRAME_RECORDS,
    FRAME_IGNORED,
};

struct records_frame {
    enum frame_role role;
    const char *key;
};

/* A zeroed struct is ready. */
struct records {
    struct wire_scanner scanner;
    struct records_frame frames[16];
    size_t depth;
    size_t indent; /* of the next token, or SIZE_MAX if it does not start its line */
    bool begun;
    bool in_document;
    bool any_json;
};

/* False at the end. `plan` is NULL for a format that has no documents, and the same each time. */
bool records_next(struct records *records, struct reader *reader, const struct records_plan *plan,
                  struct record *record);

void records_free(struct records *records);

/* Reports a record or line that is of no use, and lowers the coverage, since it may have been. */
void records_lose(struct reader *reader, uint64_t line, const char *kind, struct bytes text,
                  const char *why);

#endif
