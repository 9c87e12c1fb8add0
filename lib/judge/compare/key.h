/* Table keys made of several parts, such that different parts never give the same key. */
#ifndef JUDGE_COMPARE_KEY_H
#define JUDGE_COMPARE_KEY_H

#include "base/table.h"
#include "step/step.h"

/* Empties the key, and begins it with the type of what it finds. */
static inline void key_begin(struct buffer *key, enum step_type type)
{
    buffer_clear(key);
    buffer_add_byte(key, (char)type);
}

static inline void key_add_number(struct buffer *key, uintptr_t number)
{
    buffer_add(key, TABLE_KEY(number));
}

static inline void key_add_text(struct buffer *key, struct bytes text)
{
    key_add_number(key, text.size);
    buffer_add(key, text);
}

/* Counts one more under a key, and returns how many that makes. */
static inline size_t key_count(struct table *counters, struct bytes key)
{
    struct table_entry *entry = table_put(counters, key);

    entry->value = (void *)((uintptr_t)entry->value + 1);
    return (uintptr_t)entry->value;
}

#endif
