/*
 * What the stand-ins of one audit share: the certificate authority, the hosts that are let through
 * and the recorded replies. Once it is open, any thread may use it.
 */
#ifndef CAPTURE_NETWORK_NETWORK_H
#define CAPTURE_NETWORK_NETWORK_H

#include "capture/network/replies.h"

#if defined(HAVE_LIBSSL) && defined(HAVE_LIBMICROHTTPD)
#define HAS_STAND_IN 1
#else
#define HAS_STAND_IN 0
#endif

#define STAND_IN_MISSING                                                                           \
    "this build has no stand-in for the network; install libssl-dev and libmicrohttpd-dev and "    \
    "build again"

struct allowed_host {
    const char *name; /* in lower case */
    uint16_t port;    /* 0 for any that is served */
};

struct audit_network {
    struct authority *authority;
    struct buffer trusted; /* the certificates that a sandbox gets, as PEM */
    struct recorded_replies replies;

    struct {
        struct allowed_host *items;
        size_t count;
        size_t capacity;
    } allowed;
    bool uses_curl;

    struct arena arena;
};

/* Starts from a zeroed struct. Free it in any case. */
bool network_open(struct audit_network *network, const struct words *allowed_hosts,
                  const struct words *replies, struct error *error);
void network_free(struct audit_network *network);

/* The --allow-host that lets a connection to that name or address through, or NULL. */
const struct allowed_host *network_allowed(const struct audit_network *network, const char *name,
                                           uint16_t port);

#endif
