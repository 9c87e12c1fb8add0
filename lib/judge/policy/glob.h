/*
 * Patterns for paths. Within a component "*" is any text and "?" one byte, and a backslash makes
 * the next byte plain. A component that is "**" is any number of components, or none.
 *
 * A set keeps its patterns in a tree of components, so a path is matched against all of them in
 * one walk. Patterns and paths are split at "/" and nothing else is special: the first component
 * of "/etc" is empty, and that of "$HOME/.ssh" is "$HOME".
 */
#ifndef JUDGE_POLICY_GLOB_H
#define JUDGE_POLICY_GLOB_H

#include "base/arena.h"
#include "base/buffer.h"

/* A zeroed struct is empty. A set remembers its last walk, so only one thread may use it. */
struct glob_set {
    struct glob_tree *tree;
};

/* The values of the patterns that matched. A zeroed struct is empty. */
struct glob_matches {
    const void **items;
    size_t count;
    size_t capacity;
};

static inline bool glob_is_special(char byte)
{
    return byte == '*' || byte == '?' || byte == '\\';
}

/* Whether one component, or any other text, matches. A "/" is not special here. */
bool glob_match(struct bytes pattern, struct bytes text);

/* Appends a pattern that matches only `text`. */
void glob_escape(struct buffer *out, struct bytes text);

/* The pattern is copied and `value` is the caller's. */
void glob_set_add(struct glob_set *set, struct bytes pattern, const void *value);
void glob_set_free(struct glob_set *set);

/* Adds the values of the patterns that match `path`. */
void glob_set_match(const struct glob_set *set, struct bytes path, struct glob_matches *matches);

/*
 * The same for the path `first` + `rest`, where `rest` is empty or starts with "/". Only patterns
 * that spell out `first` count.
 */
void glob_set_match_under(const struct glob_set *set, struct bytes first, struct bytes rest,
                          struct glob_matches *matches);

void glob_matches_free(struct glob_matches *matches);

#endif
