#include "judge/compare/paths.h"

#include "base/ascii.h"
#include "base/escape.h"
#include "base/table.h"
#include "base/utf8.h"
#include "judge/compare/abridge.h"
#include "step/brief.h"

enum {
    PATH_LIMIT = 1000,
    DEPTH_LIMIT = 100,
    CONTEXT_SIZE = 24,
    EXCERPT_SIZE = 400,
    STRING_LIMIT = 80,
};

struct pair_walk {
    path_sorter *sort;
    void *context;

    struct buffer path;
    uint64_t place;
    struct bytes key;
    size_t depth;
};

static size_t shared_start(struct bytes left, struct bytes right)
{
    size_t size = 0;

    while (size < left.size && size < right.size && left.data[size] == right.data[size])
        size++;

    return size;
}

/* A short copy of `value`. A long string loses the start that it shares with `other`. */
static json_t *excerpt(const json_t *value, const json_t *other)
{
    struct buffer text = {0};
    struct buffer whole = {0};
    struct bytes string = tree_text(value);
    size_t shared = shared_start(string, tree_text(other));
    json_t *copy;

    if (json_is_string(value)) {
        if (shared > STRING_LIMIT) {
            string = bytes_from(string, utf8_head(string, shared - CONTEXT_SIZE).size);
            buffer_add_string(&text, "\u2026");
        }
        brief_text(&text, string, EXCERPT_SIZE);
        copy = tree_string(buffer_bytes(&text));
    } else {
        tree_write(&whole, value, 0);
        abridge_json_text(&text, buffer_bytes(&whole), STRING_LIMIT, EXCERPT_SIZE);
        copy = tree_parse(buffer_bytes(&text));
    }

    buffer_free(&text);
    buffer_free(&whole);
    return copy;
}

static void note_difference(struct pair_walk *walk, const json_t *left, const json_t *right)
{
    struct path_difference difference = {walk->place, walk->key, left, right};
    json_t *found = walk->sort ? walk->sort(walk->context, &difference) : walk->context;

    if (!found || json_object_size(found) >= PATH_LIMIT ||
        json_object_get(found, buffer_string(&walk->path)))
        return;

    json_t *sides = json_object();

    if (left)
        json_object_set_new(sides, "left", excerpt(left, right));
    if (right)
        json_object_set_new(sides, "right", excerpt(right, left));
    json_object_set_new(found, buffer_string(&walk->path), sides);
}

static void compare_values(struct pair_walk *walk, json_t *left, json_t *right);

/* Compares what lies one step further down, and comes back. */
static void descend(struct pair_walk *walk, struct bytes step, json_t *left, json_t *right)
{
    uint64_t above = walk->place;
    const uint64_t parts[] = {above, table_hash(step)};

    walk->place = table_hash(TABLE_KEY(parts));
    compare_values(walk, left, right);
    walk->place = above;
}

static void compare_member(struct pair_walk *walk, struct bytes key, json_t *left, json_t *right)
{
    size_t mark = walk->path.size;
    struct bytes outer_key = walk->key;

    if (key.size && key.size <= STRING_LIMIT &&
        bytes_has_only(key, LOWER_CASE UPPER_CASE DIGITS "_")) {
        buffer_add_string(&walk->path, mark ? "." : "");
        buffer_add(&walk->path, key);
    } else {
        buffer_add_byte(&walk->path, '[');
        escape_json(&walk->path, utf8_head(key, STRING_LIMIT));
        buffer_add_string(&walk->path, key.size > STRING_LIMIT ? "\u2026]" : "]");
    }

    walk->key = key;
    descend(walk, key, left, right);
    walk->key = outer_key;
    walk->path.size = mark;
}

static void compare_objects(struct pair_walk *walk, json_t *left, json_t *right)
{
    const char *key;
    size_t size;
    json_t *value;

    json_object_keylen_foreach (left, key, size, value)
        compare_member(walk, (struct bytes){key, size}, value, json_object_getn(right, key, size));

    json_object_keylen_foreach (right, key, size, value) {
        if (!json_object_getn(left, key, size))
            compare_member(walk, (struct bytes){key, size}, NULL, value);
    }
}

static void compare_arrays(struct pair_walk *walk, json_t *left, json_t *right)
{
    size_t mark = walk->path.size;

    for (size_t index = 0; index < json_array_size(left) || index < json_array_size(right);
         index++) {
        buffer_printf(&walk->path, "[%zu]", index);
        descend(walk, TABLE_KEY(index), json_array_get(left, index), json_array_get(right, index));
        walk->path.size = mark;
    }
}

/* Names that were added to a set such as `required` read better as one change. */
static bool are_lists_of_words(const json_t *left, const json_t *right)
{
    return json_array_size(left) != json_array_size(right) &&
           json_is_string(json_array_get(left, 0)) && json_is_string(json_array_get(right, 0));
}

static json_t *parse_container(const json_t *string)
{
    struct bytes text = bytes_trim(tree_text(string));

    return bytes_starts(text, "{") || bytes_starts(text, "[") ? tree_parse(text) : NULL;
}

static void compare_leaves(struct pair_walk *walk, json_t *left, json_t *right)
{
    if (json_equal(left, right))
        return;

    json_t *inner_left = parse_container(left);
    json_t *inner_right = parse_container(right);

    if (inner_left && inner_right && walk->depth < DEPTH_LIMIT &&
        !json_equal(inner_left, inner_right))
        compare_values(walk, inner_left, inner_right);
    else
        note_difference(walk, left, right);

    json_decref(inner_left);
    json_decref(inner_right);
}

static void compare_values(struct pair_walk *walk, json_t *left, json_t *right)
{
    bool has_depth = ++walk->depth < DEPTH_LIMIT;

    if (has_depth && json_is_object(left) && json_is_object(right))
        compare_objects(walk, left, right);
    else if (has_depth && json_is_array(left) && json_is_array(right) &&
             !are_lists_of_words(left, right))
        compare_arrays(walk, left, right);
    else
        compare_leaves(walk, left, right);

    walk->depth--;
}

void paths_walk(const char *root, json_t *left, json_t *right, path_sorter *sort, void *context)
{
    struct pair_walk walk = {.sort = sort, .context = context};

    buffer_add_string(&walk.path, root);
    compare_values(&walk, left, right);
    buffer_free(&walk.path);
}

static void describe_side(struct buffer *out, const json_t *value)
{
    if (value)
        tree_write(out, value, 0);
    else
        buffer_add_string(out, "(absent)");
}

void paths_describe(struct buffer *out, const json_t *difference, const char *name_key)
{
    buffer_add(out, tree_get_text(difference, name_key));
    buffer_add_string(out, ": ");
    describe_side(out, json_object_get(difference, "left"));
    buffer_add_string(out, " -> ");
    describe_side(out, json_object_get(difference, "right"));
}
