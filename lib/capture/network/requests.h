/* The HTTP on one connection: each request is read by libmicrohttpd, answered and recorded. */
#ifndef CAPTURE_NETWORK_REQUESTS_H
#define CAPTURE_NETWORK_REQUESTS_H

#include "capture/network/served.h"

/* Answers the requests that come on `socket`, which it takes over, in a thread. NULL on failure. */
struct MHD_Daemon *requests_start(struct client_connection *connection, int socket);
void requests_stop(struct MHD_Daemon *daemon);

#endif
