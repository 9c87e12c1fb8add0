/*
 * Steps that are kept until the last run is read, in a third of their size. Most of a step is the
 * same as in the first one of its run with the same fields, so only the rest is stored.
 */
#ifndef JUDGE_COMPARE_PACKING_H
#define JUDGE_COMPARE_PACKING_H

#include "base/table.h"
#include "step/step.h"

/* A zeroed struct is ready. */
struct packer {
    struct table models;
    struct buffer text;
};

/* The result lasts until the next step is packed. A copy of it lasts as long as the packer. */
struct bytes packer_pack(struct packer *packer, const struct step *step);
void packer_free(struct packer *packer);

/* Makes `step` the one that was packed. */
void packed_read(struct step *step, struct bytes packed);

/* The same as a new object, which is empty if `packed` is. */
json_t *packed_to_tree(struct bytes packed);

#endif
