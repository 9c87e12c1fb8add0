/*
 * Tables in text: CSV, Markdown, what database clients print, and SQL's INSERT. A secret stands
 * under a heading that names it, or in the cell after its name.
 */
#ifndef REDACT_TABLES_H
#define REDACT_TABLES_H

#include "redact/marks.h"
#include "redact/names.h"

enum {
    SECRET_COLUMN_LIMIT = 16,
};

/* Those whose headings name a secret. A zeroed struct has no column. */
struct secret_columns {
    size_t width; /* all of them */
    size_t count;
    struct {
        size_t place;
        struct secrecy secrecy;
    } secret[SECRET_COLUMN_LIMIT];
};

/* Adds the next column. */
void secret_columns_add(struct secret_columns *columns, struct secrecy secrecy);
struct secrecy secret_columns_get(const struct secret_columns *columns, size_t place);

void tables_add_cues(struct cues *cues);

/* `place` is in a word that may name a secret. Returns the end of its line, or of its table. */
const char *tables_mark(struct marks *marks, struct bytes text, const char *place);

/* `keyword` is the word VALUES in `text`. Returns where the rows end. */
const char *tables_mark_insert(struct marks *marks, struct bytes text, struct bytes keyword);

#endif
