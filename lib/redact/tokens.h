/* Matches the shapes: tokens with an issuer's prefix, JWTs, private keys and the like. */
#ifndef REDACT_TOKENS_H
#define REDACT_TOKENS_H

#include "redact/cues.h"
#include "redact/marks.h"

/* The patterns, each compiled when its prefix is first seen. */
struct tokens;

struct tokens *tokens_new(struct cues *cues);
void tokens_free(struct tokens *tokens);

/* Marks the token whose cue is at `place`, if it is one. Returns where the next may begin. */
const char *tokens_mark(struct tokens *tokens, struct marks *marks, struct bytes text,
                        const struct cue *cue, const char *place);

#endif
