/* The parts of an http or https URL. */
#ifndef CAPTURE_HTTP_URL_H
#define CAPTURE_HTTP_URL_H

#include "mcpsift/bytes.h"

struct url_parts {
    struct bytes origin; /* all that comes before the path */
    struct bytes host;   /* an IPv6 address keeps its brackets */
    struct bytes path;   /* without the query */
    uint16_t port;
};

/* The parts point into `text`. */
bool url_read(struct bytes text, struct url_parts *url);

bool url_is_loopback(const struct url_parts *url);

/* A port number, 0 included. */
bool url_read_port(struct bytes text, uint16_t *port);

#endif
