/* Spans that follow OpenTelemetry's conventions for MCP. */
#ifndef INPUT_OTLP_SPAN_H
#define INPUT_OTLP_SPAN_H

#include "input/reader.h"

enum {
    SPAN_ID_LIMIT = 32,
};

/* In lower case, and empty if there is none. */
struct span_id {
    char text[SPAN_ID_LIMIT + 1];
};

/* It points into its record and the reader's arena. */
struct span {
    const struct wire *record;
    struct span_id trace;
    struct span_id id;
    struct span_id parent;
    struct moment start;
    struct moment end;
    bool is_receiver;           /* of kind SERVER */
    const struct wire *failure; /* the status, if it is an error */

    struct bytes method; /* absent unless the span is of MCP */
    struct bytes tool;
    struct bytes request_id;
    struct bytes session;

    /* For the caller to set. */
    struct bytes service;
    uint64_t line;
};

struct span span_read(struct reader *reader, const struct wire *record);

/* The text of a string or integer attribute of a span or resource, or absent. */
struct bytes span_attribute(struct reader *reader, const struct wire *owner, const char *key);

/*
 * Emits the call or notification that `span` stands for. `twin` is the receiver's span of the same
 * one, or NULL.
 */
void span_emit(struct reader *reader, const struct span *span, const struct span *twin);

#endif
