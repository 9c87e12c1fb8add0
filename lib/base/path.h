/* Paths as text. Nothing here looks at a file system. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/buffer.h"

/* The last component, and what precedes it ("/" for "/a", empty for "a"). */
struct bytes path_name(struct bytes path);
struct bytes path_parent(struct bytes path);

/* What follows the last dot of the last component. Absent if it has none. */
struct bytes path_extension(struct bytes path);

/* Whether it ends as a file of settings does, such as .ini or .yaml. */
bool path_is_settings(struct bytes path);

/* Whether `path` is `directory` or lies under it, by whole components. False if that is empty. */
bool path_is_within(struct bytes path, struct bytes directory);

/*
 * Replaces `out` with `path` as seen from `directory`, without ".", ".." or doubled slashes. A
 * directory that is not absolute, such as "$PROJECT", keeps any ".." that climbs out of it.
 */
void path_resolve(struct buffer *out, struct bytes directory, struct bytes path);

#endif
