#include "judge/effects/baseline.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/places.h"
#include "judge/effects/endpoint.h"
#include "judge/effects/process.h"
#include "judge/effects/promises.h"

struct baseline {
    const struct policy *policy;
    struct sink *next;
    struct places *places;
    struct promises promises;
    bool *matched; /* for each entry */
    bool could_match;
    struct table tools; /* the name of each recent call's tool, or its method */

    struct buffer run;
    struct buffer text;
    struct glob_matches matches;
    struct step finding;
};

struct baseline *baseline_new(const struct policy *policy, struct sink *next)
{
    struct baseline *baseline = memory_new(sizeof *baseline);

    baseline->policy = policy;
    baseline->next = next;
    baseline->places = places_new();
    baseline->promises =
        (struct promises){.policy = policy, .places = baseline->places, .next = next};
    baseline->matched = memory_new((policy->entries.count + 1) * sizeof *baseline->matched);
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    places_free(baseline->places);
    promises_free(&baseline->promises);
    free(baseline->matched);
    table_free(&baseline->tools, free);
    buffer_free(&baseline->run);
    buffer_free(&baseline->text);
    glob_matches_free(&baseline->matches);
    step_free(&baseline->finding);
    free(baseline);
}

void baseline_begin(struct baseline *baseline, struct step *run)
{
    buffer_set(&baseline->run, step_text(run, "run"));
    places_take(baseline->places, run);
    table_free(&baseline->tools, free);
    promises_begin(&baseline->promises, run);
}

void baseline_take_context(struct baseline *baseline, struct step *context)
{
    places_take(baseline->places, context);
}

static void match(struct baseline *baseline, struct bytes target)
{
    glob_set_match(&baseline->policy->targets, target, &baseline->matches);
}

/* An entry may spell a path as it is, as reports do, or from any directory that holds it. */
static void match_target(struct baseline *baseline, const struct context *context,
                         const struct effect *effect)
{
    static const char *const variables[DIRECTORY_COUNT] = {"$PROJECT", "$HOME", "$SERVER"};
    struct endpoint endpoint;

    baseline->matches.count = 0;
    match(baseline, effect->target);

    buffer_clear(&baseline->text);
    places_write(baseline->places, &baseline->text, effect->target);
    match(baseline, buffer_bytes(&baseline->text));

    for (enum directory which = 0; which < DIRECTORY_COUNT; which++) {
        struct bytes directory = context_get(context, which);

        if (directory.size > 1 && path_is_within(effect->target, directory))
            glob_set_match_under(&baseline->policy->targets, bytes_of(variables[which]),
                                 bytes_from(effect->target, directory.size), &baseline->matches);
    }

    if (operation_is_network(effect->op) && !bytes_starts(effect->target, "unix:") &&
        endpoint_parse(&endpoint, effect->target))
        match(baseline, endpoint_host(&endpoint));
}

/* The tool of each call that is in flight, or was last, is not on the effect's step. */
static bool fits_tool(const struct baseline *baseline, const struct entry *entry,
                      const struct effect *effect)
{
    struct bytes tool = step_text(effect->step, "tool");

    if (effect->phase == PHASE_CALL && tool.data)
        return strings_match(entry->tools, tool);

    for (size_t index = 0; index < effect->call_count; index++) {
        const char *name = table_get(&baseline->tools, TABLE_KEY(effect->calls[index]));

        if (name && strings_match(entry->tools, bytes_of(name)))
            return true;
    }
    return false;
}

static bool fits(const struct baseline *baseline, const struct entry *entry,
                 const struct effect *effect)
{
    const struct process *process = effect->process;

    return entry->operations & 1U << effect->op &&
           (!entry->phases || entry->phases & 1U << effect->phase) &&
           (!entry->tools || fits_tool(baseline, entry, effect)) &&
           (!entry->programs || strings_match(entry->programs, process->name) ||
            strings_match(entry->programs, path_name(process->program)));
}

/* `expect` comes before `baseline`, and then the order in the file counts. */
static const struct entry *find_entry(struct baseline *baseline, const struct context *context,
                                      const struct effect *effect)
{
    const struct entry *found = NULL;

    match_target(baseline, context, effect);

    for (size_t index = 0; index < baseline->matches.count; index++) {
        const struct entry *entry = baseline->matches.items[index];

        if (!fits(baseline, entry, effect))
            continue;

        baseline->matched[entry->index] = true;
        if (!found || entry->index < found->index)
            found = entry;
    }
    return found;
}

bool baseline_covers(enum operation op, bool folded, bool bookkeeping)
{
    return op != OP_PROBE && !folded && !bookkeeping;
}

