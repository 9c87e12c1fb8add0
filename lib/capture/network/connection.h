/* A connection to the stand-in, and all that serve it. Needs a build with a stand-in. */
#ifndef CAPTURE_NETWORK_CONNECTION_H
#define CAPTURE_NETWORK_CONNECTION_H

#include <pthread.h>

#include "capture/network/addresses.h"
#include "capture/network/archive.h"
#include "capture/network/network.h"
#include "capture/network/relay.h"

enum {
    HELD_LIMIT = 256 << 20,
};

/* What the connections of one run share. */
struct connection_setting {
    const struct audit_network *network;
    struct named_sink named;
    struct http_archive *archive;
    struct scrubber *scrubber;

    /* The server has gone, so nothing is waited for. */
    atomic_bool is_stopping;

    atomic_size_t answered;

    /* The memory that bodies take, and the lock under which one at a time is expanded. */
    atomic_size_t held;
    pthread_mutex_t lock;
    bool *used_replies;
};

/* Changes one body's `share` of that memory to `size`. False if all together take too much. */
static inline bool setting_hold(struct connection_setting *setting, size_t *share, size_t size)
{
    setting->held += size - *share;
    *share = size;
    return setting->held <= HELD_LIMIT;
}

struct client_connection {
    struct connection_setting *setting;
    struct archived_connection ends;
    int socket;

    bool is_tls;
    const struct allowed_host *allowed; /* NULL if it is stood in for */

    /* How many bytes came, after decryption, and how many of them were parts of requests. */
    atomic_size_t received;
    atomic_size_t understood;
};

/* connection.c tells what a connection carries, opens its TLS, and hands it on. */

/* Set the first three and zero the rest. It returns at the end, and leaves the socket open. */
void connection_serve(struct client_connection *connection);

/* requests.c answers and records the HTTP on one connection, as libmicrohttpd reads it. */

/* Answers the requests that come on `socket`, which it takes over, in a thread. NULL on failure. */
struct MHD_Daemon *requests_start(struct client_connection *connection, int socket);

/*
 * The way out to a host that the user allows, from this machine's own network. Its certificate is
 * checked against the system's authorities, or those in SSL_CERT_FILE.
 */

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
