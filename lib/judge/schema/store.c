#include "judge/schema/store.h"

enum {
    TEXT_LIMIT = 12 << 20,
    WEIGHT_LIMIT = 1 << 20,

    /* Large schemas that are used by turns push each other out, and are compiled each time. */
    COMPILING_FLOOR = 64 << 20,
    COMPILING_FOR_USE = 16 << 10,
};

static void forget(struct schema_store *store, struct table_entry *entry)
{
    struct schema *schema = table_remove(&store->compiled, entry);

    store->weight -= schema_weight(schema);
    schema_free(schema);
}

bool schema_store_keep(struct schema_store *store, struct buffer *slot, struct bytes text)
{
    struct table_entry *entry = table_find(&store->compiled, TABLE_KEY(slot));

    if (entry)
        forget(store, entry);

    store->text_size -= slot->size;
    buffer_free(slot);

    if (!text.data || bytes_is(text, "null"))
        return true;

    if (store->text_size + text.size > TEXT_LIMIT)
        return false;

    buffer_add(slot, text);
    store->text_size += text.size;
    return true;
}

struct schema *schema_store_compile(struct schema_store *store, const struct buffer *slot)
{
    struct table_entry *entry = table_find(&store->compiled, TABLE_KEY(slot));

    store->uses++;
    if (entry) {
        table_touch(&store->compiled, entry);
        return entry->value;
    }

    if (store->compiled_size > COMPILING_FLOOR + store->uses * COMPILING_FOR_USE)
        return NULL;

    while (store->weight > WEIGHT_LIMIT)
        forget(store, store->compiled.oldest);

    struct schema *schema = schema_new(buffer_bytes(slot), SCHEMA_2020_12);

    store->compiled_size += slot->size;
    store->weight += schema_weight(schema);
    table_put(&store->compiled, TABLE_KEY(slot))->value = schema;
    return schema;
}

void schema_store_free(struct schema_store *store)
{
    while (store->compiled.oldest)
        forget(store, store->compiled.oldest);

    table_free(&store->compiled, NULL);
}
