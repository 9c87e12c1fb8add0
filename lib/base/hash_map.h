/*
 * A map for hundreds of thousands of keys, in a fifth of the room that a table takes. It keeps only
 * each key's table_hash, whose 64 bits are keyed, so a recording cannot make two of them equal. It
 * has no order. A zeroed struct is empty.
 */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_map {
    struct hash_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if there is none. */
void *hash_map_get(const struct hash_map *map, uint64_t hash);

/* The place of the hash's value, which is NULL if it is new. It lasts until the next is put. */
void **hash_map_put(struct hash_map *map, uint64_t hash) __attribute__((returns_nonnull));

/*
 * For a map that is only a set of what was seen lately. Noting a hash returns whether it was new,
 * and after 65,536 forgets them all.
 */
bool hash_map_note(struct hash_map *map, uint64_t hash);
bool hash_map_has(const struct hash_map *map, uint64_t hash);

void hash_map_free(struct hash_map *map);

#endif
