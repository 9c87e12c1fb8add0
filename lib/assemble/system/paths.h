/*
 * What the paths and descriptors in a call stand for. Paths are made absolute, through the links
 * and mounts that the log has shown.
 */
#ifndef ASSEMBLE_SYSTEM_PATHS_H
#define ASSEMBLE_SYSTEM_PATHS_H

#include "assemble/system/state.h"

/* Text lies in the event or in the log's arena. */
struct resolved {
    struct bytes target; /* absent if the log does not say enough */
    struct bytes named;  /* absent if it is the same */
    struct handle *via;  /* the descriptor that a name such as /dev/stdout stands for */
};

struct links *links_new(void);
void links_free(struct links *links);

struct resolved paths_resolve(struct system *system, struct live_process *process,
                              const struct system_path *path, bool follow);

/* The target for a path that the kernel has resolved. */
struct bytes paths_shown(struct system *system, struct live_process *process, struct bytes shown);

/* What the descriptor stands for, or NULL. What the log shows beside it wins over the table. */
struct handle *paths_handle(struct system *system, struct live_process *process,
                            struct descriptor descriptor);

/* Takes PIPE, DUP, CLOSE, INHERIT and MEMORY. */
void paths_take_descriptors(struct system *system, struct live_process *process,
                            const struct system_event *event);

/* Learns the working directory, from any line that shows it. */
void paths_learn_cwd(struct system *system, struct live_process *process, struct bytes cwd);

/* `content` is as the link holds it, or else the absolute source of a mount. */
void paths_learn_link(struct system *system, struct bytes path, struct bytes content, bool mount);

/* A link at `path`, if there is one, moves to `new_path`, or goes if that is absent. */
void paths_move_link(struct system *system, struct bytes path, struct bytes new_path);

#endif
