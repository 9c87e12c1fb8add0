/*
 * The secrets that a run says it has, as against those that are found in its text: its variables,
 * the credentials on the server's command line, and the values that steps list in `secrets`.
 */
#ifndef REDACT_GIVEN_H
#define REDACT_GIVEN_H

#include "judge/effects/context.h"
#include "redact/parts.h"
#include "redact/secrets.h"
#include "redact/settings.h"
#include "step/step.h"

/* Set the first three, which are borrowed, and zero the rest. */
struct given {
    struct secrets *secrets;
    struct redact_settings *settings;
    const struct policy *policy;

    struct context context; /* to tell which files are files of secrets */
    struct secret_parts parts;
    struct buffer scratch;
};

/* Takes each step in order, and removes its `secrets`. */
void given_take(struct given *given, struct step *step);

void given_free(struct given *given);

#endif
