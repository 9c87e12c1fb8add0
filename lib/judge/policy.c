#include "judge/policy.h"

#include "base/memory.h"

struct policy {
    struct document *user;
};

struct policy *policy_load(const char *path, struct error *error)
{
    struct document *user = path ? document_load(path, error) : NULL;

    if (path && !user)
        return NULL;

    struct policy *policy = memory_new(sizeof *policy);

    policy->user = user;
    return policy;
}

void policy_free(struct policy *policy)
{
    if (policy)
        document_free(policy->user);
    free(policy);
}

const struct document *policy_user_document(const struct policy *policy)
{
    return policy->user;
}
