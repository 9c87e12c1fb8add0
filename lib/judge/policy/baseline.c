#include "judge/policy/baseline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/names.h"
#include "judge/compare/packing.h"
#include "judge/policy/sections.h"
#include "judge/policy/source.h"
#include "step/placeholder.h"

enum {
    WARNING_LIMIT = 10,

    /* With more names than these, one pattern stands for a directory, or for the whole project. */
    NAMES_IN_DIRECTORY = 8,
    READS_IN_PROJECT = 40,
};

struct baseline {
    const struct policy *old;
    const struct learn_options *options;
    json_t *entries;
    json_t *expected;
    bool *is_kept; /* for each entry of the old policy */
    size_t left_out;
    size_t concealed;
    struct buffer text;
};

/* The pattern that could stand for a file's entry, in `out`. False if there is none. */
typedef bool widening(const json_t *entry, struct buffer *out);

static bool widen_to_directory(const json_t *entry, struct buffer *out)
{
    enum operation op = vocabulary_find(operation_names, tree_get_text(entry, "op"));
    struct bytes directory = path_parent(tree_get_text(entry, "target"));

    buffer_set(out, directory);
    buffer_add_string(out, "/*");
    return directory.size > 1 && (op == OP_READ || operation_changes_files(op));
}

static bool widen_to_project(const json_t *entry, struct buffer *out)
{
    buffer_set(out, BYTES("$PROJECT/**"));
    return bytes_is(tree_get_text(entry, "op"), "read") &&
           path_is_within(tree_get_text(entry, "target"), BYTES("$PROJECT"));
}

static struct bytes key_of(struct buffer *key, const json_t *entry)
{
    buffer_clear(key);
    tree_write(key, entry, 0);
    return buffer_bytes(key);
}

static void widen(json_t *entries, widening *wider_target, size_t limit)
{
    struct table counts = {0};
    struct buffer text = {0};
    size_t index;
    json_t *entry;

    for (int replacing = 0; replacing < 2; replacing++) {
        json_array_foreach (entries, index, entry) {
            if (json_object_get(entry, "note") || !wider_target(entry, &text))
                continue;

            json_t *wider = json_copy(entry);

            tree_set_text(wider, "target", buffer_bytes(&text));

            struct table_entry *count = table_put(&counts, key_of(&text, wider));

            if (!replacing)
                count->value = (void *)((uintptr_t)count->value + 1);
            else if ((uintptr_t)count->value > limit)
                json_array_set(entries, index, wider);
            json_decref(wider);
        }
    }

    buffer_free(&text);
    table_free(&counts, NULL);
}

/* Sorts them and drops repeats, so that the order of events does not change the file. */
static void tidy(json_t *entries)
{
    struct table distinct = {0};
    struct buffer key = {0};

    TREE_EACH (entry, entries) {
        struct table_entry *place = table_put(&distinct, key_of(&key, entry));

        if (!place->value)
            place->value = json_incref(entry);
    }

    table_sort(&distinct);
    json_array_clear(entries);
    TABLE_EACH (place, &distinct)
        json_array_append_new(entries, place->value);

    buffer_free(&key);
    table_free(&distinct, NULL);
}

/* The same, with one pattern for many files. An entry with a note stays as it is. */
static void condense(json_t *entries)
{
    tidy(entries);
    widen(entries, widen_to_directory, NAMES_IN_DIRECTORY);
    tidy(entries);
    widen(entries, widen_to_project, READS_IN_PROJECT);
    tidy(entries);
}

json_t *learn_pattern(struct bytes text)
{
    struct buffer glob = {0};

    for (struct bytes secret; (secret = placeholder_find(text)).data;) {
        glob_escape(&glob, bytes_between(text.data, secret.data));
        buffer_add_byte(&glob, '*');
        text = bytes_between(bytes_end(secret), bytes_end(text));
    }
    glob_escape(&glob, text);

    return tree_adopt(&glob);
}

static struct bytes label_of(const struct compared *call)
{
    return bytes_is(call->method, "tools/call") ? call->name : call->method;
}

