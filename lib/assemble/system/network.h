/* What a process does with sockets: connections, listeners and lookups. */
#ifndef ASSEMBLE_SYSTEM_NETWORK_H
#define ASSEMBLE_SYSTEM_NETWORK_H

#include "assemble/system/state.h"

/* Takes the actions from SOCKET to LOOKUP. */
void network_take(struct system *system, struct live_process *process, const struct event *event);

/*
 * Notes bytes that a watched process sends, of which `data` is as much as the log shows. Returns
 * the effect that they belong to, or NULL.
 */
struct pending_step *network_send(struct system *system, struct live_process *process,
                                  struct socket *socket, const struct event *event,
                                  struct bytes data);

void network_receive(struct system *system, struct socket *socket, const struct bytes_event *bytes);

#endif
