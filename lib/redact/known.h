/*
 * The stage that follows the values in files of secrets into the steps that repeat them.
 *
 * Only the reader of a trace sees a file's bytes, and redaction may be two programs further down a
 * pipe. So a step that holds such a value says so in `secrets`. A value that no step repeats is
 * written nowhere, and the stream shows nothing that it would not have shown anyway.
 */
#ifndef REDACT_KNOWN_H
#define REDACT_KNOWN_H

#include "mcpsift/sink.h"

struct sink *known_stage_new(struct sink *next);

/* Writes the gap that says that secrets were forgotten, in the run of `end`. */
void known_admit_forgetting(struct sink *sink, const struct step *end);

#endif
