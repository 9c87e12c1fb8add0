#include "judge/compare/code.h"

#include <stdbool.h>

#include "json/tree.h"

static const struct code_list {
    const char *key;
    const char *name; /* the member that an entry is known by */
} lists[] = {
    {"files", "path"},
    {"dependencies", "name"},
};

/* Each name with its entries, since a package can be installed in several versions. */
static json_t *index_list(const json_t *code, const struct code_list *list)
{
    json_t *by_name = json_object();

    TREE_EACH (entry, json_object_get(code, list->key)) {
        const char *name = json_string_value(json_object_get(entry, list->name));

        if (name && !json_object_get(by_name, name))
            json_object_set_new(by_name, name, json_array());
        if (name)
            json_array_append(json_object_get(by_name, name), (json_t *)entry);
    }
    return by_name;
}

/* The first of `entries` that `others` lack. */
static const json_t *find_unshared(const json_t *entries, const json_t *others)
{
    TREE_EACH (entry, entries) {
        bool is_shared = false;

        TREE_EACH (other, others)
            is_shared |= json_equal(entry, other);
        if (!is_shared)
            return entry;
    }
    return NULL;
}

static json_t *describe_change(const char *name, const json_t *before, const json_t *after)
{
    const char *old = json_string_value(json_object_get(before, "version"));
    const char *new = json_string_value(json_object_get(after, "version"));

    return old && new &&
                   !json_equal(json_object_get(before, "version"),
                               json_object_get(after, "version"))
               ? json_sprintf("%s %s -> %s", name, old, new)
               : json_string(name);
}

/* Returns whether something that both sides loaded differs. */
static bool compare_list(json_t *phrases, json_t *left, json_t *right)
{
    const char *name;
    const json_t *entries;

    json_object_foreach (left, name, entries) {
        const json_t *before = find_unshared(entries, json_object_get(right, name));
        const json_t *after = find_unshared(json_object_get(right, name), entries);

        if (before && after)
            json_array_append_new(phrases, describe_change(name, before, after));
    }

    bool differs = json_array_size(phrases);

    json_object_foreach (right, name, entries) {
        if (!json_object_get(left, name))
            json_array_append_new(phrases, json_sprintf("%s (newly loaded)", name));
    }
    json_object_foreach (left, name, entries) {
        if (!json_object_get(right, name))
            json_array_append_new(phrases, json_sprintf("%s (no longer loaded)", name));
    }
    return differs;
}

json_t *code_changes(const json_t *left, const json_t *right)
{
    json_t *changes = json_object();
    bool differs = false;

    for (const struct code_list *list = lists; list < lists + COUNT_OF(lists); list++) {
        json_t *before = index_list(left, list);
        json_t *after = index_list(right, list);
        json_t *phrases = json_array();

        differs |= compare_list(phrases, before, after);
        json_object_set_new(changes, list->key, phrases);
        json_decref(before);
        json_decref(after);
    }

    if (differs)
        return changes;

    json_decref(changes);
    return NULL;
}
