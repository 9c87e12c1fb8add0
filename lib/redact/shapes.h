/* Secrets that fixed text gives away: an issuer's prefix, or the words before them. */
#ifndef REDACT_SHAPES_H
#define REDACT_SHAPES_H

#include "redact/cues.h"
#include "redact/marks.h"

/* The patterns, each compiled when its prefix is first seen. */
struct shapes;

struct shapes *shapes_new(struct cues *cues);
void shapes_free(struct shapes *shapes);

/* Marks the token whose cue is at `place`, if it is one. Returns where the next may begin. */
const char *shapes_mark(struct shapes *shapes, struct marks *marks, struct bytes text,
                        const struct cue *cue, const char *place);

/* How much of the front of `value` says only who issued it, as "ghp_" does. */
size_t shapes_prefix_size(struct bytes value);

#endif
