/* Tells what a connection carries, opens its TLS, and hands it on. Needs a build with a stand-in.
 */
#ifndef CAPTURE_NETWORK_CONNECTION_H
#define CAPTURE_NETWORK_CONNECTION_H

#include "capture/network/served.h"

/* Set the first three and zero the rest. It returns at the end, and leaves the socket open. */
void connection_serve(struct client_connection *connection);

#endif
