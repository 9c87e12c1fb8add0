/* Long random labels in host names, which can hold a secret and differ from run to run. */
#ifndef JUDGE_COMPARE_HOSTS_H
#define JUDGE_COMPARE_HOSTS_H

#include "base/buffer.h"

/*
 * Appends a host name or HOST:PORT. A random label becomes "[48 characters]", and one that holds a
 * placeholder "[redacted]". With `as_glob` both become "*".
 */
void hosts_write_name(struct buffer *out, struct bytes host, bool as_glob);

/* Appends prose, doing that to whatever looks like a host name in it. */
void hosts_write(struct buffer *out, struct bytes text, bool as_glob);

#endif
