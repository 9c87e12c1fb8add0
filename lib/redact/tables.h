/*
 * Tables in text: CSV, Markdown, and what database clients print. A secret stands under a heading
 * that names it, or in the cell after its name.
 */
#ifndef REDACT_TABLES_H
#define REDACT_TABLES_H

#include "redact/marks.h"

/* `place` is in a word that may name a secret. Returns the end of its line, or of its table. */
const char *tables_mark(struct marks *marks, struct bytes text, const char *place);

#endif
