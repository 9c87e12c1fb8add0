/* Made-up values in the shape of real ones, so that a program which checks them goes on. */
#ifndef CAPTURE_SANDBOX_IMITATE_H
#define CAPTURE_SANDBOX_IMITATE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"
#include "redact/parts.h"

/* A value that is in several files gets one decoy. A zeroed struct is ready. */
struct imitator {
    struct table decoys;
    struct arena arena;
    size_t key_count;
};

/* Appends `text` with a decoy for each of its `parts`. */
void imitate_text(struct imitator *imitator, struct buffer *out, struct bytes text,
                  const struct secret_parts *parts);

void imitator_free(struct imitator *imitator);

#endif
