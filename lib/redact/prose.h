/* The secrets in text that has no structure: each cue goes to the code that knows what follows. */
#ifndef REDACT_PROSE_H
#define REDACT_PROSE_H

#include "redact/finder.h"

void prose_add_cues(struct cues *cues, const struct redact_settings *settings);

/* The first ellipsis, of one character or three, or NULL. */
const char *prose_next_cut(struct bytes text);

/* Adds to the finder's marks. Layers from `depth` on are free to use. */
void prose_search(struct finder *finder, struct bytes text, unsigned depth);

#endif
