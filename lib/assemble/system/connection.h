/* Sockets, the `connect` effect of each, and the name of its host. */
#ifndef ASSEMBLE_SYSTEM_CONNECTION_H
#define ASSEMBLE_SYSTEM_CONNECTION_H

#include "assemble/system/hosts.h"
#include "assemble/system/pending.h"

enum {
    DNS_PORT = 53,
    HOST_SIZE_LIMIT = 1024,
};

/* What the sockets of one log share. */
struct connections {
    struct pending *pending;
    struct hosts hosts;
    struct table held; /* the sockets whose effect is still to be added */
};

struct socket {
    struct connections *connections;
    enum address_family family;
    uint32_t flags; /* those that it was made with */
    bool datagram;
    bool accepted;
    bool has_heard;
    struct buffer peer; /* an IP address, or the path of a Unix socket */
    uint16_t peer_port;
    struct buffer local; /* as a target, once it is bound */

    /*
     * The `connect` effect. It is held back until the first bytes have had their chance to name
     * the host, and is used again when a later call sends on the same socket.
     */
    struct postponed_effect connection;
    bool is_held;
    uint64_t mark; /* the occasion on which it was last added */
    unsigned writes;
    bool is_proxied;
};

struct socket *socket_new(struct connections *connections, enum address_family family,
                          bool datagram);

/* For one that the log shows only as "TCP:[A->B]" or the like. */
struct socket *socket_shown(struct connections *connections, struct bytes shown);

/* Settles its connection, and frees it. */
void socket_close(struct socket *socket);

bool connection_is_to(const struct socket *socket, struct address address);
bool connection_is_to_resolver(const struct socket *socket);

/* Holds back a new effect, after settling the socket's last. */
void connection_begin(struct socket *socket, const struct author *author, const struct event *event,
                      struct address address, struct bytes target);

/* Changes the result of an effect that is held back. */
void connection_set_result(struct socket *socket, bool failed, struct bytes error);

/* Notes bytes that are sent, and returns the effect that they belong to, or NULL. */
struct pending_step *connection_send(struct socket *socket, const struct author *author,
                                     const struct event *event, struct bytes data);

/* These end the holding back. The effect is added always, never, or if it is worth a line. */
void connection_add(struct socket *socket);
void connection_drop(struct socket *socket);
void connection_settle(struct socket *socket);

void connections_settle(struct connections *connections);
void connections_free(struct connections *connections);

#endif
