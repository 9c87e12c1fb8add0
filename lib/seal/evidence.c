#include "seal/evidence.h"

#include <stddef.h>
#include <unistd.h>

#include "base/file.h"
#include "judge/policy.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/report.h"
#include "redact/redact.h"
#include "step/step.h"
#include "json/tree.h"

enum {
    POLICY_LIMIT = 64 << 20,
};

/* The policy follows the last run as one more step, when the redactor has seen every secret. */
struct detour {
    struct sink before;
    struct sink after;
    json_t *sent;
    json_t *returned;
    bool is_closing;
};

static void pass_on(struct sink *sink, struct step *step)
{
    sink_put(sink->next, step);
}

static void send_policy(struct sink *sink)
{
    struct detour *detour = (struct detour *)sink;
    struct step step = {0};

    detour->is_closing = true;
    if (detour->sent) {
        step_set_tree(&step, "sealed_policy", detour->sent);
        sink_put(sink->next, &step);
    }
    step_free(&step);
}

static void receive(struct sink *sink, struct step *step)
{
    struct detour *detour = (struct detour *)((char *)sink - offsetof(struct detour, after));

    if (detour->is_closing && !step_has(step, "type"))
        detour->returned = step_tree(step, "sealed_policy");
    else
        sink_put(sink->next, step);
}

/* A pattern is often the secret itself, in a spelling that it does not match. */
static json_t *without_patterns(const json_t *policy)
{
    json_t *copy = json_deep_copy(policy);
    json_t *entry;
    size_t index;

    json_array_foreach (json_object_get(json_object_get(copy, "redact"), "patterns"), index, entry)
        tree_set_text(entry, "pattern", BYTES("(withheld)"));

    return copy;
}

static void write_policy(const char *path, const json_t *original, const json_t *redacted,
                         struct public_policy *policy, struct error *error)
{
    policy->is_redacted = strcmp(tree_digest(original).hex, tree_digest(redacted).hex) != 0;
    if (!policy->is_redacted) {
        file_read(path, POLICY_LIMIT, &policy->text, error);
        return;
    }

    tree_write(&policy->text, redacted, 2);
    buffer_add_byte(&policy->text, '\n');
}

bool evidence_make(const struct options *options, const struct words *operands, struct sink *sink,
                   struct public_policy *policy, struct error *error)
{
    const char *path = options->context.policy;
    struct detour detour = {{pass_on, send_policy}, .after = {receive, .next = sink}};

    /* It is read more than once, and a pipe would be empty the second time. */
    if (path && !file_is_regular(path) && access(path, F_OK) == 0)
        error_set(error, "%s: the policy goes into the bundle, so it must be a file", path);

    struct policy *loaded = error_is_set(error) ? NULL : policy_load(path, error);
    const json_t *original = loaded && path ? document_root(policy_user_document(loaded)) : NULL;

    detour.sent = without_patterns(original);
    detour.before.next = loaded ? redact_stage_new(options, loaded, &detour.after, error) : NULL;
    if (detour.before.next)
        pipeline_run(options, operands, REPORT_STAGES & ~(unsigned)STAGE_REDACT, &detour.before,
                     error);
    else
        sink_close(sink);

    if (original && !error_is_set(error))
        write_policy(path, original, detour.returned, policy, error);

    json_decref(detour.sent);
    json_decref(detour.returned);
    policy_free(loaded);
    return !error_is_set(error);
}
