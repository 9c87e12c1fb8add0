#include "judge/policy.h"

#include <pthread.h>

#include "base/memory.h"
#include "judge/effects/verdicts.h"
#include "judge/policy/sections.h"

extern const struct bytes embedded_builtin_policy_json;

static struct document *builtin;

static void parse_builtin(void)
{
    builtin = document_parse("the built-in policy", policy_builtin_text(), &(struct error){0});
}

static bool read_document(struct policy *policy, const struct document *document,
                          struct error *error)
{
    static const struct document_key keys[] = {
        {"$schema", DOCUMENT_STRING},
        {"mcpsift_policy", DOCUMENT_NUMBER},
        {"description", DOCUMENT_STRING},
        {"expect_hosts", DOCUMENT_STRINGS},
        {"expect", DOCUMENT_ARRAY},
        {"accept", DOCUMENT_ARRAY},
        {"baseline", DOCUMENT_ARRAY},
        {"contract", DOCUMENT_OBJECT},
        {"contract_text", DOCUMENT_OBJECT},
        {"places", DOCUMENT_ARRAY},
        {"hosts", DOCUMENT_ARRAY},
        {"programs", DOCUMENT_ARRAY},
        {"commands", DOCUMENT_ARRAY},
        {"words", DOCUMENT_OBJECT},
        {"installation_parts", DOCUMENT_STRINGS},
        {"terms", DOCUMENT_OBJECT},
        {"advice", DOCUMENT_OBJECT},
        {"verdicts", DOCUMENT_ARRAY},
        {"rules", DOCUMENT_ARRAY},
        {"steering", DOCUMENT_ARRAY},
        {"limits", DOCUMENT_OBJECT},
        {"controlled_writes", DOCUMENT_OBJECT},
        {"redact", DOCUMENT_OBJECT},
        {0},
    };
    const json_t *root = document_root(document);
    const json_t *version = json_object_get(root, "mcpsift_policy");

    if (version && json_number_value(version) != POLICY_VERSION)
        return document_fail(document, root, "mcpsift_policy", error,
                             "this mcpsift reads policies of version %d", POLICY_VERSION);

    return document_check(document, root, keys, error) &&
           policy_read_knowledge(policy, document, error) &&
           policy_read_entries(policy, document, error);
}

struct policy *policy_new(struct document *user, struct error *error)
{
    struct policy *policy = memory_new(sizeof *policy);

    policy->user = user;

    if (read_document(policy, policy_builtin_document(), error) &&
        (!user || read_document(policy, user, error)))
        policy->verdicts = verdicts_read(policy_builtin_document(), user, error);

    if (policy->verdicts)
        return policy;

    policy_free(policy);
    return NULL;
}

struct policy *policy_load(const char *path, struct error *error)
{
    struct document *user = path ? document_load(path, error) : NULL;

    return path && !user ? NULL : policy_new(user, error);
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;

    glob_set_free(&policy->places);
    glob_set_free(&policy->hosts);
    glob_set_free(&policy->programs);
    glob_set_free(&policy->commands);
    glob_set_free(&policy->targets);
    for (size_t list = 0; list < WORD_LIST_COUNT; list++)
        glob_set_free(&policy->words[list]);

    verdicts_free(policy->verdicts);
    free(policy->installation_parts.items);
    free(policy->entries.items);
    arena_free(&policy->arena);
    document_free(policy->user);
    free(policy);
}

const struct document *policy_user_document(const struct policy *policy)
{
    return policy->user;
}

const struct document *policy_builtin_document(void)
{
    static pthread_once_t parsed = PTHREAD_ONCE_INIT;

    pthread_once(&parsed, parse_builtin);
    return builtin;
}

struct bytes policy_builtin_text(void)
{
    return embedded_builtin_policy_json;
}
