/* The calls and notifications that spans stand for. */
#ifndef INPUT_OTLP_CALL_H
#define INPUT_OTLP_CALL_H

#include "input/otlp/span.h"

/*
 * Emits the call or notification that `span` stands for. `twin` is the receiver's span of the same
 * one, or NULL.
 */
void span_emit(struct reader *reader, const struct span *span, const struct span *twin);

#endif
