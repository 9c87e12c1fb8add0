/* URI references, as far as `$id` and `$ref` need them. */
#ifndef JUDGE_SCHEMA_URI_H
#define JUDGE_SCHEMA_URI_H

#include "base/buffer.h"

/* Replaces `out` with `reference` as seen from `base` (RFC 3986, 5.2). Neither has a fragment. */
void uri_resolve(struct buffer *out, struct bytes base, struct bytes reference);

#endif
