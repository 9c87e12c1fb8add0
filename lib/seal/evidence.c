#include "seal/evidence.h"

#include <stddef.h>
#include <unistd.h>

#include "base/file.h"
#include "judge/compare/values.h"
#include "judge/policy.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/report.h"
#include "redact/redact.h"
#include "step/brief.h"
#include "step/placeholder.h"
#include "json/tree.h"

/* The steps and the policy pass one redactor. */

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

    TREE_EACH (entry, json_object_get(json_object_get(copy, "redact"), "patterns"))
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

/* What is fit to publish */

/* A result is often a file's contents. Its digest and the line that says why it failed stay. */
static void drop_result(struct step *call)
{
    if (outcome_is_failure(step_call(call)->outcome)) {
        struct buffer line = {0};

        brief_failure(&line, call);
        if (line.size)
            step_set_text(call, "failure", buffer_bytes(&line));
        buffer_free(&line);
    }

    step_remove(call, "result");
    step_remove(call, "error");
}

static void drop_contents(struct step *step)
{
    if (step->type == STEP_RUN)
        step_set_boolean(step, "results_dropped", true);
    else if (step->type == STEP_CALL)
        drop_result(step);
    else if (step->type == STEP_NOTIFY)
        step_remove(step, "params");
    else if (step->type == STEP_GAP)
        step_remove(step, "payload"); /* it may be a result that was cut or had no request */
}

static void take_notes(struct extract *extract, const struct step *step)
{
    if (step->type == STEP_RUN) {
        json_decref(extract->exe);
        extract->exe = step_tree(step, "exe");
    } else if (step->type == STEP_CONTEXT) {
        json_decref(extract->context);
        extract->context = step_to_tree(step);
    } else if (step->type == STEP_END) {
        json_t *sources = step_tree(step, "sources");

        json_array_extend(extract->recordings, sources);
        json_decref(sources);
    }
}

static void extract_put(struct sink *sink, struct step *step)
{
    struct extract *extract = (struct extract *)sink;

    take_notes(extract, step);
    places_take(extract->places, step);
    if (!extract->with_results && step->type == STEP_CALL)
        values_note_meaning(extract->values, extract->places, step);
    if (!extract->with_results)
        drop_contents(step);
    if (sink->next)
        sink_put(sink->next, step);
}

void extract_begin(struct extract *extract, bool with_results, struct sink *next)
{
    *extract = (struct extract){
        .sink = {.put = extract_put, .next = next},
        .with_results = with_results,
        .places = places_new(),
        .values = values_new(false),
        .recordings = json_array(),
    };
}

void extract_free(struct extract *extract)
{
    places_free(extract->places);
    values_free(extract->values);
    json_decref(extract->recordings);
    json_decref(extract->context);
    json_decref(extract->exe);
}

/* The options */

/* The user's hosts come first among those that a run expects. */
static json_t *given_hosts(const json_t *context, size_t count)
{
    json_t *hosts = json_array();

    for (size_t index = 0; index < count; index++)
        json_array_append(hosts, json_array_get(json_object_get(context, "expect_hosts"), index));

    return hosts;
}

static void set_if_given(json_t *recipe, const char *key, const char *option, const json_t *context)
{
    if (option)
        json_object_set(recipe, key, json_object_get(context, key));
}

json_t *recipe_write(json_t *formats, bool all, bool with_results, const struct options *options,
                     const struct extract *extract)
{
    const struct input_options *input = &options->input;
    const struct context_options *context = &options->context;
    json_t *recipe =
        json_pack("{s:O, s:b, s:b, s:s, s:b, s:b}", "formats", formats, "all", all, "with_results",
                  with_results, "redaction", options->redact.key ? "keyed" : "numbered", "policy",
                  context->policy != NULL, "merge", input->merge);

    tree_set_text(recipe, "from", bytes_of(input->from));
    tree_set_text(recipe, "clock_offset", bytes_of(input->clock_offset));
    json_object_set(recipe, "exe", extract->exe);
    if (input->pid)
        json_object_set_new(recipe, "pid", json_integer(input->pid));

    set_if_given(recipe, "project", context->project, extract->context);
    set_if_given(recipe, "home", context->home, extract->context);
    set_if_given(recipe, "server_dir", context->server_directory, extract->context);
    json_object_set_new(recipe, "expect_hosts",
                        given_hosts(extract->context, context->expected_hosts.count));

    return recipe;
}

static const char *whole_text(const json_t *value, const char *flag, struct error *error)
{
    if (placeholder_in(tree_text(value)))
        error_set(error,
                  "the bundle was sealed with %s %s; give that option without the placeholder",
                  flag, json_string_value(value));

    return json_string_value(value);
}

bool recipe_read(const json_t *recipe, struct options *options, struct error *error)
{
    struct input_options *input = &options->input;
    struct context_options *context = &options->context;
    const struct {
        const char *key;
        const char *flag;
        const char **text;
    } texts[] = {
        {"from", "--from", &input->from},
        {"clock_offset", "--clock-offset", &input->clock_offset},
        {"exe", "--exe", &input->exe},
        {"project", "--project", &context->project},
        {"home", "--home", &context->home},
        {"server_dir", "--server-dir", &context->server_directory},
    };

    for (size_t row = 0; row < COUNT_OF(texts); row++) {
        if (!*texts[row].text)
            *texts[row].text =
                whole_text(json_object_get(recipe, texts[row].key), texts[row].flag, error);
    }

    input->merge |= json_is_true(json_object_get(recipe, "merge"));
    if (!input->pid)
        input->pid = (long)json_integer_value(json_object_get(recipe, "pid"));

    const json_t *hosts =
        context->expected_hosts.count ? NULL : json_object_get(recipe, "expect_hosts");

    TREE_EACH (host, hosts) {
        if (json_is_string(host))
            words_add(&context->expected_hosts, whole_text(host, "--expect-host", error));
    }

    return !error_is_set(error);
}
