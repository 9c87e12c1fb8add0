#include "judge/effects/promises.h"

#include "base/utf8.h"
#include "judge/contract.h"

enum {
    REPORTED_LIMIT = 10000,
    NAME_SIZE_LIMIT = 200,
};

static const struct list {
    enum step_type type;
    const char *section;
    const char *method;
    bool of_templates;
} lists[] = {
    {STEP_TOOL, "tools", "tools/list", false},
    {STEP_PROMPT, "prompts", "prompts/list", false},
    {STEP_RESOURCE, "resources", "resources/list", false},
    {STEP_RESOURCE, "resources", "resources/templates/list", true},
};

static const char *section_of(struct step *step)
{
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (lists[index].type == step->type)
            return lists[index].section;
    }

    /* A server's name can arrive without the greeting that would hold its instructions. */
    bool greets = step_has(step, "instructions") || step_has(step, "capabilities");

    return step->type == STEP_SERVER && greets ? "instructions" : NULL;
}

const char *promise_section_of_list(struct bytes method)
{
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (bytes_is(method, lists[index].method))
            return lists[index].section;
    }

    return NULL;
}

bool promise_of_step(struct promise *promise, const struct places *places, struct step *step)
{
    *promise = (struct promise){.section = section_of(step)};
    if (!promise->section)
        return false;

    struct step portable = {0};
    struct buffer text = {0};

    step_begin(&portable, step->type, BYTES(""));
    for (const char *const *field = contract_fields(step->type); *field; field++) {
        if (!step_has(step, *field))
            continue;

        buffer_clear(&text);
        places_write(places, &text, step_json(step, *field));
        step_set_json(&portable, *field, buffer_bytes(&text));
    }
    promise->digest = contract_digest(&portable);

    if (step->type != STEP_SERVER) {
        buffer_clear(&text);
        places_write(places, &text, step_text(step, step_type_name(step->type)));
        promise->name = arena_copy(&step->arena, buffer_bytes(&text));
    }

    buffer_free(&text);
    step_free(&portable);
    return true;
}

void promises_begin(struct promises *promises, struct step *run)
{
    buffer_set(&promises->run, step_text(run, "run"));
    table_free(&promises->seen, NULL);
    table_free(&promises->reported, NULL);
    promises->whole_lists = 0;
    promises->is_comparable = !step_has(run, "picked");
}

void promises_free(struct promises *promises)
{
    buffer_free(&promises->run);
    table_free(&promises->seen, NULL);
    table_free(&promises->reported, NULL);
    step_free(&promises->finding);
}

/* `at` is absent for what the recording lacks. */
static void report(struct promises *promises, enum step_type type, struct bytes name,
                   struct bytes at, size_t line, const char *what)
{
    struct step *finding = &promises->finding;
    struct arena *arena = &finding->arena;

    step_begin(finding, STEP_FINDING, buffer_bytes(&promises->run));

    struct bytes subject = type == STEP_SERVER
                               ? BYTES("The text of the server's instructions")
                               : arena_printf(arena, "The %s \"%.*s\"", step_type_name(type),
                                              BYTES_PRINTF(utf8_head(name, NAME_SIZE_LIMIT)));

    if (!at.data)
        at = arena_printf(arena, "%s:%zu", document_name(promises->policy->user), line);

    step_set_text(finding, "at", at);
    step_set_string(finding, "rule", "baseline-contract");
    step_set_string(finding, "level", "error");
    step_set_text(finding, "message", arena_printf(arena, "%s %s.", subject.data, what));
    step_set_text(finding, "tool", type == STEP_TOOL ? name : BYTES_ABSENT);
    step_set_integer(finding, "policy_line", (int64_t)line);
    step_set_string(finding, "help",
                    "What the server tells the model is not what was reviewed. Compare old and new "
                    "runs with `mcpsift diff --vs`, then renew the policy with `mcpsift policy "
                    "learn`.");
}

static bool is_first_report(struct promises *promises, const struct promise *promise)
{
    uint64_t key = table_hash(promise->name) ^ table_hash(bytes_of(promise->section));
    size_t before = promises->reported.count;

    if (before < REPORTED_LIMIT)
        table_put(&promises->reported, TABLE_KEY(key));
    return before == REPORTED_LIMIT || promises->reported.count > before;
}

/* A name that held a secret was learned as a pattern. */
static const json_t *find_by_pattern(json_t *section, const struct promise *promise)
{
    const char *pattern;
    const json_t *digests;

    json_object_foreach (section, pattern, digests) {
        if (strchr(pattern, '*') && strings_match(digests, bytes_of(promise->digest.hex)) &&
            glob_match(bytes_of(pattern), promise->name))
            return digests;
    }
    return NULL;
}

/* True if it has prepared a finding. */
static bool check(struct promises *promises, struct step *step)
{
    const json_t *contract = promises->policy->contract;
    struct promise promise;

    if (!promise_of_step(&promise, promises->places, step))
        return false;

    json_t *section = json_object_get(contract, promise.section);
    const json_t *holder = promise.name.data ? section : contract;
    struct bytes key = promise.name.data ? promise.name : bytes_of(promise.section);
    const json_t *digests = json_object_getn(holder, key.data, key.size);

    if (!digests)
        digests = find_by_pattern(section, &promise);
    if (digests)
        table_put(&promises->seen, TABLE_KEY(digests));

    if (!section || strings_match(digests, bytes_of(promise.digest.hex)) ||
        !is_first_report(promises, &promise))
        return false;

    report(promises, step->type, promise.name, step_text(step, "at"),
           document_line(promises->policy->user, holder, key.data),
           digests ? "has changed since the policy was made" : "is not in the policy's contract");
    step_set_text(&promises->finding, "server", step_text(step, "server"));
    return true;
}

void promises_pass(struct promises *promises, struct step *step)
{
    bool applies = promises->policy->contract != NULL;
    bool found = applies && check(promises, step);

    if (applies && step->type == STEP_CALL && step_boolean(step, "whole", false))
        for (size_t index = 0; index < COUNT_OF(lists); index++)
            promises->whole_lists |= step_is(step, "method", lists[index].method) ? 1U << index : 0;

    sink_put(promises->next, step);
    if (found)
        sink_put(promises->next, &promises->finding);
}

void promises_end(struct promises *promises)
{
    for (size_t index = 0; promises->is_comparable && index < COUNT_OF(lists); index++) {
        json_t *section = json_object_get(promises->policy->contract, lists[index].section);
        const char *name;
        const json_t *digests;

        json_object_foreach (section, name, digests) {
            bool is_template = lists[index].type == STEP_RESOURCE && strchr(name, '{');

            if (!(promises->whole_lists & 1U << index) ||
                is_template != lists[index].of_templates ||
                table_find(&promises->seen, TABLE_KEY(digests)))
                continue;

            report(promises, lists[index].type, bytes_of(name), BYTES_ABSENT,
                   document_line(promises->policy->user, section, name),
                   "is in the policy's contract, but the server no longer lists it");
            sink_put(promises->next, &promises->finding);
        }
    }
}
