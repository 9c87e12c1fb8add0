/* Effects on the network: connections with the names of their hosts, lookups and listeners. */
#ifndef ASSEMBLE_SYSTEM_NETWORK_H
#define ASSEMBLE_SYSTEM_NETWORK_H

#include "assemble/system/process.h"

struct socket {
    enum address_family family;
    bool datagram;
    bool accepted;

    struct buffer peer; /* an IP address, or the path of a Unix socket */
    uint16_t peer_port;
    struct buffer local; /* as a target, once it is bound */

    /*
     * The `connect` effect. It is held back until the first bytes have had their chance to name
     * the host, and is used again when a later call sends on the same socket.
     */
    struct postponed connection;
    bool is_held;
    uint64_t mark; /* the occasion on which it was last added */

    unsigned writes;
    bool is_proxied;
};

/* Takes the actions from SOCKET to LOOKUP. */
void network_take(struct system *system, struct process *process, const struct event *event);

/* A handle for a socket that the log shows only as "TCP:[A->B]" or the like. */
struct handle *network_socket_shown(struct bytes shown);

/*
 * Notes bytes that a watched process sends, of which `data` is as much as the log shows. Returns
 * the entry for the effect that they belong to, or NULL.
 */
struct entry *network_send(struct system *system, struct process *process, struct socket *socket,
                           const struct event *event, struct bytes data);

void network_receive(struct system *system, struct socket *socket, const struct bytes_event *bytes);

/* Adds the connections that are held back. */
void network_settle(struct system *system);

/* Adds the connection if it is held back, and frees the socket. */
void network_close(struct system *system, struct socket *socket);

#endif
