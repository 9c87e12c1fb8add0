/*
 * The stage that replaces secrets and personal names with placeholders. It holds steps back, so
 * that a secret also leaves the lines before the one that gives it away, unless the run is live.
 */
#ifndef REDACT_REDACT_H
#define REDACT_REDACT_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Borrows its arguments. On a mistake it sets `error`, leaves `next` open and returns NULL. */
struct sink *redact_stage_new(const struct options *options, const struct policy *policy,
                              struct sink *next, struct error *error);

#endif
