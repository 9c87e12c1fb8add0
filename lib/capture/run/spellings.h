/* The ways in which a value can appear in a recording. */
#ifndef CAPTURE_RUN_SPELLINGS_H
#define CAPTURE_RUN_SPELLINGS_H

#include "base/arena.h"
#include "base/buffer.h"

enum {
    SPELLING_COUNT = 16,
};

/*
 * One spelling, by its number. Changing a letter or digit of the value for another does not
 * change the spelling's size, unless a control character comes before it.
 */
struct bytes spelling_write(struct arena *arena, unsigned spelling, struct bytes value);

/* Appends the value as one component of a URL. */
void spelling_add_url(struct buffer *out, struct bytes value);

#endif
