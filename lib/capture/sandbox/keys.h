/* Private keys that are made for one audit, since their readers check them. */
#ifndef CAPTURE_SANDBOX_KEYS_H
#define CAPTURE_SANDBOX_KEYS_H

#include "base/buffer.h"

/* Each appends a new key in PEM form. */
void keys_add_openssh(struct buffer *out);
void keys_add_rsa(struct buffer *out);

/* One of the same kind and in the same form as `model`, as far as that can be read. */
void keys_add_like(struct buffer *out, struct bytes model);

#endif
