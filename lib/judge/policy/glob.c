#include "judge/policy/glob.h"

#include "base/memory.h"

enum {
    GLOB_END_SIZE = 4,
    GLOB_SIEVE_WORDS = 16,
    SIEVE_FROM = 3,
    GLOB_BUCKET_COUNT = 32,
    GLOB_TRAIL_DEPTH = 24,
    WILD_SEARCH_LIMIT = 256,
    TRAIL_PATH_LIMIT = 1024,
};

struct glob_nodes {
    struct glob_node **items;
    size_t count;
    size_t capacity;
};

/* The first and last bytes of a component, which rule out most patterns at a glance. */
union glob_ends {
    char bytes[2 * GLOB_END_SIZE];
    uint64_t word;
};

struct glob_wild {
    union glob_ends ends;
    union glob_ends mask; /* which of those are plain */
    struct glob_node *node;
    struct glob_wild *next;
};

/* Components with wildcards. */
struct glob_wilds {
    struct glob_wild *by_byte[GLOB_BUCKET_COUNT]; /* by their last byte, or else their first */
    struct glob_wild *open;                       /* neither is plain */
};

struct glob_value {
    const void *value;
    struct glob_value *next;
};

struct glob_node {
    struct bytes component;
    bool repeats; /* it is some node's `any_depth` */
    bool has_children;

    struct glob_nodes plain;  /* sorted */
    uint64_t *sieve;          /* if those are many, a bit for each, to spare most searches */
    struct glob_wilds *inner; /* with more components after them */
    struct glob_wilds *last;  /* at the end of a pattern */
    struct glob_node *any_depth;

    struct glob_value *values;
    struct glob_node *older;
};

/* Where a walk stands after `offset` bytes of its path: at a stretch of the trail's nodes. */
struct glob_footprint {
    size_t offset;
    size_t first;
    size_t end;
};

/* The last walk. A path mostly shares its directories with the one before, and goes on from there.
 */
struct glob_trail {
    const struct glob_node *start; /* NULL if the trail is stale */
    struct buffer path;
    struct glob_nodes nodes;
    struct glob_footprint footprints[GLOB_TRAIL_DEPTH];
    size_t depth;
};

struct glob_tree {
    struct arena arena;
    struct glob_node root;
    struct glob_node *newest;
    struct glob_trail from_root;
    struct glob_trail from_variable;
};

static inline size_t bucket_of(char byte)
{
    return (unsigned char)byte % GLOB_BUCKET_COUNT;
}

static inline size_t sieve_bit(struct bytes component)
{
    if (!component.size)
        return 0;

    size_t first = (unsigned char)component.data[0];
    size_t middle = (unsigned char)component.data[component.size / 2];
    size_t last = (unsigned char)component.data[component.size - 1];

    return (((component.size * 31 + first) * 31 + middle) * 31 + last) % (64 * GLOB_SIEVE_WORDS);
}

/* The first place from `start` on where what follows a star could begin to match. */
static size_t next_chance(char wanted, struct bytes text, size_t start)
{
    if (glob_is_special(wanted))
        return start;

    const char *found = memchr(text.data + start, wanted, text.size - start);

    return found ? (size_t)(found - text.data) : text.size;
}

bool glob_match(struct bytes pattern, struct bytes text)
{
    size_t at = 0;
    size_t after_star = 0;
    size_t star_reach = 0;

    for (size_t taken = 0; taken < text.size;) {
        bool more = at < pattern.size;

        if (more && pattern.data[at] == '*') {
            after_star = ++at;
            if (after_star == pattern.size)
                return true;

            taken = star_reach = next_chance(pattern.data[at], text, taken);
            continue;
        }

        size_t escape = more && pattern.data[at] == '\\' && at + 1 < pattern.size;

        if (more && (pattern.data[at] == '?' || pattern.data[at + escape] == text.data[taken])) {
            at += escape + 1;
            taken++;
        } else if (after_star) {
            at = after_star;
            taken = star_reach = next_chance(pattern.data[at], text, star_reach + 1);
        } else {
            return false;
        }
    }

    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

void glob_escape(struct buffer *out, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        if (glob_is_special(text.data[index]))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, text.data[index]);
    }
}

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

/* The child for `component`, or NULL with `place` set to where it would go. */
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

static struct glob_node *node_new(struct glob_tree *tree, struct bytes component)
{
    struct glob_node *node = arena_new(&tree->arena, sizeof *node);

    node->component = component;
    node->older = tree->newest;
    tree->newest = node;
    return node;
}

static void add_to_sieve(struct glob_node *node, struct bytes text)
{
    node->sieve[sieve_bit(text) / 64] |= UINT64_C(1) << sieve_bit(text) % 64;
}

static struct glob_node *add_plain(struct glob_tree *tree, struct glob_node *node,
                                   struct bytes text)
{
    size_t place = 0;
    struct glob_node *child = find_plain(node, text, &place);

    if (child)
        return child;

    child = node_new(tree, text);
    LIST_ADD(&node->plain, child);
    memmove(&node->plain.items[place + 1], &node->plain.items[place],
            (node->plain.count - 1 - place) * sizeof child);
    node->plain.items[place] = child;

    if (node->plain.count == SIEVE_FROM) {
        node->sieve = arena_new(&tree->arena, GLOB_SIEVE_WORDS * sizeof *node->sieve);
        for (size_t index = 0; index < node->plain.count; index++)
            add_to_sieve(node, node->plain.items[index]->component);
    } else if (node->sieve) {
        add_to_sieve(node, text);
    }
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
        return &wilds->by_byte[bucket_of(last)];

    return glob_is_special(pattern.data[0]) ? &wilds->open
                                            : &wilds->by_byte[bucket_of(pattern.data[0])];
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
        wilds->by_byte[bucket_of(component.data[0])],
        wilds->by_byte[bucket_of(component.data[component.size - 1])],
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

    if (node->sieve ? !(node->sieve[bit / 64] >> bit % 64 & 1) : !node->plain.count)
        return NULL;

    return find_plain(node, component, &place);
}

/* Takes the next component of `path`, and puts the nodes that it leads to after those of `from`. */
static struct glob_footprint advance(struct glob_nodes *nodes, struct glob_footprint from,
                                     struct bytes path)
{
    struct bytes rest = bytes_from(path, from.offset);
    struct bytes component = bytes_cut(&rest, '/');
    size_t bit = sieve_bit(component);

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
        set->tree ? child_of(&set->tree->root, first, sieve_bit(first)) : NULL;

    if (start)
        walk(&set->tree->from_variable, start, bytes_from(rest, 1), matches);
}

void glob_matches_free(struct glob_matches *matches)
{
    free(matches->items);
    *matches = (struct glob_matches){0};
}
