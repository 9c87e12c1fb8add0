/* Finds the ports and addresses that a server is told of, and has the stand-in serve them. */
#ifndef CAPTURE_NETWORK_NAMED_H
#define CAPTURE_NETWORK_NAMED_H

#include "capture/network/addresses.h"
#include "mcpsift/options.h"

/* Settings or arguments: URLs, HOST:PORT, addresses, and numbers whose name ends in "port". */
void named_serve_values(struct served_addresses *addresses, json_t *values);

/* The URLs in a reply, but for the loopback's. Both `addresses` and `headers` may be NULL. */
void named_serve_reply(struct served_addresses *addresses, const struct words *headers,
                       struct bytes body);

#endif
