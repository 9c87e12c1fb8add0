/* HTTP headers as lines of the form "Name: value". */
#ifndef CAPTURE_HTTP_HEADERS_H
#define CAPTURE_HTTP_HEADERS_H

#include "base/arena.h"
#include "mcpsift/options.h"
#include "json/tree.h"

/* False unless the line has a valid name and a value with no line break. */
bool header_split(struct bytes line, struct bytes *name, struct bytes *value);

/*
 * Whether it is valid, and one that a proxy passes on. With the body `decoded`, its coding
 * is not.
 */
bool header_is_passed_on(struct bytes line, bool decoded);

/* A new list of those that are, with their bodies as they came. The caller frees the items. */
struct words headers_passed_on(const struct words *headers);

/* The value of the first header of that name, or an absent span. */
struct bytes headers_find(const struct words *headers, const char *name);

/* Whether each header that a tool's schema asks for is one that the specification allows. */
bool headers_can_mirror(const json_t *tool);

/* Adds those that mirror the body of a stateless request, given the tools that were listed. */
void headers_add_mirrors(struct words *headers, struct arena *arena, const json_t *request,
                         const json_t *tools);

#endif
