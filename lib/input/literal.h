/* C string literals, in which strace prints paths and buffers. */
#ifndef INPUT_LITERAL_H
#define INPUT_LITERAL_H

#include "base/buffer.h"

/* The closing quote of a literal whose content begins at `start`, or NULL if `end` comes first. */
const char *literal_end(const char *start, const char *end);

/*
 * Undoes the escapes in a literal's content, and returns how many bytes that gave. It writes no
 * more than `limit` bytes to `out`, and no more than the content has.
 */
size_t literal_decode(struct bytes content, char *out, size_t limit);

#endif
