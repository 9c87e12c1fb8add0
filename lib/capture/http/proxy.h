/* Stands between a client and an HTTP server, on the loopback, and records their messages. */
#ifndef CAPTURE_HTTP_PROXY_H
#define CAPTURE_HTTP_PROXY_H

#include "capture/client/channel.h"

struct proxy;

/* It borrows its arguments, and adds each credential that passes to `scrubber`. NULL on failure. */
struct proxy *proxy_start(const char *port, const struct endpoint *endpoint,
                          struct transcript *transcript, struct scrubber *scrubber, uint16_t *bound,
                          struct error *error);

/* Breaks off what is under way, and frees the proxy. */
void proxy_stop(struct proxy *proxy);

#endif
