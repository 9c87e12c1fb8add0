/* SQL's `INSERT INTO t (name, password) VALUES ('a', 'b')`, which is a table of its own sort. */
#ifndef REDACT_INSERTS_H
#define REDACT_INSERTS_H

#include "redact/cues.h"
#include "redact/marks.h"

void inserts_add_cues(struct cues *cues);

/* `keyword` is the word VALUES in `text`. Returns where the rows end. */
const char *inserts_mark(struct marks *marks, struct bytes text, struct bytes keyword);

#endif