/* Whether an effect lands just before or after the end of the input is a matter of timing. */
static json_t *begin_entry(const struct compared *effect)
{
    json_t *entry = json_object();

    if (effect->call) {
        json_object_set_new(entry, "tool", learn_pattern(label_of(effect->call)));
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
static void set_target(struct baseline *baseline, json_t *entry, struct bytes name, bool has_secret,
                       const json_t *step)
{
    bool stars_are_ours = !bytes_contains(tree_get_text(step, "target"), "*");

    /* In a sandbox every run has the same pid, so comparing runs does not show it to be one. */
    bool may_hold_pid = bytes_is(tree_get_text(step, "class"), "cache");
    int64_t pid = json_integer_value(json_object_get(step, "pid"));

    buffer_clear(&baseline->text);
    while (name.size) {
        struct bytes secret = has_secret ? placeholder_at(name) : BYTES_ABSENT;
        struct bytes word = secret.size ? secret : names_take_word(&name);
        int64_t number;

        name = bytes_from(name, secret.size);
        if (secret.size || (stars_are_ours && bytes_is(word, "*")) ||
            (may_hold_pid && bytes_to_integer(word, &number) && number == pid))
            buffer_add_byte(&baseline->text, '*');
        else
            glob_escape(&baseline->text, word);
    }
    tree_set_text(entry, "target", buffer_bytes(&baseline->text));
}

static void leave_out(struct baseline *baseline, const struct compared *effect, const json_t *step)
{
    if (baseline->left_out++ < WARNING_LIMIT)
        warnings_tell(&baseline->options->warnings, "%.*s: left out for review: %s %.*s (%.*s)",
                      BYTES_PRINTF(tree_get_text(step, "at")), operation_names[effect->op],
                      BYTES_PRINTF(effect->name), BYTES_PRINTF(tree_get_text(step, "reason")));
}

static void expect(struct baseline *baseline, json_t *entry, const json_t *step)
{
    struct bytes program = path_name(tree_get_text(step, "program"));

    if (program.size && !bytes_is(tree_get_text(step, "op"), "exec"))
        json_object_set_new(entry, "program", learn_pattern(program));

    json_object_set_new(entry, "note",
                        json_sprintf("Accepted when the policy was learned: %.*s",
                                     BYTES_PRINTF(tree_get_text(step, "reason"))));
    json_array_append(baseline->expected, entry);
}

/* An entry of the old baseline that still matches stays as its author left it. */
static bool keep_old(struct baseline *baseline, const json_t *step)
{
    size_t line = (size_t)json_integer_value(json_object_get(step, "policy_line"));
    size_t low = 0;
    bool kept = false;

    /* An entry for a host gives way to entries for its requests. */
    if (!bytes_is(tree_get_text(step, "policy"), "baseline") ||
        (bytes_is(tree_get_text(step, "op"), "request") && !baseline->old->lists_requests))
        return false;

    const struct policy_entry *const *entries = baseline->old->entries.items;

    for (size_t high = baseline->old->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (entries[middle]->expected || entries[middle]->line < line)
            low = middle + 1;
        else
            high = middle;
    }

    for (; low < baseline->old->entries.count && entries[low]->line == line; low++, kept = true) {
        if (!baseline->is_kept[low])
            json_array_append_new(baseline->entries, json_deep_copy(entries[low]->object));
        baseline->is_kept[low] = true;
    }
    return kept;
}

static void set_patterns(json_t *entry, const char *key, const json_t *contents)
{
    const json_t *names = json_object_get(contents, key);
    json_t *patterns = json_array();

    for (size_t index = 0; index < strings_count(names); index++)
        json_array_append_new(patterns, learn_pattern(strings_get(names, index)));
    json_object_set_new(entry, key, patterns);
}

/* Each "{NAME}" of a route becomes "*". */
static void describe_request(struct baseline *baseline, json_t *entry,
                             const struct compared *request)
{
    json_t *contents = json_object();

    buffer_clear(&baseline->text);
    for (struct bytes rest = tree_get_text(entry, "target"); rest.size;) {
        const char *end = bytes_end(rest);
        struct bytes segment = bytes_cut(&rest, '/');

        buffer_add(&baseline->text,
                   bytes_starts(segment, "{") && bytes_ends(segment, "}") ? BYTES("*") : segment);
        buffer_add_string(&baseline->text, bytes_end(segment) < end ? "/" : "");
    }

    tree_set_text(entry, "target", buffer_bytes(&baseline->text));
    if (request->change.size)
        json_object_set_new(entry, "method", learn_pattern(request->change));
    if (compared_set_contents(contents, request)) {
        set_patterns(entry, "fields", contents);
        set_patterns(entry, "sends", contents);
    }
    json_decref(contents);
}

static void add_entry(struct baseline *baseline, const struct compared *effect, const json_t *step,
                      bool for_review)
{
    json_t *entry = begin_entry(effect);

    /* The comparison has written "*" for a host's label already, and $HOME for a user's name. */
    struct bytes redacted = operation_is_network(effect->op) && !bytes_starts(effect->name, "unix:")
                                ? tree_get_text(step, "target")
                                : effect->name;
    bool has_secret = placeholder_in(redacted) && !json_object_get(step, LEARN_BRACKETS);

    set_target(baseline, entry, effect->name, has_secret, step);
    if (effect->op == OP_REQUEST)
        describe_request(baseline, entry, effect);

    struct bytes target = tree_get_text(entry, "target");

    if (effect->op != OP_REQUEST &&
        !policy_takes_target(operation_is_network(effect->op), target)) {
        leave_out(baseline, effect, step);
    } else {
        if (has_secret && baseline->concealed++ < WARNING_LIMIT)
            warnings_tell(
                &baseline->options->warnings,
                "%.*s: wrote * for a secret or a person's name in %.*s; see that the entry "
                "is not too wide",
                BYTES_PRINTF(tree_get_text(step, "at")), BYTES_PRINTF(target));
        if (for_review)
            expect(baseline, entry, step);
        else
            json_array_append(baseline->entries, entry);
    }
    json_decref(entry);
}

static void take_effect(struct baseline *baseline, const struct compared *effect)
{
    json_t *step = packed_to_tree(effect->line);
    struct bytes standing = tree_get_text(step, "policy");
    bool for_review = effect->verdict == VERDICT_REVIEW && !bytes_is(standing, "new");

    /* What the row "policy-new" would object to, if the baseline lacked it. */
    bool is_listed = effect->op != OP_PROBE && !json_object_get(step, "fold") &&
                     !json_is_true(json_object_get(step, "bookkeeping"));

    if (for_review && !baseline->options->accept_review)
        leave_out(baseline, effect, step);
    else if ((for_review || is_listed) && !bytes_is(standing, "expected") &&
             !keep_old(baseline, step))
        add_entry(baseline, effect, step, for_review);
    json_decref(step);
}

/* A new object. Its keys are the tools and methods for which some call succeeded. */
static json_t *list_exercised(const struct comparison *comparison)
{
    json_t *labels = json_object();

    for (size_t index = 0; index < comparison->calls.count; index++) {
        const struct compared *call = comparison->calls.items[index];
        struct bytes label = label_of(call);

        for (size_t seen = 0; label.data && seen < call->seen; seen++) {
            const struct compared_value *answer = call->sightings[seen].answer;

            if (answer && answer->outcome == OUTCOME_OK)
                json_object_setn_new(labels, label.data, label.size, json_null());
        }
    }
    return labels;
}

static bool names_any_key(const json_t *patterns, json_t *object)
{
    const char *key;
    const json_t *unused;

    json_object_foreach (object, key, unused) {
        if (strings_match(patterns, bytes_of(key)))
            return true;
    }
    return false;
}

/* Runs say nothing of a tool that they did not exercise, unless the server no longer lists it. */
static void keep_untested(struct baseline *baseline, const struct comparison *comparison,
                          json_t *listed)
{
    json_t *exercised = list_exercised(comparison);
    size_t dropped = 0;

    for (size_t index = 0; index < baseline->old->entries.count; index++) {
        const struct policy_entry *entry = baseline->old->entries.items[index];

        if (entry->expected || baseline->is_kept[index])
            continue;

        if (entry->tools && !names_any_key(entry->tools, exercised) &&
            (!listed || names_any_key(entry->tools, listed) ||
             bytes_contains(tree_text(entry->tools), "/")))
            json_array_append_new(baseline->entries, json_deep_copy(entry->object));
        else if (dropped++ < WARNING_LIMIT)
            warnings_tell(&baseline->options->warnings,
                          "%s:%zu: dropped, since no run matches this entry",
                          document_name(baseline->old->user), entry->line);
    }

    if (dropped > WARNING_LIMIT)
        warnings_tell(&baseline->options->warnings, "entries dropped: %zu", dropped);
    json_decref(exercised);
}

void baseline_learn(json_t *root, const struct comparison *comparison, const struct policy *old,
                    const struct learn_options *options)
{
    struct baseline baseline = {old, options, .entries = json_array(), .expected = json_array()};
    json_t *old_expected = json_object_get(root, "expect");

    baseline.is_kept = memory_new((old->entries.count + 1) * sizeof *baseline.is_kept);
    for (size_t index = 0; index < comparison->effects.count; index++) {
        if (comparison->effects.items[index]->op != OP_UNKNOWN)
            take_effect(&baseline, comparison->effects.items[index]);
    }
    keep_untested(&baseline, comparison,
                  json_object_get(json_object_get(root, "contract"), "tools"));

    condense(baseline.entries);
    tidy(baseline.expected);
    if (old_expected)
        json_array_extend(old_expected, baseline.expected);
    else if (json_array_size(baseline.expected))
        json_object_set(root, "expect", baseline.expected);
    json_object_set_new(root, "baseline", baseline.entries);

    if (baseline.left_out)
        warnings_tell(
            &options->warnings,
            "effects left out for review: %zu; once they are understood, learn again with "
            "--accept-review",
            baseline.left_out);

    json_decref(baseline.expected);
    free(baseline.is_kept);
    buffer_free(&baseline.text);
}
