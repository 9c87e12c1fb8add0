/*
 * The addresses and ports at which the stand-in listens, in a sandbox's network. Any thread may add
 * to them.
 *
 * A name gets its address, and that gets its sockets, only when the name is looked up. A socket for
 * all addresses would answer on the loopback too, and keep the server from its own ports.
 */
#ifndef CAPTURE_NETWORK_ADDRESSES_H
#define CAPTURE_NETWORK_ADDRESSES_H

#include <jansson.h>
#include <netinet/in.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "mcpsift/bytes.h"
#include "mcpsift/options.h"

union socket_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

static inline uint16_t socket_address_port(const union socket_address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->four.sin_port
                                                   : address->six.sin6_port);
}

/* It lasts as long as the addresses do. */
struct served_host {
    const char *name; /* or the address itself */
    union socket_address address;
    char address_text[INET6_ADDRSTRLEN];
    bool has_all_ports;
    bool is_shared; /* by the names that came after the limit */
    atomic_size_t https_requests;
};

struct served_port {
    int socket;
    struct served_host *host;
    uint16_t port;
};

struct served_addresses;

/*
 * Gives the network of the process `resident` the range 198.18.0.0/15. Each socket that listens is
 * added to the epoll descriptor `events`, with its `struct served_port`. The port `spared` is left
 * to the server. NULL, with errno set, on failure.
 */
struct served_addresses *addresses_open(pid_t resident, int events, uint16_t spared);
void addresses_free(struct served_addresses *addresses);

/* The address of a name, which listens by the time that this returns. */
struct in_addr addresses_resolve(struct served_addresses *addresses, const char *name);

/* Serves a host at a port, or at all of them if that is 0. An empty host is any name. */
void addresses_add(struct served_addresses *addresses, struct bytes host, uint16_t port);

/* A socket for DNS queries to the loopback, or -1 with errno set. */
int addresses_open_resolver(struct served_addresses *addresses);

/*
 * The inode of the socket that has connected from `client`, which is all that strace can show of a
 * socket in another network. 0 if it has been closed. One thread at a time may ask.
 */
uint32_t addresses_client_inode(struct served_addresses *addresses,
                                const struct served_port *served,
                                const union socket_address *client);

/* A new array of the ports that every name is served at. */
json_t *addresses_ports(struct served_addresses *addresses);

/* Whether it is served without being named. */
bool addresses_is_usual_port(uint16_t port);

/* named.c finds the ports and addresses that a server is told of, so that they are served. */

/* Takes each that is found. The host is empty for a port by itself, and the port 0 for a host. */
struct named_sink {
    void (*serve)(void *owner, struct bytes host, uint16_t port);
    void *owner;
};

/* Settings or arguments: URLs, HOST:PORT, addresses, and numbers whose name ends in "port". */
void named_in_values(struct named_sink sink, json_t *values);

/* The URLs in a reply, but for the loopback's. `headers` may be NULL. */
void named_in_reply(struct named_sink sink, const struct words *headers, struct bytes body);

/* dns.c answers the queries of a sandbox's resolvers. */

enum {
    DNS_PORT = 53,
};

/*
 * Replaces `reply` with the answer to `query`: what `resolve` gives for the name if
 * an IPv4 address is asked for, and otherwise no record. False if the packet is no query.
 */
bool dns_answer(struct bytes query, struct in_addr (*resolve)(void *owner, const char *name),
                void *owner, struct buffer *reply);

#endif
