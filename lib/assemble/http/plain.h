/* HTTP/1 as a trace shows it, when it is not inside TLS. */
#ifndef ASSEMBLE_HTTP_PLAIN_H
#define ASSEMBLE_HTTP_PLAIN_H

#include "input/event.h"

/* Whether a request begins with these bytes. */
bool plain_http_begins(struct bytes text);

/* The request in `text`, which may be cut short. `endpoint` is HOST:PORT, where it was sent. */
struct http_event plain_http_read(struct arena *arena, struct bytes text, struct bytes endpoint);

/* The status of the response that begins with these bytes, or 0. */
int64_t plain_http_status(struct bytes text);

#endif
