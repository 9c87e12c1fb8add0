/* A loopback port, in our own network or in a sandbox's. */
#ifndef CAPTURE_HTTP_PORT_H
#define CAPTURE_HTTP_PORT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    PORT_SOCKETS_AT_ONCE = 64,
};

/* As socket(2) takes them. */
struct socket_kind {
    int family;
    int type;
    int protocol;
};

/* The network namespace of the process `resident`, or -1. */
int port_open_network(pid_t resident);

/*
 * Makes sockets in such a namespace. This is the whole bridge into a sandbox: nothing runs inside
 * it, and nothing in it can connect outwards. False, with errno set and none made, on failure.
 */
bool port_make_sockets(int network, struct socket_kind kind, int *sockets, size_t count);

/* A TCP socket in the network of the process `resident`, or in ours if that is 0; or -1. */
int port_open_socket(pid_t resident, int family);

/* Whether something there accepts connections, over IPv4 or IPv6. */
bool port_is_open(pid_t resident, uint16_t port);

/* A socket that is bound to a free loopback port of ours and does not listen; or -1. */
int port_reserve(uint16_t *port);

#endif