/* Returns the word for the step's `policy` field, or NULL. */
static const char *apply(const struct baseline *baseline, const struct entry *entry,
                         const struct effect *effect, struct judgement *judgement)
{
    if (entry && entry->expected) {
        judgement_accept(judgement, VERDICT_NECESSARY,
                         judgement->verdict == VERDICT_REVIEW
                             ? effect_words(effect, "the policy expects it (%s)", judgement->reason)
                             : "the policy expects it",
                         judgement->fold);
        return "expected";
    }

    /* A baseline says what is usual. It does not vouch for what needs review. */
    if (judgement->verdict == VERDICT_REVIEW ||
        !baseline_covers(effect->op, judgement->fold != NULL, judgement->bookkeeping))
        return NULL;

    if (entry) {
        judgement->verdict = VERDICT_NECESSARY;
        judgement->reason = effect_words(effect, "in the baseline (%s)", judgement->reason);
        return "baseline";
    }

    if (!baseline->policy->has_baseline)
        return NULL;

    judgement_flag(judgement, effect_words(effect, "not in the baseline (%s)", judgement->reason),
                   "If this is meant, run `mcpsift policy learn --policy FILE` on these runs and "
                   "commit the result.");
    return "new";
}

void baseline_judge(struct baseline *baseline, struct judge *judge, const struct effect *effect,
                    struct judgement *judgement)
{
    const struct entry *entry =
        baseline->policy->entries.count ? find_entry(baseline, &judge->context, effect) : NULL;
    const char *standing = apply(baseline, entry, effect, judgement);

    baseline->could_match = true;
    judgement_write(judgement, effect->step);
    step_set_string(effect->step, "policy", standing);

    if (entry && standing) {
        step_set_integer(effect->step, "policy_line", (int64_t)entry->line);
        step_set_text(effect->step, "note", tree_get_text(entry->object, "note"));
    }
}

static void note_tool(struct baseline *baseline, struct step *step)
{
    enum {
        CALL_LIMIT = 4096,
        NAME_SIZE_LIMIT = 256
    };
    int64_t call = step_integer(step, "call", 0);
    struct table_entry *entry = table_put(&baseline->tools, TABLE_KEY(call));
    struct bytes name = step_text(step, step_has(step, "tool") ? "tool" : "method");

    free(entry->value);
    entry->value = bytes_duplicate(bytes_head(name, NAME_SIZE_LIMIT));

    if (baseline->tools.count > CALL_LIMIT)
        free(table_remove(&baseline->tools, baseline->tools.oldest));
}

void baseline_pass(struct baseline *baseline, struct step *step)
{
    if (baseline->policy->entries.count && (step->type == STEP_REQUEST || step->type == STEP_CALL))
        note_tool(baseline, step);

    promises_pass(&baseline->promises, step);
}

bool baseline_end(struct baseline *baseline)
{
    promises_end(&baseline->promises);

    for (size_t index = 0; baseline->could_match && index < baseline->policy->entries.count;
         index++) {
        if (!baseline->matched[index])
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

static void note_unused(struct baseline *baseline, const struct entry *entry)
{
    struct step *step = &baseline->finding;
    struct buffer *message = &baseline->text;

    buffer_set(message, BYTES("Nothing matched the policy's entry for"));
    add_list(message, json_object_get(entry->object, "op"));
    add_list(message, json_object_get(entry->object, "target"));
    if (entry->tools)
        buffer_add_string(message, " by");
    add_list(message, entry->tools);
    buffer_add_byte(message, '.');

    step_begin(step, STEP_FINDING, buffer_bytes(&baseline->run));
    step_set_text(
        step, "at",
        arena_printf(&step->arena, "%s:%zu", document_name(baseline->policy->user), entry->line));
    step_set_string(step, "rule", "baseline-unused");
    step_set_string(step, "level", "note");
    step_set_text(step, "message", buffer_bytes(message));
    step_set_integer(step, "policy_line", (int64_t)entry->line);
    step_set_string(step, "help",
                    "No effect in these runs matched an entry of the policy. Either the task no "
                    "longer exercises it, or the entry can go.");
    sink_put(baseline->next, step);
}

void baseline_note_unused(struct baseline *baseline)
{
    for (size_t index = 0; index < baseline->policy->entries.count; index++) {
        if (!baseline->matched[index])
            note_unused(baseline, baseline->policy->entries.items[index]);
    }
}

bool baseline_is_finding(struct step *step)
{
    return step->type == STEP_FINDING && bytes_starts(step_text(step, "rule"), "baseline-");
}
