#include "judge/policy/draft.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/packing.h"
#include "judge/compare/shape.h"
#include "judge/effects/baseline.h"
#include "judge/policy/condense.h"
#include "step/placeholder.h"

enum {
    WARNING_LIMIT = 10,
};

struct draft {
    const struct policy *old;
    const struct learn_options *options;
    json_t *baseline;
    json_t *expected;
    bool *is_kept; /* for each entry of the old policy */
    size_t left_out;
    size_t concealed;
    struct buffer text;
};

static void set_plain(struct draft *draft, json_t *entry, const char *key, struct bytes text)
{
    buffer_clear(&draft->text);
    glob_escape(&draft->text, text);
    tree_set_text(entry, key, buffer_bytes(&draft->text));
}

/* Whether an effect lands just before or after the end of the input is a matter of timing. */
static json_t *begin_entry(struct draft *draft, const struct compared *effect)
{
    json_t *entry = json_object();

    if (effect->call) {
        const struct compared *call = effect->call;

        set_plain(draft, entry, "tool",
                  bytes_is(call->method, "tools/call") ? call->name : call->method);
    } else if (effect->phase == PHASE_IDLE || effect->phase == PHASE_SHUTDOWN) {
        json_object_set_new(entry, "phase", json_pack("[ss]", "idle", "shutdown"));
    } else if (effect->phase == PHASE_CALL || effect->phase == PHASE_AMBIGUOUS) {
        json_object_set_new(entry, "phase", json_pack("[ss]", "call", "ambiguous"));
    } else if (effect->phase != PHASE_UNKNOWN) {
        json_object_set_new(entry, "phase", json_string(phase_names[effect->phase]));
    }

    json_object_set_new(entry, "op", json_string(operation_names[effect->op]));
    return entry;
}

/*
 * The comparison writes "*" for a random part. One that the recorded name itself holds must stay
 * plain, or a server could have any path learned by touching a file called "**".
 */
static void set_target(struct draft *draft, json_t *entry, struct bytes name, bool has_secret,
                       const json_t *step)
{
    bool stars_are_ours = !bytes_contains(tree_get_text(step, "target"), "*");

    /* In a sandbox every run has the same pid, so comparing runs does not show it to be one. */
    bool may_hold_pid = bytes_is(tree_get_text(step, "class"), "cache");
    int64_t pid = json_integer_value(json_object_get(step, "pid"));

    buffer_clear(&draft->text);
    while (name.size) {
        struct bytes secret = has_secret ? placeholder_at(name) : BYTES_ABSENT;
        struct bytes word = secret.size ? secret : shape_take_word(&name);
        int64_t number;

        name = bytes_from(name, secret.size);
        if (secret.size || (stars_are_ours && bytes_is(word, "*")) ||
            (may_hold_pid && bytes_to_integer(word, &number) && number == pid))
            buffer_add_byte(&draft->text, '*');
        else
            glob_escape(&draft->text, word);
    }
    tree_set_text(entry, "target", buffer_bytes(&draft->text));
}

static void leave_out(struct draft *draft, const struct compared *effect, struct bytes name,
                      const json_t *step)
{
    if (draft->left_out++ >= WARNING_LIMIT)
        return;

    buffer_clear(&draft->text);
    buffer_printf(&draft->text, "%.*s: left out for review: %s %.*s (%.*s)",
                  BYTES_PRINTF(tree_get_text(step, "at")), operation_names[effect->op],
                  BYTES_PRINTF(name), BYTES_PRINTF(tree_get_text(step, "reason")));
    draft->options->warn(draft->options->listener, buffer_string(&draft->text));
}

static void expect(struct draft *draft, json_t *entry, const json_t *step)
{
    struct bytes program = path_name(tree_get_text(step, "program"));

    if (program.size && !bytes_is(tree_get_text(step, "op"), "exec"))
        set_plain(draft, entry, "program", program);

    json_object_set_new(entry, "note",
                        json_sprintf("Accepted when the policy was learned: %.*s",
                                     BYTES_PRINTF(tree_get_text(step, "reason"))));
    json_array_append(draft->expected, entry);
}

