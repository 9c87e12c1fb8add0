#include "judge/policy/glob.h"

#include "base/memory.h"

enum {
    END_SIZE = 4,
    SIEVE_WORDS = 16,
    TRAIL_DEPTH = 16,
    TRAIL_WIDTH = 24,
    TRAIL_COMPONENT_SIZE = 64,
};

struct glob_children {
    struct glob_node **items;
    size_t count;
    size_t capacity;
};

/* Up to four plain bytes at each end of a component, which rule out most names at a glance. */
struct ends {
    uint64_t bytes;
    uint64_t mask;
};

struct wild_child {
    struct ends ends;
    struct glob_node *node;
};

struct wild_children {
    struct wild_child *items;
    size_t count;
    size_t capacity;
};

struct glob_value {
    const void *value;
    struct glob_value *next;
};

/* Where the last walk stood after one component. */
struct footprint {
    char component[TRAIL_COMPONENT_SIZE];
    size_t size;
    bool was_last;
    const struct glob_node *nodes[TRAIL_WIDTH];
    size_t count;
};

/* A path mostly shares its directories with the one before, so a walk goes on from there. */
struct trail {
    struct footprint footprints[TRAIL_DEPTH];
    size_t depth;
};

struct glob_node {
    struct trail *trail; /* only the root has one */
    struct bytes component;
    struct glob_children plain;  /* sorted */
    uint64_t sieve[SIEVE_WORDS]; /* a bit for each of those, to spare most searches */
    struct wild_children inner;  /* with wildcards, and more components after them */
    struct wild_children last;   /* with wildcards, at the end of a pattern */
    struct glob_node *any_depth;
    bool repeats; /* it is some node's `any_depth` */
    struct glob_value *values;
    struct glob_node *older;
};

bool glob_match(struct bytes pattern, struct bytes text)
{
    size_t at = 0;
    size_t after_star = 0;
    size_t star_reach = 0;

    for (size_t taken = 0; taken < text.size;) {
        bool more = at < pattern.size;

        if (more && pattern.data[at] == '*') {
            after_star = ++at;
            star_reach = taken;
            continue;
        }

        size_t escape = more && pattern.data[at] == '\\' && at + 1 < pattern.size;

        if (more && (pattern.data[at] == '?' || pattern.data[at + escape] == text.data[taken])) {
            at += escape + 1;
            taken++;
        } else if (after_star) {
            at = after_star;
            taken = ++star_reach;
        } else {
            return false;
        }
    }

    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

static bool is_wildcard(char byte)
{
    return byte == '*' || byte == '?';
}

void glob_escape(struct buffer *out, struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (is_wildcard(text.data[i]) || text.data[i] == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, text.data[i]);
    }
}

/* The text that a component stands for, or absent if it has a wildcard. */
static struct bytes plain_text(struct arena *arena, struct bytes component)
{
    char *text = arena_reserve(arena, component.size + 1);
    size_t size = 0;

    for (size_t i = 0; i < component.size; i++) {
        if (is_wildcard(component.data[i]))
            return BYTES_ABSENT;

        if (component.data[i] == '\\' && i + 1 < component.size)
            i++;
        text[size++] = component.data[i];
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

static struct ends ends_of(struct bytes text, bool is_pattern)
{
    struct ends ends = {0};

    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < END_SIZE && i < text.size; i++) {
            char byte = text.data[side ? text.size - 1 - i : i];
            size_t shift = 8 * (END_SIZE * side + i);

            if (is_pattern && (is_wildcard(byte) || byte == '\\'))
                break;

            ends.bytes |= (uint64_t)(unsigned char)byte << shift;
            ends.mask |= UINT64_C(0xFF) << shift;
        }
    }
    return ends;
}

static size_t sieve_bit(struct bytes component)
{
    if (!component.size)
        return 0;

    size_t first = (unsigned char)component.data[0];
    size_t middle = (unsigned char)component.data[component.size / 2];
    size_t last = (unsigned char)component.data[component.size - 1];

    return (((component.size * 31 + first) * 31 + middle) * 31 + last) % (64 * SIEVE_WORDS);
}

/* The child for `component`, or NULL. `place` is where it is or would go. */
static struct glob_node *find_plain(const struct glob_node *node, struct bytes component,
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

static struct glob_node *node_new(struct glob_set *set, struct bytes component)
{
    struct glob_node *node = arena_new(&set->arena, sizeof *node);

    node->component = component;
    node->older = set->newest;
    set->newest = node;
    return node;
}

static struct glob_node *add_plain(struct glob_set *set, struct glob_node *node, struct bytes text)
{
    size_t place;
    struct glob_node *child = find_plain(node, text, &place);

    if (child)
        return child;

    child = node_new(set, text);
    LIST_ADD(&node->plain, child);
    memmove(&node->plain.items[place + 1], &node->plain.items[place],
            (node->plain.count - 1 - place) * sizeof child);
    node->plain.items[place] = child;
    node->sieve[sieve_bit(text) / 64] |= UINT64_C(1) << sieve_bit(text) % 64;
    return child;
}

static struct glob_node *add_wild(struct glob_set *set, struct wild_children *children,
                                  struct bytes component)
{
    for (size_t i = 0; i < children->count; i++)
        if (bytes_equal(children->items[i].node->component, component))
            return children->items[i].node;

    struct glob_node *child = node_new(set, arena_copy(&set->arena, component));

    LIST_ADD(children, (struct wild_child){ends_of(component, true), child});
    return child;
}

static struct glob_node *add_child(struct glob_set *set, struct glob_node *node,
                                   struct bytes component, bool last)
{
    if (bytes_is(component, "**")) {
        if (node->repeats)
            return node;

        if (!node->any_depth)
            node->any_depth = node_new(set, BYTES_ABSENT);
        node->any_depth->repeats = true;
        return node->any_depth;
    }

    struct bytes text = plain_text(&set->arena, component);

    if (text.data)
        return add_plain(set, node, text);
    return add_wild(set, last ? &node->last : &node->inner, component);
}

void glob_set_add(struct glob_set *set, struct bytes pattern, const void *value)
{
    if (!set->root) {
        set->root = node_new(set, BYTES_ABSENT);
        set->root->trail = arena_new(&set->arena, sizeof(struct trail));
    }

    struct glob_node *node = set->root;

    node->trail->depth = 0;
    do {
        struct bytes component = bytes_cut(&pattern, '/');

        node = add_child(set, node, component, !pattern.size);
    } while (pattern.size);

    struct glob_value *added = arena_new(&set->arena, sizeof *added);

    *added = (struct glob_value){value, node->values};
    node->values = added;
}

void glob_set_free(struct glob_set *set)
{
    for (struct glob_node *node = set->newest; node; node = node->older) {
        free(node->plain.items);
        free(node->inner.items);
        free(node->last.items);
    }
    arena_free(&set->arena);
    *set = (struct glob_set){0};
}

static void enter_once(struct glob_nodes *nodes, const struct glob_node *node)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node)
            return;

    if (nodes->count < nodes->capacity)
        nodes->items[nodes->count++] = node;
    else
        LIST_ADD(nodes, node);
}

