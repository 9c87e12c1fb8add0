/* A request taken apart: its path, query and headers, and its body as JSON, a form or multipart. */
#ifndef ASSEMBLE_HTTP_PARTS_H
#define ASSEMBLE_HTTP_PARTS_H

#include "input/event.h"

enum request_place {
    IN_PATH,
    IN_QUERY,
    IN_HEADER,
    IN_BODY,
};

/* One value, decoded. A member within another is named "outer.inner". */
struct request_part {
    enum request_place place;
    struct bytes name; /* empty if it has none */
    struct bytes value;
};

/* What the visitor is given lasts only for the call. A value may come again, opened further. */
typedef void request_visitor(void *owner, const struct request_part *part);

void request_visit(const struct http_event *request, request_visitor *visit, void *owner);

/* The same for the strings and numbers of any JSON, as parts of a body. */
void request_visit_json(const struct wire *value, request_visitor *visit, void *owner);

/* SCHEME://HOST[:PORT]/PATH, with no login, query or default port. */
struct bytes request_target(struct arena *arena, struct bytes text);

/* HTTP/1 as a trace shows it, when it is not inside TLS. */

/* Whether a request begins with these bytes. */
bool plain_http_begins(struct bytes text);

/* The request in `text`, which may be cut short. `endpoint` is HOST:PORT, where it was sent. */
struct http_event plain_http_read(struct arena *arena, struct bytes text, struct bytes endpoint);

/* The status of the response that begins with these bytes, or 0. */
int64_t plain_http_status(struct bytes text);

#endif
