/* Bytes both ways between two sockets, either of which may carry TLS. Needs libssl. */
#ifndef CAPTURE_NETWORK_RELAY_H
#define CAPTURE_NETWORK_RELAY_H

#include <openssl/ssl.h>
#include <stdatomic.h>

#include "mcpsift/bytes.h"

/* The socket does not block. */
struct relay_end {
    int socket;
    SSL *tls;    /* or NULL */
    int awaited; /* events for poll */
};

/* How long nothing may happen, in seconds. Once `is_stopping` is set, it is a second at most. */
struct patience {
    double seconds;
    const atomic_bool *is_stopping;
};

enum {
    RELAY_ENDED = 0,
    RELAY_TIMED_OUT = -1,
};

/* False if it fails or takes too long. OpenSSL's queue of errors then says why. */
bool relay_shake_hands(struct relay_end *end, struct patience patience);

/* Waits for bytes and copies some, which stay to be read. Returns how many, or one of the above. */
ssize_t relay_peek(struct relay_end *end, char *out, size_t room, struct patience patience);

/* Returns when both have ended. `notice` is shown each piece from `client` before it goes on. */
void relay_run(struct relay_end *client, struct relay_end *other, struct patience patience,
               void (*notice)(void *owner, struct bytes piece), void *owner);

/* Closes it. */
void relay_end_free(struct relay_end *end);

#endif