static void enter(struct glob_nodes *nodes, const struct glob_node *node)
{
    enter_once(nodes, node);
    if (node->any_depth)
        enter_once(nodes, node->any_depth);
}

static void enter_wild(struct glob_nodes *nodes, const struct wild_children *children,
                       struct bytes component)
{
    if (!children->count || !component.size)
        return;

    uint64_t bytes = ends_of(component, false).bytes;

    for (const struct wild_child *child = children->items, *end = child + children->count;
         child < end; child++)
        if ((bytes & child->ends.mask) == child->ends.bytes &&
            glob_match(child->node->component, component))
            enter(nodes, child->node);
}

static void advance(struct glob_matches *matches, struct bytes component, bool last)
{
    struct glob_nodes reached = matches->following;
    size_t bit = sieve_bit(component);

    reached.count = 0;
    for (size_t i = 0; i < matches->current.count; i++) {
        const struct glob_node *node = matches->current.items[i];
        size_t place;
        bool may_have = node->sieve[bit / 64] >> bit % 64 & 1;
        const struct glob_node *child = may_have ? find_plain(node, component, &place) : NULL;

        if (node->repeats)
            enter_once(&reached, node);
        if (child)
            enter(&reached, child);

        enter_wild(&reached, &node->inner, component);
        if (last)
            enter_wild(&reached, &node->last, component);
    }

    matches->following = matches->current;
    matches->current = reached;
}

/* Moves `path` past what the trail covers, and returns the footprint there, or NULL. */
static const struct footprint *retrace(struct trail *trail, struct bytes *path)
{
    size_t depth = 0;

    for (; depth < trail->depth && path->size; depth++) {
        const struct footprint *print = &trail->footprints[depth];
        struct bytes rest = bytes_from(*path, print->size);

        if (!bytes_equal(bytes_head(*path, print->size),
                         (struct bytes){print->component, print->size}) ||
            (rest.size && !bytes_skip(&rest, "/")) || print->was_last != !rest.size)
            break;
        *path = rest;
    }

    trail->depth = depth;
    return depth ? &trail->footprints[depth - 1] : NULL;
}

/* False if it does not fit, which ends the trail. */
static bool leave_footprint(struct trail *trail, struct bytes component, bool last,
                            const struct glob_nodes *nodes)
{
    if (trail->depth == TRAIL_DEPTH || component.size > TRAIL_COMPONENT_SIZE ||
        nodes->count > TRAIL_WIDTH)
        return false;

    struct footprint *print = &trail->footprints[trail->depth++];

    memcpy(print->component, component.data, component.size);
    print->size = component.size;
    print->was_last = last;
    for (print->count = 0; print->count < nodes->count; print->count++)
        print->nodes[print->count] = nodes->items[print->count];
    return true;
}

static void walk(const struct glob_node *start, struct bytes path, struct glob_matches *matches)
{
    struct trail *trail = start->trail;
    const struct footprint *print = trail ? retrace(trail, &path) : NULL;

    matches->current.count = 0;
    if (!print)
        enter(&matches->current, start);
    for (size_t i = 0; print && i < print->count; i++)
        enter_once(&matches->current, print->nodes[i]);

    while (path.size && matches->current.count) {
        struct bytes component = bytes_cut(&path, '/');

        advance(matches, component, !path.size);
        if (trail && !leave_footprint(trail, component, !path.size, &matches->current))
            trail = NULL;
    }

    for (size_t i = 0; i < matches->current.count; i++)
        for (const struct glob_value *each = matches->current.items[i]->values; each;
             each = each->next)
            LIST_ADD(matches, each->value);
}

void glob_set_match(const struct glob_set *set, struct bytes path, struct glob_matches *matches)
{
    if (set->root)
        walk(set->root, path, matches);
}

void glob_set_match_under(const struct glob_set *set, struct bytes first, struct bytes rest,
                          struct glob_matches *matches)
{
    size_t place;
    const struct glob_node *start = set->root ? find_plain(set->root, first, &place) : NULL;

    if (start)
        walk(start, bytes_from(rest, 1), matches);
}

void glob_matches_free(struct glob_matches *matches)
{
    free(matches->items);
    free(matches->current.items);
    free(matches->following.items);
    *matches = (struct glob_matches){0};
}
