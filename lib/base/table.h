/*
 * A hash table from bytes to pointers that remembers the order of insertion, so that walking it
 * gives the same output each time, and its oldest entry can be evicted. The hash is SipHash under
 * a random key, since a recording chooses the keys. Keys are copied and values are the caller's.
 * Entries never move. A zeroed struct is empty.
 */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"

struct table_entry {
    struct bytes key; /* followed by a NUL */
    void *value;
    struct table_entry *newer;
    struct table_entry *older;
    struct table_entry *chain;
    uint64_t hash;
};

struct table {
    struct table_entry **buckets;
    size_t bucket_count;
    size_t count;
    struct table_entry *oldest;
    struct table_entry *newest;

    /* If set, entries lie there and cannot be removed. For a table that is often emptied. */
    struct arena *arena;
};

/* A key made of an integer variable. */
#define TABLE_KEY(variable) ((struct bytes){(const char *)&(variable), sizeof(variable)})

/* Oldest first. The body must not remove `entry`. */
#define TABLE_EACH(entry, table)                                                                   \
    for (struct table_entry * (entry) = (table)->oldest; (entry); (entry) = (entry)->newer)

/* NULL if there is none. */
struct table_entry *table_find(const struct table *table, struct bytes key);
void *table_get(const struct table *table, struct bytes key);

/* The entry for `key`, added with a NULL value if there was none. */
struct table_entry *table_put(struct table *table, struct bytes key)
    __attribute__((returns_nonnull));

/* Makes the entry the newest. */
void table_touch(struct table *table, struct table_entry *entry);

/* Puts the entries in the order of their keys, as if they had been added so. */
void table_sort(struct table *table);

/* Returns the entry's value. */
void *table_remove(struct table *table, struct table_entry *entry);

/* The same for the entry of a key, if there is one. */
void *table_forget(struct table *table, struct bytes key);

/* Leaves the table empty. `release` is called on each value, unless it is NULL. */
void table_free(struct table *table, void (*release)(void *value));

/* The keyed hash itself. It differs from one process to the next. */
uint64_t table_hash(struct bytes key);

#endif
