/* Visits what lies under a path. No link is followed. */
#ifndef CAPTURE_SANDBOX_WALK_H
#define CAPTURE_SANDBOX_WALK_H

#include <sys/stat.h>

#include "mcpsift/error.h"

enum walk_answer {
    WALK_ON,
    WALK_SKIP, /* what is in this directory */
    WALK_STOP,
};

typedef enum walk_answer walk_visitor(void *owner, const char *path, const struct stat *status);

/* `root` comes first, and may be a file. False if it was stopped, or with `error` set. */
bool walk_tree(const char *root, walk_visitor *visit, void *owner, struct error *error);

#endif
