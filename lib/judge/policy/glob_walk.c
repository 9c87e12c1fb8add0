/* Matching a path against a set. This runs twice for each effect on a file. */
#include "base/memory.h"
#include "judge/policy/glob_tree.h"

enum {
    TRAIL_PATH_LIMIT = 1024,
};

/* The nodes from `first` on are those that the walk has reached with this component. */
static inline void enter_once(struct glob_nodes *nodes, size_t first, struct glob_node *node)
{
    for (size_t index = first; index < nodes->count; index++) {
        if (nodes->items[index] == node)
            return;
    }

    if (nodes->count < nodes->capacity)
        nodes->items[nodes->count++] = node;
    else
        LIST_ADD(nodes, node);
}

static void enter(struct glob_nodes *nodes, size_t first, struct glob_node *node)
{
    enter_once(nodes, first, node);
    if (node->any_depth)
        enter_once(nodes, first, node->any_depth);
}

static uint64_t ends_of(struct bytes text)
{
    union glob_ends ends = {0};

    if (text.size >= GLOB_END_SIZE) {
        memcpy(ends.bytes, text.data, GLOB_END_SIZE);
        memcpy(ends.bytes + GLOB_END_SIZE, text.data + text.size - GLOB_END_SIZE, GLOB_END_SIZE);
    } else {
        memcpy(ends.bytes, text.data, text.size);
        memcpy(ends.bytes + sizeof ends - text.size, text.data, text.size);
    }
    return ends.word;
}

static void enter_wild(struct glob_nodes *nodes, size_t first, const struct glob_wilds *wilds,
                       struct bytes component)
{
    const struct glob_wild *lists[] = {
        wilds->by_byte[glob_bucket(component.data[0])],
        wilds->by_byte[glob_bucket(component.data[component.size - 1])],
        wilds->open,
    };
    uint64_t ends = ends_of(component);

    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        for (const struct glob_wild *wild = lists[index]; wild; wild = wild->next) {
            if ((ends & wild->mask.word) == wild->ends.word &&
                glob_match(wild->node->component, component))
                enter(nodes, first, wild->node);
        }
    }
}

/* `bit` is the component's in a sieve. */
static inline struct glob_node *child_of(const struct glob_node *node, struct bytes component,
                                         size_t bit)
{
    size_t place;

    return node->sieve[bit / 64] >> bit % 64 & 1 ? glob_find_plain(node, component, &place) : NULL;
}

/* Takes the next component of `path`, and puts the nodes that it leads to after those of `from`. */
static struct glob_footprint advance(struct glob_nodes *nodes, struct glob_footprint from,
                                     struct bytes path)
{
    struct bytes rest = bytes_from(path, from.offset);
    struct bytes component = bytes_cut(&rest, '/');
    size_t bit = glob_sieve_bit(component);

    nodes->count = from.end;
    for (size_t index = from.first; index < from.end; index++) {
        struct glob_node *node = nodes->items[index];
        struct glob_node *child = child_of(node, component, bit);

        if (node->repeats)
            enter_once(nodes, from.end, node);
        if (child)
            enter(nodes, from.end, child);
        if (node->inner && component.size)
            enter_wild(nodes, from.end, node->inner, component);
        if (node->last && component.size && !rest.size)
            enter_wild(nodes, from.end, node->last, component);
    }
    return (struct glob_footprint){path.size - rest.size, from.end, nodes->count};
}

/* Whether further components can change nothing, as under "/usr/lib" with only "**" to come. */
static bool is_settled(const struct glob_nodes *nodes, struct glob_footprint print)
{
    for (size_t index = print.first; index < print.end; index++) {
        if (!nodes->items[index]->repeats || nodes->items[index]->has_children)
            return false;
    }
    return true;
}

static size_t common_prefix(struct bytes left, struct bytes right)
{
    size_t limit = left.size < right.size ? left.size : right.size;
    size_t size = 0;

    while (size + sizeof(uint64_t) <= limit &&
           memcmp(left.data + size, right.data + size, sizeof(uint64_t)) == 0)
        size += sizeof(uint64_t);
    while (size < limit && left.data[size] == right.data[size])
        size++;
    return size;
}

/* Goes back along the trail to the last directory that `path` shares with it. */
static struct glob_footprint retrace(struct glob_trail *trail, struct glob_node *start,
                                     struct bytes path)
{
    if (trail->start != start) {
        trail->start = start;
        trail->nodes.count = trail->depth = 0;
        enter(&trail->nodes, 0, start);
        trail->footprints[0].end = trail->nodes.count;
    }

    /* A final slash makes the component before it the last, which more patterns can match. */
    size_t shared = common_prefix(buffer_bytes(&trail->path), bytes_head(path, path.size - 1));

    while (trail->footprints[trail->depth].offset > shared)
        trail->depth--;

    buffer_clear(&trail->path);
    buffer_add(&trail->path, bytes_head(path, TRAIL_PATH_LIMIT));
    return trail->footprints[trail->depth];
}

/* Past the trail's depth, each footprint takes the room of the one before. */
static struct glob_footprint overwrite(struct glob_trail *trail, struct glob_footprint print)
{
    size_t first = trail->footprints[trail->depth].end;
    size_t count = print.end - print.first;

    memmove(trail->nodes.items + first, trail->nodes.items + print.first,
            count * sizeof(struct glob_node *));
    return (struct glob_footprint){print.offset, first, first + count};
}

static void walk(struct glob_trail *trail, struct glob_node *start, struct bytes path,
                 struct glob_matches *matches)
{
    struct glob_footprint print = retrace(trail, start, path);

    while (print.offset < path.size && !is_settled(&trail->nodes, print)) {
        print = advance(&trail->nodes, print, path);

        if (trail->depth + 1 == GLOB_TRAIL_DEPTH)
            print = overwrite(trail, print);
        else if (print.offset < path.size)
            trail->footprints[++trail->depth] = print;
    }

    for (size_t index = print.first; index < print.end; index++) {
        for (const struct glob_value *each = trail->nodes.items[index]->values; each;
             each = each->next) {
            if (matches->count < matches->capacity)
                matches->items[matches->count++] = each->value;
            else
                LIST_ADD(matches, each->value);
        }
    }
}

void glob_set_match(const struct glob_set *set, struct bytes path, struct glob_matches *matches)
{
    if (set->tree)
        walk(&set->tree->from_root, &set->tree->root, path, matches);
}

void glob_set_match_under(const struct glob_set *set, struct bytes first, struct bytes rest,
                          struct glob_matches *matches)
{
    struct glob_node *start =
        set->tree ? child_of(&set->tree->root, first, glob_sieve_bit(first)) : NULL;

    if (start)
        walk(&set->tree->from_variable, start, bytes_from(rest, 1), matches);
}

void glob_matches_free(struct glob_matches *matches)
{
    free(matches->items);
    *matches = (struct glob_matches){0};
}
