/* What the policy knows about one path. */
#ifndef JUDGE_EFFECTS_SITE_H
#define JUDGE_EFFECTS_SITE_H

#include "judge/effects/context.h"

struct site {
    const struct place *is[PLACE_KIND_COUNT]; /* NULL for each kind that it is not */
};

void site_find(struct site *site, struct context *context, struct bytes path);

/* For a single question about a path. */
const struct place *site_place(struct context *context, struct bytes path, enum place_kind kind);

/* Whether a directory is too broad to belong to one program, or to be meant as a whole. */
bool site_is_shared(struct context *context, struct bytes directory);

#endif
