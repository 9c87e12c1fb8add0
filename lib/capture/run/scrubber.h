/*
 * Keeps secrets out of what is stored. Each secret has a stand-in: random letters and digits in
 * place of its own, with the same punctuation. Every known spelling of the secret (plain, escaped,
 * URL-encoded, hex, base64) is replaced by the same spelling of the stand-in. Sizes do not change,
 * so a trace stays true to its byte counts and the stand-in can be followed as the secret could.
 *
 * A long and mixed run of letters and digits in a secret is replaced by itself too. Otherwise a
 * secret that is split over two writes, or transformed in another way, is not found.
 * Any thread may use a scrubber.
 */
#ifndef CAPTURE_RUN_SCRUBBER_H
#define CAPTURE_RUN_SCRUBBER_H

#include "base/buffer.h"

enum {
    /* Anything shorter turns up by chance, in times and names. */
    SCRUBBER_SHORTEST = 8,
};

struct scrubber;

struct scrubber *scrubber_new(void);
void scrubber_free(struct scrubber *scrubber);

/* Returns the stand-in, which lasts as long as the scrubber, or NULL if `secret` is too short. */
const char *scrubber_add(struct scrubber *scrubber, struct bytes secret);

/* Adds the value of an HTTP header and its parts, unless the header is known to hold no secret. */
void scrubber_add_header(struct scrubber *scrubber, struct bytes name, struct bytes value);

/* Adds the credentials in a URL, if it has any. */
void scrubber_add_url(struct scrubber *scrubber, struct bytes url);

/* Replaces the secrets in `size` bytes at `text`. */
void scrubber_apply(struct scrubber *scrubber, char *text, size_t size);

/* Whether a variable or parameter of this name usually holds a credential. */
bool scrubber_is_secret_name(struct bytes name);

#endif
