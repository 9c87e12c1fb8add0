/* Remembering within the window. */
#include "base/memory.h"
#include "base/utf8.h"
#include "judge/rules/checker.h"

enum {
    KEY_NAME_LIMIT = 64,
    PACKED_TEXT_LIMIT = 1024,
};

struct bytes memo_key(struct checker *checker, const void *owner, int64_t number, struct bytes name)
{
    buffer_set(&checker->key, TABLE_KEY(owner));
    buffer_add(&checker->key, TABLE_KEY(number));

    /* The hash is keyed, so a recording cannot choose two names that share one. */
    uint64_t hash = name.size > KEY_NAME_LIMIT ? table_hash(name) : 0;

    buffer_add(&checker->key, hash ? TABLE_KEY(hash) : name);

    return buffer_bytes(&checker->key);
}

bool memo_put(struct checker *checker, enum memo memo, struct bytes key, void *value)
{
    struct table *table = &checker->memos[memo];
    size_t count = table->count;
    struct table_entry *entry = table_put(table, key);
    bool is_new = table->count > count;

    free(entry->value);
    entry->value = value;

    if (!is_new)
        table_touch(table, entry);
    else if (table->count > checker->window)
        free(table_remove(table, table->oldest));

    return is_new;
}

void *memo_get(const struct checker *checker, enum memo memo, struct bytes key)
{
    return table_get(&checker->memos[memo], key);
}

void *memo_pack(size_t size, struct bytes *texts, size_t count)
{
    size_t total = size;

    for (size_t index = 0; index < count; index++) {
        texts[index] = utf8_head(texts[index], PACKED_TEXT_LIMIT);
        total += texts[index].size + 1;
    }

    char *memory = memory_new(total);

    for (size_t index = 0; index < count; index++) {
        if (texts[index].data)
            texts[index].data = memcpy(memory + size, texts[index].data, texts[index].size);
        size += texts[index].size + 1;
    }

    return memory;
}
