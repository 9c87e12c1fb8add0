/* The table of formats, and what puts one of them to work. */
#ifndef INPUT_FORMATS_H
#define INPUT_FORMATS_H

#include "input/reader.h"

/* Ends with NULL. */
extern const struct format *const formats[];

/* An archive of MCP's own messages, and one of the requests that a server made. */
extern const struct format har_format;
extern const struct format http_format;
extern const struct records_plan har_plan;

/* Bare messages, which is what a transcript is when it is nothing more. */
extern const struct format jsonrpc_format;

/* Each returns NULL if no format fits. */
const struct format *format_named(const char *name);
const struct format *format_recognise(struct bytes head);

/* Borrows all of its arguments. */
struct reader *reader_new(const struct format *format, struct source *source,
                          struct event_sink *sink, struct error *error);

/* Reads one record, or a few, and emits their events. False once there is no more. */
bool reader_advance(struct reader *reader);
void reader_free(struct reader *reader);

#endif
