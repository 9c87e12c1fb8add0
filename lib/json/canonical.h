/*
 * The RFC 8785 form of a value and its digest. The form is extended so that different values never
 * share one: an integer literal that the RFC would round, NaN, infinities and invalid bytes stay as
 * written, a lone surrogate is a lower-case \udxxx, and equal keys are all kept, in their order.
 */
#ifndef JSON_CANONICAL_H
#define JSON_CANONICAL_H

#include "base/digest.h"
#include "json/wire.h"

/* Appends the form to `out`. */
void canonical_write(struct buffer *out, const struct wire *value);

struct digest canonical_digest(const struct wire *value);

/* Appends an object's keys, as a JSON array in canonical order. */
void canonical_write_keys(struct buffer *out, const struct wire *object);

/* A key that some object in `value` has twice, or NULL. */
const struct wire *canonical_find_duplicate(const struct wire *value);

#endif
