/* Credentials that open nothing, in the places where real ones are kept. */
#ifndef CAPTURE_SANDBOX_DECOYS_H
#define CAPTURE_SANDBOX_DECOYS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "json/tree.h"

/* Whose they are, and one of them, in that user's home. */
#define DECOY_USER "sandbox"
#define DECOY_KEY ".ssh/id_ed25519"

/* A new object: each file's path in the home, and its text. */
json_t *decoys_invent(void);

/* Writes them into a home that no server has touched yet. */
bool decoys_plant(json_t *decoys, const char *home, struct error *error);

/* One of the same kind and in the same form as `model`, as far as that can be read. */
void keys_add_like(struct buffer *out, struct bytes model);

#endif
