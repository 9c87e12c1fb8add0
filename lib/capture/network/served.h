/* A connection to the stand-in, as all that serve it see it. */
#ifndef CAPTURE_NETWORK_SERVED_H
#define CAPTURE_NETWORK_SERVED_H

#include <pthread.h>

#include "capture/network/archive.h"
#include "capture/network/named.h"
#include "capture/network/network.h"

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

#endif
