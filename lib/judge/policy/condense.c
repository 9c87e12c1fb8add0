#include "judge/policy/condense.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/table.h"
#include "step/vocabulary.h"

enum {
    /* With more names than these, one pattern stands for a directory, or for the whole project. */
    NAMES_IN_DIRECTORY = 8,
    READS_IN_PROJECT = 40,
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

static int by_key(const void *left, const void *right)
{
    return bytes_compare((*(struct table_entry *const *)left)->key,
                         (*(struct table_entry *const *)right)->key);
}

void entries_tidy(json_t *entries)
{
    struct table distinct = {0};
    struct buffer key = {0};
    struct table_entry **sorted = memory_new((json_array_size(entries) + 1) * sizeof *sorted);
    size_t count = 0;
    size_t index;
    json_t *entry;

    json_array_foreach (entries, index, entry) {
        struct table_entry *place = table_put(&distinct, key_of(&key, entry));

        if (!place->value) {
            place->value = json_incref(entry);
            sorted[count++] = place;
        }
    }

    qsort(sorted, count, sizeof *sorted, by_key);
    json_array_clear(entries);
    for (size_t row = 0; row < count; row++)
        json_array_append_new(entries, sorted[row]->value);

    free(sorted);
    buffer_free(&key);
    table_free(&distinct, NULL);
}

void entries_condense(json_t *entries)
{
    entries_tidy(entries);
    widen(entries, widen_to_directory, NAMES_IN_DIRECTORY);
    entries_tidy(entries);
    widen(entries, widen_to_project, READS_IN_PROJECT);
    entries_tidy(entries);
}
