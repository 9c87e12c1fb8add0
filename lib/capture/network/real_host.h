/*
 * The way out to a host that the user allows, from this machine's own network. Its certificate is
 * checked against the system's authorities, or those in SSL_CERT_FILE.
 */
#ifndef CAPTURE_NETWORK_REAL_HOST_H
#define CAPTURE_NETWORK_REAL_HOST_H

#include "capture/network/relay.h"
#include "capture/network/served.h"

/* A request on its way. */
struct real_request;

/*
 * Sends the exchange's request, with `body` as it came, and waits for the reply's headers. NULL,
 * with the exchange's `failure` set, if none come. It borrows the first two.
 */
struct real_request *real_request_send(const struct client_connection *connection,
                                       struct web_exchange *exchange, struct bytes body);

enum {
    REAL_REPLY_ENDED = 0,
    REAL_REPLY_BROKEN = -1,
};

/*
 * Waits for more of the reply's body, which it adds to the exchange too, once the credentials in it
 * are known. Returns its size, or one of the above.
 */
ssize_t real_request_read(struct real_request *request, char *out, size_t room);

void real_request_free(struct real_request *request);

/* For what is not HTTP. With `client`, it speaks TLS with the protocol that was agreed there. */
bool real_host_connect(struct relay_end *end, const struct client_connection *connection,
                       const SSL *client);

#endif
