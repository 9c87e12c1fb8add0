/*
 * A sealed step, less what depends on who made it: the names of files, and the numbers or keyed
 * digits in placeholders.
 */
#ifndef SEAL_ESSENCE_H
#define SEAL_ESSENCE_H

#include "step/step.h"

/* Replaces `out` with text that is only for comparing. */
void essence_write(struct buffer *out, const struct step *step, struct wire_scanner *scanner);

#endif
