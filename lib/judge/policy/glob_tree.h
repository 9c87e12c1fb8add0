/* The inside of a set of patterns, which glob_tree.c builds and glob_walk.c walks. */
#ifndef JUDGE_POLICY_GLOB_TREE_H
#define JUDGE_POLICY_GLOB_TREE_H

#include "judge/policy/glob.h"

enum {
    GLOB_END_SIZE = 4,
    GLOB_SIEVE_WORDS = 16,
    GLOB_BUCKET_COUNT = 32,
    GLOB_TRAIL_DEPTH = 24,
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

    struct glob_nodes plain;          /* sorted */
    uint64_t sieve[GLOB_SIEVE_WORDS]; /* a bit for each of those, to spare most searches */
    struct glob_wilds *inner;         /* with more components after them */
    struct glob_wilds *last;          /* at the end of a pattern */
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

static inline size_t glob_bucket(char byte)
{
    return (unsigned char)byte % GLOB_BUCKET_COUNT;
}

static inline size_t glob_sieve_bit(struct bytes component)
{
    if (!component.size)
        return 0;

    size_t first = (unsigned char)component.data[0];
    size_t middle = (unsigned char)component.data[component.size / 2];
    size_t last = (unsigned char)component.data[component.size - 1];

    return (((component.size * 31 + first) * 31 + middle) * 31 + last) % (64 * GLOB_SIEVE_WORDS);
}

/* The child for `component`, or NULL with `place` set to where it would go. */
struct glob_node *glob_find_plain(const struct glob_node *node, struct bytes component,
                                  size_t *place);

#endif
