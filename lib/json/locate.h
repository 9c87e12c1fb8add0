/* Saying where a scanned value lies. */
#ifndef JSON_LOCATE_H
#define JSON_LOCATE_H

#include "json/wire.h"

/*
 * Appends `name` and the JSON path from `root` down to `value`, as in $.rows[2]["odd key"]. A key
 * has the path of its value.
 */
void locate_write(struct buffer *out, const char *name, const struct wire *root,
                  const struct wire *value);

#endif