/* An entry of the old baseline that still matches stays as its author left it. */
static bool keep_old(struct draft *draft, const json_t *step)
{
    size_t line = (size_t)json_integer_value(json_object_get(step, "policy_line"));
    size_t low = 0;
    bool kept = false;

    if (!bytes_is(tree_get_text(step, "policy"), "baseline"))
        return false;

    const struct entry *const *entries = draft->old->entries.items;

    for (size_t high = draft->old->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (entries[middle]->expected || entries[middle]->line < line)
            low = middle + 1;
        else
            high = middle;
    }

    for (; low < draft->old->entries.count && entries[low]->line == line; low++, kept = true) {
        if (!draft->is_kept[low])
            json_array_append_new(draft->baseline, json_deep_copy(entries[low]->object));
        draft->is_kept[low] = true;
    }
    return kept;
}

static void warn_of_secret(struct draft *draft, struct bytes name, const json_t *step)
{
    if (draft->concealed++ >= WARNING_LIMIT)
        return;

    buffer_clear(&draft->text);
    buffer_printf(
        &draft->text,
        "%.*s: wrote * for a secret or a person's name in %.*s; see that the entry is not too wide",
        BYTES_PRINTF(tree_get_text(step, "at")), BYTES_PRINTF(name));
    draft->options->warn(draft->options->listener, buffer_string(&draft->text));
}

static void add_entry(struct draft *draft, const struct compared *effect, struct bytes name,
                      const json_t *step, bool for_review)
{
    json_t *entry = begin_entry(draft, effect);
    bool has_secret = !bytes_equal(name, effect->name);

    set_target(draft, entry, name, has_secret, step);

    if (!policy_takes_target(operation_is_network(effect->op), tree_get_text(entry, "target"))) {
        leave_out(draft, effect, name, step);
    } else {
        if (has_secret)
            warn_of_secret(draft, name, step);

        if (for_review)
            expect(draft, entry, step);
        else
            json_array_append(draft->baseline, entry);
    }
    json_decref(entry);
}

/* `name` is the effect's, with a placeholder for each secret. */
static void take_effect(struct draft *draft, const struct compared *effect, struct bytes name)
{
    json_t *step = packed_to_tree(effect->line);
    struct bytes standing = tree_get_text(step, "policy");
    bool for_review = effect->verdict == VERDICT_REVIEW && !bytes_is(standing, "new");
    bool is_listed = baseline_covers(effect->op, json_object_get(step, "fold") != NULL,
                                     json_is_true(json_object_get(step, "bookkeeping")));

    if (for_review && !draft->options->accept_review)
        leave_out(draft, effect, name, step);
    else if ((for_review || is_listed) && !bytes_is(standing, "expected") && !keep_old(draft, step))
        add_entry(draft, effect, name, step, for_review);

    json_decref(step);
}

static void warn_of_the_rest(struct draft *draft, const struct comparison *comparison)
{
    const struct learn_options *options = draft->options;

    if (draft->left_out) {
        buffer_clear(&draft->text);
        buffer_printf(&draft->text,
                      "effects left out for review: %zu; once they are understood, learn again "
                      "with --accept-review",
                      draft->left_out);
        options->warn(options->listener, buffer_string(&draft->text));
    }

    for (size_t index = 0; index < comparison->folds.count; index++) {
        if (comparison->folds.items[index]->past_limit) {
            options->warn(options->listener,
                          "a run has too many distinct effects to learn them all");
            return;
        }
    }
}

void draft_entries(json_t *root, const struct comparison *comparison, const json_t *names,
                   const struct policy *old, const struct learn_options *options)
{
    struct draft draft = {old, options, .baseline = json_array(), .expected = json_array()};
    json_t *old_expected = json_object_get(root, "expect");

    draft.is_kept = memory_new((old->entries.count + 1) * sizeof *draft.is_kept);
    for (size_t index = 0; index < comparison->effects.count; index++) {
        if (comparison->effects.items[index]->op != OP_UNKNOWN)
            take_effect(&draft, comparison->effects.items[index], strings_get(names, index));
    }

    entries_condense(draft.baseline);
    entries_tidy(draft.expected);

    if (old_expected)
        json_array_extend(old_expected, draft.expected);
    else if (json_array_size(draft.expected))
        json_object_set(root, "expect", draft.expected);
    json_object_set_new(root, "baseline", draft.baseline);

    warn_of_the_rest(&draft, comparison);
    json_decref(draft.expected);
    free(draft.is_kept);
    buffer_free(&draft.text);
}
