/*
 * Fields that hold the bytes of a sensitive file or of a --secret. A step says that it carries
 * them and not where, so all text that could be theirs goes.
 */
#ifndef REDACT_CARRIED_H
#define REDACT_CARRIED_H

#include "redact/marks.h"
#include "step/step.h"

#define KIND_CONTENTS "contents"

/* A zeroed struct is ready, and its owner frees the table. */
struct carried {
    /* In a run joined from two logs: calls that read a sensitive file, with no bytes to follow. */
    bool lacks_buffers;
    struct table suspect_calls;
};

/* Takes each step in order, and says whether it carries anything. */
bool carried_take(struct carried *carried, struct step *step);

/* Adds the marks for one field of a step that does. */
void carried_mark(struct marks *marks, struct step *step, const struct step_field *field);

#endif
