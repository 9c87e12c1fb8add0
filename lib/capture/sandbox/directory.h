/* Directory trees that a server may have made or changed. No link in them is ever followed. */
#ifndef CAPTURE_SANDBOX_DIRECTORY_H
#define CAPTURE_SANDBOX_DIRECTORY_H

#include <sys/stat.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/*
 * Makes `to` a copy of `from`, with modes and times. Links are copied as links. Left out are
 * sockets, pipes and devices, run directories, and the paths in `left_out`, which may be NULL.
 */
bool copy_tree(const char *from, const char *to, const struct words *left_out, struct error *error);

/* Removes the tree if it is there, whatever its modes and depth. */
void copy_remove(const char *path);

enum walk_answer {
    WALK_ON,
    WALK_SKIP, /* what is in this directory */
    WALK_STOP,
};

typedef enum walk_answer walk_visitor(void *owner, const char *path, const struct stat *status);

/* `root` comes first, and may be a file. False if it was stopped, or with `error` set. */
bool walk_tree(const char *root, walk_visitor *visit, void *owner, struct error *error);

#endif
