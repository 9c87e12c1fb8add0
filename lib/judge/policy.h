/* The built-in policy, extended by the user's file if there is one. */
#ifndef JUDGE_POLICY_H
#define JUDGE_POLICY_H

#include "json/document.h"

struct policy;

/* `path` may be NULL. Returns NULL with `error` set if the file has a mistake. */
struct policy *policy_load(const char *path, struct error *error);
void policy_free(struct policy *policy);

/* The user's file, or NULL. `check` and `redact` read and check their own sections of it. */
const struct document *policy_user_document(const struct policy *policy);

#endif
