#include "judge/policy/glob_tree.h"

#include "base/memory.h"

enum {
    WILD_SEARCH_LIMIT = 256,
};

/* The text that a component stands for, or absent if it has a wildcard. */
static struct bytes plain_text(struct arena *arena, struct bytes component)
{
    char *text = arena_reserve(arena, component.size + 1);
    size_t size = 0;

    for (size_t index = 0; index < component.size; index++) {
        if (component.data[index] == '*' || component.data[index] == '?')
            return BYTES_ABSENT;

        if (component.data[index] == '\\' && index + 1 < component.size)
            index++;
        text[size++] = component.data[index];
    }
    return (struct bytes){text, size};
}

/* By size first, which settles most comparisons without reading the text. */
static int order(struct bytes left, struct bytes right)
{
    if (left.size != right.size)
        return left.size < right.size ? -1 : 1;

    return left.size ? memcmp(left.data, right.data, left.size) : 0;
}

struct glob_node *glob_find_plain(const struct glob_node *node, struct bytes component,
                                  size_t *place)
{
    size_t low = 0;

    for (size_t high = node->plain.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int side = order(component, node->plain.items[middle]->component);

        if (side == 0)
            return node->plain.items[middle];

        if (side < 0)
            high = middle;
        else
            low = middle + 1;
    }

    *place = low;
    return NULL;
}

static struct glob_node *node_new(struct glob_tree *tree, struct bytes component)
{
    struct glob_node *node = arena_new(&tree->arena, sizeof *node);

    node->component = component;
    node->older = tree->newest;
    tree->newest = node;
    return node;
}

static struct glob_node *add_plain(struct glob_tree *tree, struct glob_node *node,
                                   struct bytes text)
{
    size_t place = 0;
    struct glob_node *child = glob_find_plain(node, text, &place);

    if (child)
        return child;

    child = node_new(tree, text);
    LIST_ADD(&node->plain, child);
    memmove(&node->plain.items[place + 1], &node->plain.items[place],
            (node->plain.count - 1 - place) * sizeof child);
    node->plain.items[place] = child;
    node->sieve[glob_sieve_bit(text) / 64] |= UINT64_C(1) << glob_sieve_bit(text) % 64;
    return child;
}

static void note_ends(struct glob_wild *wild, struct bytes pattern)
{
    for (size_t index = 0; index < GLOB_END_SIZE && !glob_is_special(pattern.data[index]);
         index++) {
        wild->ends.bytes[index] = pattern.data[index];
        wild->mask.bytes[index] = (char)0xFF;
    }

    for (size_t index = 1;
         index <= GLOB_END_SIZE && !glob_is_special(pattern.data[pattern.size - index]); index++) {
        wild->ends.bytes[sizeof wild->ends - index] = pattern.data[pattern.size - index];
        wild->mask.bytes[sizeof wild->ends - index] = (char)0xFF;
    }
}

static struct glob_wild **list_for(struct glob_wilds *wilds, struct bytes pattern)
{
    char last = pattern.data[pattern.size - 1];

    if (!glob_is_special(last))
        return &wilds->by_byte[glob_bucket(last)];

    return glob_is_special(pattern.data[0]) ? &wilds->open
                                            : &wilds->by_byte[glob_bucket(pattern.data[0])];
}

/* `pattern` has a wildcard. */
static struct glob_node *add_wild(struct glob_tree *tree, struct glob_wilds **wilds,
                                  struct bytes pattern)
{
    if (!*wilds)
        *wilds = arena_new(&tree->arena, sizeof **wilds);

    struct glob_wild **list = list_for(*wilds, pattern);
    struct glob_wild *wild = *list;

    /* A second node for one pattern does no harm, and a search of the whole list is quadratic. */
    for (int tried = 0; wild && tried < WILD_SEARCH_LIMIT; tried++, wild = wild->next) {
        if (bytes_equal(wild->node->component, pattern))
            return wild->node;
    }

    wild = arena_new(&tree->arena, sizeof *wild);
    wild->node = node_new(tree, arena_copy(&tree->arena, pattern));
    wild->next = *list;
    note_ends(wild, pattern);
    *list = wild;
    return wild->node;
}

static struct glob_node *add_child(struct glob_tree *tree, struct glob_node *node,
                                   struct bytes component, bool last)
{
    if (bytes_is(component, "**")) {
        if (node->repeats)
            return node;

        if (!node->any_depth)
            node->any_depth = node_new(tree, BYTES_ABSENT);
        node->any_depth->repeats = true;
        return node->any_depth;
    }

    struct bytes text = plain_text(&tree->arena, component);

    node->has_children = true;
    return text.data ? add_plain(tree, node, text)
                     : add_wild(tree, last ? &node->last : &node->inner, component);
}

void glob_set_add(struct glob_set *set, struct bytes pattern, const void *value)
{
    if (!set->tree) {
        set->tree = memory_new(sizeof *set->tree);
        set->tree->newest = &set->tree->root;
    }

    struct glob_tree *tree = set->tree;
    struct glob_node *node = &tree->root;

    do {
        struct bytes component = bytes_cut(&pattern, '/');

        node = add_child(tree, node, component, !pattern.size);
    } while (pattern.size);

    struct glob_value *added = arena_new(&tree->arena, sizeof *added);

    *added = (struct glob_value){value, node->values};
    node->values = added;
    tree->from_root.start = tree->from_variable.start = NULL;
}

static void trail_free(struct glob_trail *trail)
{
    buffer_free(&trail->path);
    free(trail->nodes.items);
}

void glob_set_free(struct glob_set *set)
{
    struct glob_tree *tree = set->tree;

    if (!tree)
        return;

    for (struct glob_node *node = tree->newest; node; node = node->older)
        free(node->plain.items);

    trail_free(&tree->from_root);
    trail_free(&tree->from_variable);
    arena_free(&tree->arena);
    free(tree);
    set->tree = NULL;
}
