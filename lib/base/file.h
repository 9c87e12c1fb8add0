/* Whole files, in and out. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "mcpsift/options.h"

/* Replaces `out` with the file's bytes. A file of more than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);

/* Writes beside `path` and renames, so that a failure leaves the old file as it was. */
bool file_replace(const char *path, struct bytes contents, mode_t mode, struct error *error);

/* Writes to a stream and flushes it. */
bool file_print(FILE *stream, struct bytes contents, struct error *error);

/* Adds the names in a directory, but for "." and "..", with run2 before run10. */
struct arena;
bool file_list(const char *directory, struct arena *arena, struct words *names,
               struct error *error);

/* A file to write and read back, which has no name and goes when it is closed. NULL on failure. */
FILE *file_open_temporary(struct error *error);

/* False unless it is a regular file that can be read. `path` may be NULL. */
struct digest;
bool file_digest(const char *path, struct digest *digest);

bool file_is_regular(const char *path);
bool file_is_directory(const char *path);

/* Whether both paths lead to one file. */
bool file_is_same(const char *first, const char *second);

#endif
