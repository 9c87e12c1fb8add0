/* Sockets, and the listeners and lookups on them. */
#ifndef ASSEMBLE_SYSTEM_NETWORK_H
#define ASSEMBLE_SYSTEM_NETWORK_H

#include "assemble/system/connection.h"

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

/* Adds the connection if it is held back, and frees the socket. */
void network_close(struct system *system, struct socket *socket);

#endif
