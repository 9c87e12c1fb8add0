/*
 * Fields that hold the bytes of a sensitive file or of a --secret. A step says that it carries
 * them and not where, so all text that could be theirs goes.
 */
#ifndef REDACT_CARRIED_H
#define REDACT_CARRIED_H

#include "redact/marks.h"
#include "step/step.h"

#define KIND_CONTENTS "contents"

enum carried_as {
    CARRIED_NOWHERE,
    CARRIED_AS_URL,
    CARRIED_AS_NAMES,
    CARRIED_AS_PAYLOAD,
    CARRIED_AS_ARGUMENTS, /* a process's argv */
    CARRIED_AS_HOST,
};

/* A zeroed struct is ready. */
struct carried {
    /* In a run joined from two logs: calls that read a sensitive file, with no bytes to follow. */
    bool lacks_buffers;
    struct table suspect_calls;

    struct wire_scanner scanner;
    struct arena arena;
};

/* Takes each step in order, and says whether it carries anything. */
bool carried_take(struct carried *carried, struct step *step);

/* How the field `name` of a step that carries something may hold it. */
enum carried_as carried_in_field(struct step *step, struct bytes name);

/* Adds the marks for such a field. */
void carried_mark(struct carried *carried, struct marks *marks, struct bytes json,
                  enum carried_as how);

void carried_free(struct carried *carried);

#endif
