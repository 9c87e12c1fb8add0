/* Makes the paths in a log absolute, and follows the links and mounts that the log has shown. */
#ifndef ASSEMBLE_SYSTEM_PATHS_H
#define ASSEMBLE_SYSTEM_PATHS_H

#include "base/table.h"
#include "input/system_event.h"

struct process;
struct system;

enum {
    PATH_LIMIT = 8192,
    LINK_SIZE_LIMIT = 4096,
};

/* A zeroed struct knows no links. */
struct paths {
    struct table links;
    size_t links_size;
    bool has_mounts;

    /* The lengths of the links' paths and how they end, which spare most looks in the table. */
    uint64_t endings[LINK_SIZE_LIMIT + 1];
    uint16_t sizes[LINK_SIZE_LIMIT];
    size_t size_count;
    struct buffer walked;
    struct buffer ahead;
};

/* Text lies in the event or in the system's arena. */
struct resolved {
    struct bytes target; /* absent if the log does not say enough */
    struct bytes named;  /* absent if it is the same */
    struct handle *via;  /* the descriptor that a name such as /dev/stdout stands for */
};

struct resolved paths_resolve(struct system *system, struct process *process,
                              const struct system_path *path, bool follow);

/* The target for a path that the kernel has resolved. */
struct bytes paths_shown(struct system *system, struct process *process, struct bytes shown);

/* Learns the working directory, from any line that shows it. */
void paths_learn_cwd(struct system *system, struct process *process, struct bytes cwd);

/* `content` is as the link holds it, or else the absolute source of a mount. */
void paths_learn_link(struct system *system, struct bytes path, struct bytes content, bool mount);

/* A link at `path`, if there is one, moves to `new_path`, or goes if that is absent. */
void paths_move_link(struct system *system, struct bytes path, struct bytes new_path);

void paths_free(struct paths *paths);

#endif
