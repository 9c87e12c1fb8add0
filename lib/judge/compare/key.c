#include "judge/compare/key.h"

void key_begin(struct buffer *key, enum step_type type)
{
    buffer_clear(key);
    buffer_add_byte(key, (char)type);
}

void key_add_number(struct buffer *key, uintptr_t number)
{
    buffer_add(key, TABLE_KEY(number));
}

void key_add_text(struct buffer *key, struct bytes text)
{
    key_add_number(key, text.size);
    buffer_add(key, text);
}

size_t key_count(struct table *counters, struct bytes key)
{
    struct table_entry *entry = table_put(counters, key);

    entry->value = (void *)((uintptr_t)entry->value + 1);
    return (uintptr_t)entry->value;
}
