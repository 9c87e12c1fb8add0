/* The `connect` effect of a socket, and the name of its host. */
#ifndef ASSEMBLE_SYSTEM_CONNECTION_H
#define ASSEMBLE_SYSTEM_CONNECTION_H

#include "assemble/system/process.h"

enum {
    DNS_PORT = 53,
};

struct socket {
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
    struct postponed connection;
    bool is_held;
    uint64_t mark; /* the occasion on which it was last added */

    unsigned writes;
    bool is_proxied;
};

/* Whether the address is of a kind that steps show. */
bool address_has_target(struct address address);

/* HOST:PORT or unix:PATH, in the system's arena. */
struct bytes address_target(struct system *system, struct process *process, struct address address);

bool connection_is_to(const struct socket *socket, struct address address);
bool connection_is_to_resolver(const struct system *system, const struct socket *socket);

/* Holds back a new effect, after settling the socket's last. */
void connection_begin(struct system *system, struct process *process, struct socket *socket,
                      const struct event *event, struct address address);

/* Changes the result of an effect that is held back. */
void connection_set_result(struct socket *socket, bool failed, struct bytes error);

/* Notes bytes that are sent, and returns the entry that they belong to, or NULL. */
struct entry *connection_send(struct system *system, struct process *process, struct socket *socket,
                              const struct event *event, struct bytes data);

/* These end the holding back. The effect is added always, never, or if it is worth a line. */
void connection_add(struct system *system, struct socket *socket);
void connection_drop(struct system *system, struct socket *socket);
void connection_settle(struct system *system, struct socket *socket);

void connections_settle(struct system *system);

#endif
