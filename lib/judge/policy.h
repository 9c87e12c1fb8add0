/* The built-in policy, extended by the user's file if there is one. */
#ifndef JUDGE_POLICY_H
#define JUDGE_POLICY_H

#include "json/document.h"

enum {
    POLICY_VERSION = 1,
};

struct policy;

/* `path` may be NULL. Returns NULL with `error` set if the file has a mistake. */
struct policy *policy_load(const char *path, struct error *error);

/* The same for a document, which may be NULL. The policy takes it over, also on failure. */
struct policy *policy_new(struct document *user, struct error *error);
void policy_free(struct policy *policy);

/* The user's file, or NULL. `check` and `redact` read and check their own sections of it. */
const struct document *policy_user_document(const struct policy *policy);

/* Every policy and thread shares it, until the process ends. */
const struct document *policy_builtin_document(void);

/* The built-in policy as it was written. */
struct bytes policy_builtin_text(void);

#endif
