#include "judge/compare/paths.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "judge/compare/abridge.h"
#include "step/brief.h"

enum {
    PATH_LIMIT = 1000,
    DEPTH_LIMIT = 100,
    VARIANT_LIMIT = 8,
    CONTEXT_SIZE = 24,
    EXCERPT_SIZE = 400,
    STRING_LIMIT = 80,
};

struct walk {
    json_t *found;
    struct buffer path;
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

static void note_difference(struct walk *walk, const json_t *left, const json_t *right)
{
    if (json_object_get(walk->found, buffer_string(&walk->path)))
        return;

    json_t *sides = json_object();

    if (left)
        json_object_set_new(sides, "left", excerpt(left, right));
    if (right)
        json_object_set_new(sides, "right", excerpt(right, left));
    json_object_set_new(walk->found, buffer_string(&walk->path), sides);
}

static bool is_identifier(struct bytes key)
{
    for (size_t index = 0; index < key.size; index++) {
        if (!isalnum((unsigned char)key.data[index]) && key.data[index] != '_')
            return false;
    }
    return key.size;
}

static void compare_values(struct walk *walk, json_t *left, json_t *right);

static void compare_member(struct walk *walk, struct bytes key, json_t *left, json_t *right)
{
    size_t mark = walk->path.size;

    if (is_identifier(key)) {
        buffer_add_string(&walk->path, mark ? "." : "");
        buffer_add(&walk->path, key);
    } else {
        buffer_add_byte(&walk->path, '[');
        escape_json(&walk->path, key);
        buffer_add_byte(&walk->path, ']');
    }
    compare_values(walk, left, right);
    walk->path.size = mark;
}

static void compare_objects(struct walk *walk, json_t *left, json_t *right)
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

static void compare_arrays(struct walk *walk, json_t *left, json_t *right)
{
    size_t mark = walk->path.size;

    for (size_t index = 0; index < json_array_size(left) || index < json_array_size(right);
         index++) {
        buffer_printf(&walk->path, "[%zu]", index);
        compare_values(walk, json_array_get(left, index), json_array_get(right, index));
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

static void compare_leaves(struct walk *walk, json_t *left, json_t *right)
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

static void compare_values(struct walk *walk, json_t *left, json_t *right)
{
    if (json_object_size(walk->found) >= PATH_LIMIT || (!left && !right))
        return;

    bool descend = ++walk->depth < DEPTH_LIMIT;

    if (descend && json_is_object(left) && json_is_object(right))
        compare_objects(walk, left, right);
    else if (descend && json_is_array(left) && json_is_array(right) &&
             !are_lists_of_words(left, right))
        compare_arrays(walk, left, right);
    else
        compare_leaves(walk, left, right);

    walk->depth--;
}

void paths_compare(json_t *found, const char *root, json_t *left, json_t *right)
{
    struct walk walk = {.found = found};

    buffer_add_string(&walk.path, root);
    compare_values(&walk, left, right);
    buffer_free(&walk.path);
}

static void compare_payloads(json_t *found, const char *root, const struct compared_value *left,
                             const struct compared_value *right)
{
    if (!left || !right || !left->json.size || !right->json.size || left->abridged ||
        right->abridged)
        return;

    json_t *left_tree = tree_parse(left->json);
    json_t *right_tree = tree_parse(right->json);

    paths_compare(found, root, left_tree, right_tree);
    json_decref(left_tree);
    json_decref(right_tree);
}

/* The first few different values of one set of runs. */
struct variants {
    const struct compared_value *items[VARIANT_LIMIT];
    size_t count;
};

static bool has_variant(const struct variants *variants, const struct compared_value *value)
{
    for (size_t index = 0; index < variants->count; index++) {
        if (variants->items[index] == value)
            return true;
    }
    return false;
}

static void gather(const struct comparison *comparison, const struct compared *item, enum part part,
                   struct variants sets[SET_BOTH])
{
    for (size_t index = 0; index < item->seen; index++) {
        const struct sighting *sighting = &item->sightings[index];
        const struct compared_value *value =
            part == PART_INPUT ? sighting->input : sighting->answer;
        struct variants *set = &sets[comparison->runs.items[sighting->run].set];

        if (set->count < VARIANT_LIMIT && !has_variant(set, value))
            set->items[set->count++] = value;
    }
}

static unsigned outcomes_of(const struct variants *variants)
{
    unsigned outcomes = 0;

    for (size_t index = 0; index < variants->count; index++)
        outcomes |=
            1U << (variants->items[index] ? variants->items[index]->outcome : OUTCOME_UNKNOWN);

    return outcomes;
}

static bool share_a_variant(const struct variants sets[SET_BOTH])
{
    for (size_t index = 0; index < sets[SET_LEFT].count; index++) {
        if (has_variant(&sets[SET_RIGHT], sets[SET_LEFT].items[index]))
            return true;
    }
    return false;
}

static json_t *list_paths(const struct comparison *comparison, size_t run, json_t *found,
                          const json_t *except)
{
    json_t *paths = json_array();
    const char *path;
    json_t *sides;

    json_object_foreach (found, path, sides) {
        if (json_object_get(except, path))
            continue;

        json_t *difference = json_pack("{s:s}", "path", path);

        json_object_update_new(difference, comparison_normalise_tree(comparison, run, sides));
        json_array_append_new(paths, difference);
    }
    return paths;
}

struct divergence paths_diverge(const struct comparison *comparison, const struct compared *item,
                                enum part part)
{
    const char *root = item->type == STEP_CALL ? "$" : "";
    struct variants sets[SET_BOTH] = {0};
    struct divergence divergence = {0};
    json_t *within = json_object();
    json_t *between = json_object();

    gather(comparison, item, part, sets);
    for (size_t set = 0; set < SET_BOTH; set++) {
        for (size_t index = 1; index < sets[set].count; index++)
            compare_payloads(within, root, sets[set].items[0], sets[set].items[index]);
        divergence.unsteady |= sets[set].count > 1;
    }

    if (!comparison_has_sides(comparison)) {
        divergence.paths = list_paths(comparison, item->origin, within, NULL);
        divergence.differs = divergence.unsteady;
    } else if (sets[SET_LEFT].count && sets[SET_RIGHT].count && !share_a_variant(sets)) {
        compare_payloads(between, root, sets[SET_LEFT].items[0], sets[SET_RIGHT].items[0]);
        divergence.paths = list_paths(comparison, item->origin, between, within);
        divergence.differs = json_array_size(divergence.paths) || !divergence.unsteady;
    } else {
        divergence.paths = json_array();
    }

    if (sets[SET_LEFT].count && sets[SET_RIGHT].count)
        divergence.differs |= outcomes_of(&sets[SET_LEFT]) != outcomes_of(&sets[SET_RIGHT]);

    json_decref(within);
    json_decref(between);
    return divergence;
}

static void describe_side(struct buffer *out, const json_t *value)
{
    struct buffer text = {0};

    if (value)
        tree_write(&text, value, 0);

    buffer_add(out, value ? buffer_bytes(&text) : BYTES("(absent)"));
    buffer_free(&text);
}

void paths_describe(struct buffer *out, const json_t *difference, const char *name_key)
{
    buffer_add(out, tree_get_text(difference, name_key));
    buffer_add_string(out, ": ");
    describe_side(out, json_object_get(difference, "left"));
    buffer_add_string(out, " -> ");
    describe_side(out, json_object_get(difference, "right"));
}
