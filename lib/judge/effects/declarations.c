#include "judge/effects/declarations.h"

#include "base/utf8.h"
#include "judge/contract.h"
#include "step/step.h"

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

const char *declaration_section_of_list(struct bytes method)
{
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (bytes_is(method, lists[index].method))
            return lists[index].section;
    }

    return NULL;
}

bool declaration_of_step(struct declaration *declaration, const struct places *places,
                         struct step *step)
{
    *declaration = (struct declaration){.section = section_of(step)};
    if (!declaration->section)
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
    declaration->digest = contract_digest(&portable);

    if (step->type != STEP_SERVER) {
        buffer_clear(&text);
        places_write(places, &text, step_text(step, step_type_names[step->type]));
        declaration->name = arena_copy(&step->arena, buffer_bytes(&text));
    }

    buffer_free(&text);
    step_free(&portable);
    return true;
}

void declarations_begin(struct declarations *declarations, struct step *run)
{
    buffer_set(&declarations->run, step_head(run)->run);
    table_free(&declarations->seen, NULL);
    table_free(&declarations->reported, NULL);
    declarations->whole_lists = 0;
    declarations->is_comparable = !step_has(run, "picked");
}

void declarations_free(struct declarations *declarations)
{
    buffer_free(&declarations->run);
    table_free(&declarations->seen, NULL);
    table_free(&declarations->reported, NULL);
    step_free(&declarations->finding);
}

/* `at` is absent for what the recording lacks. */
static void report(struct declarations *declarations, enum step_type type, struct bytes name,
                   struct bytes at, size_t line, const char *what)
{
    struct step *finding = &declarations->finding;
    struct arena *arena = &finding->arena;

    step_begin(finding, STEP_FINDING, buffer_bytes(&declarations->run));

    struct bytes subject = type == STEP_SERVER
                               ? BYTES("The text of the server's instructions")
                               : arena_printf(arena, "The %s \"%.*s\"", step_type_names[type],
                                              BYTES_PRINTF(utf8_head(name, NAME_SIZE_LIMIT)));

    if (!at.data)
        at = arena_printf(arena, "%s:%zu", document_name(declarations->policy->user), line);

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

static bool is_first_report(struct declarations *declarations,
                            const struct declaration *declaration)
{
    uint64_t key = table_hash(declaration->name) ^ table_hash(bytes_of(declaration->section));
    size_t before = declarations->reported.count;

    if (before < REPORTED_LIMIT)
        table_put(&declarations->reported, TABLE_KEY(key));
    return before == REPORTED_LIMIT || declarations->reported.count > before;
}

/* A name that held a secret was learned as a pattern. */
static const json_t *find_by_pattern(json_t *section, const struct declaration *declaration)
{
    const char *pattern;
    const json_t *digests;

    json_object_foreach (section, pattern, digests) {
        if (strchr(pattern, '*') && strings_match(digests, bytes_of(declaration->digest.hex)) &&
            glob_match(bytes_of(pattern), declaration->name))
            return digests;
    }
    return NULL;
}

/* True if it has prepared a finding. */
static bool check(struct declarations *declarations, struct step *step)
{
    const json_t *contract = declarations->policy->contract;
    struct declaration declaration;

    if (!declaration_of_step(&declaration, declarations->places, step))
        return false;

    json_t *section = json_object_get(contract, declaration.section);
    const json_t *holder = declaration.name.data ? section : contract;
    struct bytes key = declaration.name.data ? declaration.name : bytes_of(declaration.section);
    const json_t *digests = json_object_getn(holder, key.data, key.size);

    if (!digests)
        digests = find_by_pattern(section, &declaration);
    if (digests)
        table_put(&declarations->seen, TABLE_KEY(digests));

    if (!section || strings_match(digests, bytes_of(declaration.digest.hex)) ||
        !is_first_report(declarations, &declaration))
        return false;

    report(declarations, step->type, declaration.name, step_head(step)->at,
           document_line(declarations->policy->user, holder, key.data),
           digests ? "has changed since the policy was made" : "is not in the policy's contract");
    step_set_text(&declarations->finding, "server", step_head(step)->server);
    return true;
}

void declarations_pass(struct declarations *declarations, struct step *step)
{
    bool applies = declarations->policy->contract != NULL;
    bool found = applies && check(declarations, step);

    if (applies && step_call(step)->whole == TRUTH_TRUE)
        for (size_t index = 0; index < COUNT_OF(lists); index++)
            declarations->whole_lists |=
                bytes_is(step_call(step)->method, lists[index].method) ? 1U << index : 0;

    sink_put(declarations->next, step);
    if (found)
        sink_put(declarations->next, &declarations->finding);
}

void declarations_end(struct declarations *declarations)
{
    for (size_t index = 0; declarations->is_comparable && index < COUNT_OF(lists); index++) {
        json_t *section = json_object_get(declarations->policy->contract, lists[index].section);
        const char *name;
        const json_t *digests;

        json_object_foreach (section, name, digests) {
            bool is_template = lists[index].type == STEP_RESOURCE && strchr(name, '{');

            if (!(declarations->whole_lists & 1U << index) ||
                is_template != lists[index].of_templates ||
                table_find(&declarations->seen, TABLE_KEY(digests)))
                continue;

            report(declarations, lists[index].type, bytes_of(name), BYTES_ABSENT,
                   document_line(declarations->policy->user, section, name),
                   "is in the policy's contract, but the server no longer lists it");
            sink_put(declarations->next, &declarations->finding);
        }
    }
}
