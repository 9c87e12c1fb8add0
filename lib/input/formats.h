/* The table of formats. */
#ifndef INPUT_FORMATS_H
#define INPUT_FORMATS_H

#include "input/reader.h"

/* Ends with NULL. */
extern const struct format *const formats[];

/* An archive of MCP's own messages, and one of the requests that a server made. */
extern const struct format har_format;
extern const struct format http_format;

/* Bare messages, which is what a transcript is when it is nothing more. */
extern const struct format jsonrpc_format;

/* Each returns NULL if no format fits. */
const struct format *format_named(const char *name);
const struct format *format_recognise(struct bytes head);

#endif
