#include "judge/effects/expectations.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/places.h"
#include "judge/effects/declarations.h"
#include "judge/effects/endpoint.h"
#include "step/request.h"
#include "step/step.h"

enum {
    UNLISTED_SIZE = 300,
};

struct expectations {
    const struct policy *policy;
    struct sink *next;
    struct places *places;
    struct declarations declarations;
    bool *matched; /* for each entry */
    bool could_match;
    struct table tools; /* the name of each recent call's tool, or its method */

    struct buffer run;
    struct buffer text;
    struct glob_matches matches;
    struct step finding;
};

struct expectations *expectations_new(const struct policy *policy, struct sink *next)
{
    struct expectations *expectations = memory_new(sizeof *expectations);

    expectations->policy = policy;
    expectations->next = next;
    expectations->places = places_new();
    expectations->declarations =
        (struct declarations){.policy = policy, .places = expectations->places, .next = next};
    expectations->matched = memory_new((policy->entries.count + 1) * sizeof *expectations->matched);
    return expectations;
}

void expectations_free(struct expectations *expectations)
{
    places_free(expectations->places);
    declarations_free(&expectations->declarations);
    free(expectations->matched);
    table_free(&expectations->tools, free);
    buffer_free(&expectations->run);
    buffer_free(&expectations->text);
    glob_matches_free(&expectations->matches);
    step_free(&expectations->finding);
    free(expectations);
}

void expectations_begin(struct expectations *expectations, struct step *run)
{
    buffer_set(&expectations->run, step_head(run)->run);
    places_take(expectations->places, run);
    table_free(&expectations->tools, free);
    declarations_begin(&expectations->declarations, run);
}

void expectations_take_context(struct expectations *expectations, struct step *context)
{
    places_take(expectations->places, context);
}

static void match(struct expectations *expectations, struct bytes target)
{
    glob_set_match(&expectations->policy->targets, target, &expectations->matches);
}

/* An entry may spell a path as it is, as reports do, or from any directory that holds it. */
static void match_target(struct expectations *expectations, const struct context *context,
                         const struct effect *effect, struct arena *arena)
{
    struct host_port endpoint;

    expectations->matches.count = 0;
    context_match(context, &expectations->policy->targets, effect->target, &expectations->matches);

    buffer_clear(&expectations->text);
    places_write(expectations->places, &expectations->text, effect->target);
    match(expectations, buffer_bytes(&expectations->text));

    struct bytes address = effect->target;

    if (effect->op == OP_REQUEST) {
        address = endpoint_of_url(effect->target, arena);
        match(expectations, address);
    }
    if (effect->route.size)
        match(expectations, effect->route);
    if (operation_is_network(effect->op) && !bytes_starts(address, "unix:") &&
        endpoint_parse(&endpoint, address))
        match(expectations, endpoint_host(&endpoint));
}

/* The tool of each call that is in flight, or was last, is not on the effect's step. */
static bool fits_tool(const struct expectations *expectations, const struct policy_entry *entry,
                      const struct facts *facts)
{
    const struct effect *effect = facts->effect;
    const struct judge *judge = facts->judge;
    struct bytes tool = effect->head.tool;

    if (effect->head.phase == PHASE_CALL && tool.data)
        return strings_match(entry->tools, tool);

    for (size_t index = 0; index < judge->call_count; index++) {
        const char *name = table_get(&expectations->tools, TABLE_KEY(judge->calls[index]));

        if (name && strings_match(entry->tools, bytes_of(name)))
            return true;
    }
    return false;
}

/* A baseline that was learned where requests could not be seen lists them by their host. */
static bool stands_for_requests(const struct policy *policy, const struct policy_entry *entry)
{
    return entry->operations & (1U << OP_CONNECT | 1U << OP_LOOKUP) &&
           !(entry->operations & 1U << OP_REQUEST) && (entry->expected || !policy->lists_requests);
}

static bool fits(const struct expectations *expectations, const struct policy_entry *entry,
                 const struct facts *facts)
{
    const struct effect *effect = facts->effect;
    const struct acting_program *actor = facts->actor;

    /* One connection serves the calls that follow, whichever of them opened it. */
    if (effect->op == OP_REQUEST && stands_for_requests(expectations->policy, entry))
        return true;

    return entry->operations & 1U << effect->op &&
           (!entry->methods || strings_match(entry->methods, effect->method)) &&
           (!entry->phases || entry->phases & 1U << effect->head.phase) &&
           (!entry->tools || fits_tool(expectations, entry, facts)) &&
           (!entry->programs || strings_match(entry->programs, actor->name) ||
            strings_match(entry->programs, path_name(actor->program)));
}

static void add_unlisted(struct buffer *out, const char *lead, const json_t *allowed,
                         struct bytes held, const struct facts *facts)
{
    const struct wire *names = allowed ? step_scan(facts->step, held) : NULL;

