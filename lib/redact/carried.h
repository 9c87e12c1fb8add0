/*
 * Fields that hold the bytes of a sensitive file or of a --secret. A step says that it carries
 * them and not where, so all text that could be theirs goes.
 */
#ifndef REDACT_CARRIED_H
#define REDACT_CARRIED_H

#include "redact/marks.h"
#include "step/step.h"

#define KIND_CONTENTS "contents"

enum carrying {
    CARRYING_NOTHING,
    CARRYING_SOMEWHERE,
    CARRYING_KNOWN, /* arguments that spell out known values, which are replaced as such */
};

/* A zeroed struct is ready, and its owner frees the table. */
struct carried {
    /* In a run joined from two logs: calls that read a sensitive file, with no bytes to follow. */
    bool lacks_buffers;
    struct table suspect_calls;

    bool was_redacted; /* the run */
};

/* Takes each step in order, while it still has its `secrets`. */
enum carrying carried_take(struct carried *carried, struct step *step);

/* Adds the marks for one field of a step that carries something. */
void carried_mark(struct marks *marks, struct step *step, const struct step_field *field,
                  enum carrying carrying);

#endif
