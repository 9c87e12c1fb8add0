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

/* The value of the first header with that name, or absent. */
struct bytes request_header(struct bytes headers, const char *name);

/* SCHEME://HOST[:PORT]/PATH, with no login, query or default port. */
struct bytes request_target(struct arena *arena, struct bytes text);

#endif
