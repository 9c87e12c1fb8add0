#include "base/table.h"

#include "base/memory.h"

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
