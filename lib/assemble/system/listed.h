/* The paths that files of settings name, so that a later use of one can be traced to its setting.
 */
#ifndef ASSEMBLE_SYSTEM_LISTED_H
#define ASSEMBLE_SYSTEM_LISTED_H

#include "base/buffer.h"

enum {
    LISTED_LIMIT = 64,
};

struct listed_path {
    int64_t reader; /* a pid */
    struct buffer file;
    struct buffer path;
};

/* The latest ones. A zeroed struct is empty. */
struct listed_paths {
    struct listed_path items[LISTED_LIMIT];
    size_t count; /* of all that there have been */
};

/* Takes text that a process has read from `file`. */
void listed_learn(struct listed_paths *listed, int64_t reader, struct bytes file,
                  struct bytes text);

/* The file in which that process has read `path`, or a directory above it. Absent if none. */
struct bytes listed_find(const struct listed_paths *listed, int64_t reader, struct bytes path);

void listed_free(struct listed_paths *listed);

#endif
