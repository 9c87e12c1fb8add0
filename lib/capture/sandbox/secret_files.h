/* The user's own files of secrets, in whatever a sandbox shows, and the decoy for each. */
#ifndef CAPTURE_SANDBOX_SECRET_FILES_H
#define CAPTURE_SANDBOX_SECRET_FILES_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"
#include "judge/effects/context.h"
#include "redact/parts.h"

/* A value that is in several files gets one decoy. A zeroed struct is ready. */
struct imitator {
    struct table decoys;
    struct arena arena;
    size_t key_count;
};

/* Text lies in the arena. */
struct secret_file {
    const char *path;
    const char *copy; /* where the decoy was put in its place, or NULL if it has to be mounted */
    struct bytes decoy;
};

/* Set the first two, which are borrowed, and zero the rest. */
struct secret_files {
    struct arena *arena;
    struct context *context;

    struct secret_file *items;
    size_t count;
    size_t capacity;
    struct table searched;
    struct imitator imitator;
};

/*
 * Adds those at or under `path`, but for the ones that are `spared`. If `copy` is not NULL, it is a
 * copy of `path` that no server has touched yet, and gets the decoys.
 */
bool secret_files_find(struct secret_files *files, const char *path, const char *copy,
                       const struct words *spared, struct error *error);

/* Puts the real file back in a copy, unless a set-up has changed its decoy. */
bool secret_file_restore(const struct secret_file *file, struct arena *arena, struct error *error);

void secret_files_free(struct secret_files *files);

#endif
