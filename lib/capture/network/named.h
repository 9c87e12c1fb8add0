/* Finds the ports and addresses that a server is told of, so that the stand-in serves them. */
#ifndef CAPTURE_NETWORK_NAMED_H
#define CAPTURE_NETWORK_NAMED_H

#include <jansson.h>

#include "mcpsift/bytes.h"
#include "mcpsift/options.h"

/* Takes each that is found. The host is empty for a port by itself, and the port 0 for a host. */
struct named_sink {
    void (*serve)(void *owner, struct bytes host, uint16_t port);
    void *owner;
};

/* Settings or arguments: URLs, HOST:PORT, addresses, and numbers whose name ends in "port". */
void named_in_values(struct named_sink sink, json_t *values);

/* The URLs in a reply, but for the loopback's. `headers` may be NULL. */
void named_in_reply(struct named_sink sink, const struct words *headers, struct bytes body);

#endif
