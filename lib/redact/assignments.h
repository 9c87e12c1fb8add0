/*
 * A secret's name beside its value in free text: `DB_PASSWORD=x`, `Authorization: Bearer x`,
 * `--api-key x`, `?token=x`, `<password>x</password>`, `'secret': 'x'`, "the password is x".
 */
#ifndef REDACT_ASSIGNMENTS_H
#define REDACT_ASSIGNMENTS_H

#include "redact/cues.h"
#include "redact/marks.h"

void assignments_add_cues(struct cues *cues);

/* Marks the value of the name of which `word` is a part. Returns where the next name may begin. */
const char *assignments_mark(struct marks *marks, struct bytes text, struct bytes word);

#endif
