/* Bytes on descriptors: whose they are, where they came from and where they go. */
#ifndef ASSEMBLE_SYSTEM_TRAFFIC_H
#define ASSEMBLE_SYSTEM_TRAFFIC_H

#include "assemble/system/state.h"

/* Learns the stand-ins for --secret and the decoys of a run directory. A missing file is a gap. */
void traffic_begin(struct system *system);

/* These are only for processes that are watched. The last two take COPY and MAP. */
void traffic_take_bytes(struct system *system, struct live_process *process,
                        const struct event *event);
void traffic_take_copy(struct system *system, struct live_process *process,
                       const struct event *event);
void traffic_take_map(struct system *system, struct live_process *process,
                      const struct event *event);

/* Learns a decoy's bytes as it is opened, since a log does not show those that are mapped.
 * `file` may be NULL. */
void traffic_take_opened(struct system *system, const struct handle *file);

/* Gives a step `carries` if the strings of a message from the server hold a file's bytes. */
void traffic_mark_message(struct system *system, struct step *step, const struct event *event);

#endif
