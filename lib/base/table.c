#include "base/table.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

/* SipHash-1-3. OpenSSL has it only behind a context that costs more than hashing a short key. */

static uint64_t secret[2];

__attribute__((constructor)) static void choose_secret(void)
{
    if (getentropy(secret, sizeof secret) != 0)
        secret[0] = (uint64_t)time(NULL) ^ (uintptr_t)&secret;
}

static inline uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t state[4])
{
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotate(state[1], 13) ^ state[0];
    state[3] = rotate(state[3], 16) ^ state[2];
    state[0] = rotate(state[0], 32);

    state[2] += state[1];
    state[0] += state[3];
    state[1] = rotate(state[1], 17) ^ state[2];
    state[3] = rotate(state[3], 21) ^ state[0];
    state[2] = rotate(state[2], 32);
}

static inline void absorb(uint64_t state[4], uint64_t word)
{
    state[3] ^= word;
    mix(state);
    state[0] ^= word;
}

uint64_t table_hash(struct bytes key)
{
    uint64_t state[4] = {
        secret[0] ^ UINT64_C(0x736f6d6570736575),
        secret[1] ^ UINT64_C(0x646f72616e646f6d),
        secret[0] ^ UINT64_C(0x6c7967656e657261),
        secret[1] ^ UINT64_C(0x7465646279746573),
    };
    uint64_t word;
    size_t offset = 0;

    for (; offset + sizeof word <= key.size; offset += sizeof word) {
        memcpy(&word, key.data + offset, sizeof word);
        absorb(state, word);
    }

    word = (uint64_t)key.size << 56;
    for (unsigned shift = 0; offset < key.size; offset++, shift += 8)
        word |= (uint64_t)(unsigned char)key.data[offset] << shift;
    absorb(state, word);

    state[2] ^= 0xff;
    mix(state);
    mix(state);
    mix(state);
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}

/* The table */

static struct table_entry **bucket_of(const struct table *table, uint64_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static struct table_entry *find(const struct table *table, struct bytes key, uint64_t hash)
{
    struct table_entry *entry = table->count ? *bucket_of(table, hash) : NULL;

    while (entry && (entry->hash != hash || !bytes_equal(entry->key, key)))
        entry = entry->chain;
    return entry;
}

static void add_to_bucket(struct table *table, struct table_entry *entry)
{
    struct table_entry **bucket = bucket_of(table, entry->hash);

    entry->chain = *bucket;
    *bucket = entry;
}

static void double_buckets(struct table *table)
{
    free(table->buckets);
    table->bucket_count = table->bucket_count ? 2 * table->bucket_count : 8;
    table->buckets = memory_new(table->bucket_count * sizeof *table->buckets);

    TABLE_EACH (entry, table)
        add_to_bucket(table, entry);
}

static void join_order(struct table *table, struct table_entry *entry)
{
    entry->older = table->newest;
    entry->newer = NULL;
    *(table->newest ? &table->newest->newer : &table->oldest) = entry;
    table->newest = entry;
}

static void leave_order(struct table *table, struct table_entry *entry)
{
    *(entry->older ? &entry->older->newer : &table->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &table->newest) = entry->older;
}

struct table_entry *table_find(const struct table *table, struct bytes key)
{
    return table->count ? find(table, key, table_hash(key)) : NULL;
}

void *table_get(const struct table *table, struct bytes key)
{
    struct table_entry *entry = table_find(table, key);

    return entry ? entry->value : NULL;
}

struct table_entry *table_put(struct table *table, struct bytes key)
{
    uint64_t hash = table_hash(key);
    struct table_entry *entry = find(table, key, hash);

    if (entry)
        return entry;

    /* Half empty, since each entry that a search passes is a cache miss. */
    if (2 * table->count == table->bucket_count)
        double_buckets(table);

    size_t size = sizeof *entry + key.size + 1;

    entry = table->arena ? arena_take(table->arena, size) : memory_resize(NULL, 1, size);

    char *copy = (char *)(entry + 1);

    if (key.size)
        memcpy(copy, key.data, key.size);
    copy[key.size] = '\0';
    *entry = (struct table_entry){.key = {copy, key.size}, .hash = hash};

    add_to_bucket(table, entry);
    join_order(table, entry);
    table->count++;
    return entry;
}

void table_touch(struct table *table, struct table_entry *entry)
{
    leave_order(table, entry);
    join_order(table, entry);
}

static int by_key(const void *left, const void *right)
{
    return bytes_compare((*(struct table_entry *const *)left)->key,
                         (*(struct table_entry *const *)right)->key);
}

void table_sort(struct table *table)
{
    struct table_entry **sorted = memory_new((table->count + 1) * sizeof *sorted);
    size_t count = 0;

    TABLE_EACH (entry, table)
        sorted[count++] = entry;

    qsort(sorted, count, sizeof *sorted, by_key);
    for (size_t index = 0; index < count; index++)
        table_touch(table, sorted[index]);
    free(sorted);
}

void *table_remove(struct table *table, struct table_entry *entry)
{
    struct table_entry **link = bucket_of(table, entry->hash);
    void *value = entry->value;

    while (*link != entry)
        link = &(*link)->chain;
    *link = entry->chain;

    leave_order(table, entry);
    table->count--;
    free(entry);
    return value;
}

void *table_forget(struct table *table, struct bytes key)
{
    struct table_entry *entry = table_find(table, key);

    return entry ? table_remove(table, entry) : NULL;
}

void table_free(struct table *table, void (*release)(void *value))
{
    struct table_entry *entry = table->oldest;

    while (entry) {
        struct table_entry *newer = entry->newer;

        if (release && entry->value)
            release(entry->value);
        if (!table->arena)
            free(entry);
        entry = newer;
    }

    free(table->buckets);
    *table = (struct table){.arena = table->arena};
}
