/* Bytes on descriptors: whose they are, where they came from and where they go. */
#ifndef ASSEMBLE_SYSTEM_TRAFFIC_H
#define ASSEMBLE_SYSTEM_TRAFFIC_H

#include "assemble/system/handle.h"

/* These are only for processes that are watched. */
void traffic_take_bytes(struct system *system, struct process *process, const struct event *event);

/* Takes COPY and MAP. */
void traffic_take_copy(struct system *system, struct process *process, const struct event *event);
void traffic_take_map(struct system *system, struct process *process, const struct event *event);

/* Adds a write to a standard stream or to a client, which is worth a line only for its flows. */
void traffic_add_carrier(struct system *system, struct process *process,
                         const struct handle *handle, const struct event *event,
                         const struct flow_list *flows);

/* Gives a step `carries` if the strings of a message from the server hold a file's bytes. */
void traffic_mark_message(struct system *system, struct step *step, const struct wire *message);

#endif