    WIRE_EACH_ELEMENT (element, names) {
        struct bytes name = wire_text(element, &facts->step->arena);

        if (out->size < UNLISTED_SIZE && !request_field_is_routine(name) &&
            !strings_match(allowed, name))
            buffer_printf(out, "%s%s%.*s", out->size ? ", " : "", lead, BYTES_PRINTF(name));
    }
}

/* What a request holds that the entry does not allow. It lasts until the next match. */
static struct bytes find_unlisted(struct expectations *expectations,
                                  const struct policy_entry *entry, const struct facts *facts)
{
    buffer_clear(&expectations->text);
    add_unlisted(&expectations->text, "the field ", entry->fields, facts->effect->fields, facts);
    add_unlisted(&expectations->text, "", entry->sends, facts->effect->sends, facts);
    return buffer_bytes(&expectations->text);
}

/* `expect` comes before `baseline`, and then the order in the file counts. */
const struct policy_entry *expectations_find_entry(struct expectations *expectations,
                                                   const struct facts *facts,
                                                   struct bytes *unlisted)
{
    const struct policy_entry *found = NULL;

    expectations->could_match = true;
    if (!expectations->policy->entries.count)
        return NULL;

    match_target(expectations, &facts->judge->context, facts->effect, &facts->step->arena);

    for (size_t index = 0; index < expectations->matches.count; index++) {
        const struct policy_entry *entry = expectations->matches.items[index];

        if (!fits(expectations, entry, facts))
            continue;

        struct bytes excess = find_unlisted(expectations, entry, facts);

        expectations->matched[entry->index] = true;
        if (!excess.size && (!found || entry->index < found->index))
            found = entry;
        if (excess.size && (!unlisted->size || excess.size < unlisted->size))
            *unlisted = arena_copy(&facts->step->arena, excess);
    }
    return found;
}

static void note_tool(struct expectations *expectations, struct step *step)
{
    enum {
        CALL_LIMIT = 4096,
        NAME_SIZE_LIMIT = 256
    };
    int64_t call = step_head(step)->call;
    struct table_entry *entry = table_put(&expectations->tools, TABLE_KEY(call));
    struct bytes name = call_name(step_call(step));

    free(entry->value);
    entry->value = bytes_duplicate(bytes_head(name, NAME_SIZE_LIMIT));

    if (expectations->tools.count > CALL_LIMIT)
        free(table_remove(&expectations->tools, expectations->tools.oldest));
}

void expectations_pass(struct expectations *expectations, struct step *step)
{
    if (expectations->policy->entries.count &&
        (step->type == STEP_REQUEST || step->type == STEP_CALL))
        note_tool(expectations, step);

    declarations_pass(&expectations->declarations, step);
}

bool expectations_end(struct expectations *expectations)
{
    declarations_end(&expectations->declarations);

    for (size_t index = 0; expectations->could_match && index < expectations->policy->entries.count;
         index++) {
        if (!expectations->matched[index])
            return true;
    }

    return false;
}

static void add_list(struct buffer *out, const json_t *strings)
{
    for (size_t index = 0; index < strings_count(strings); index++) {
        buffer_add_string(out, index ? " or " : " ");
        buffer_add(out, strings_get(strings, index));
    }
}

static void note_unused(struct expectations *expectations, const struct policy_entry *entry)
{
    struct step *step = &expectations->finding;
    struct buffer *message = &expectations->text;

    buffer_set(message, BYTES("Nothing matched the policy's entry for"));
    add_list(message, json_object_get(entry->object, "op"));
    add_list(message, json_object_get(entry->object, "target"));
    if (entry->tools)
        buffer_add_string(message, " by");
    add_list(message, entry->tools);
    buffer_add_byte(message, '.');

    step_begin(step, STEP_FINDING, buffer_bytes(&expectations->run));
    step_set_text(step, "at",
                  arena_printf(&step->arena, "%s:%zu", document_name(expectations->policy->user),
                               entry->line));
    step_set_string(step, "rule", "baseline-unused");
    step_set_string(step, "level", "note");
    step_set_text(step, "message", buffer_bytes(message));
    step_set_integer(step, "policy_line", (int64_t)entry->line);
    step_set_string(step, "help",
                    "No effect in these runs matched an entry of the policy. Either the task no "
                    "longer exercises it, or the entry can go.");
    sink_put(expectations->next, step);
}

void expectations_note_unused(struct expectations *expectations)
{
    for (size_t index = 0; index < expectations->policy->entries.count; index++) {
        if (!expectations->matched[index])
            note_unused(expectations, expectations->policy->entries.items[index]);
    }
}

bool expectations_is_finding(struct step *step)
{
    return step->type == STEP_FINDING && bytes_starts(step_text(step, "rule"), "baseline-");
}
