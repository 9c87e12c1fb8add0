/* Table keys made of several parts, such that different parts never give the same key. */
#ifndef JUDGE_COMPARE_KEY_H
#define JUDGE_COMPARE_KEY_H

#include "base/table.h"
#include "step/step.h"

/* Empties the key, and begins it with the type of what it finds. */
void key_begin(struct buffer *key, enum step_type type);
void key_add_text(struct buffer *key, struct bytes text);
void key_add_number(struct buffer *key, uintptr_t number);

/* Counts one more under a key, and returns how many that makes. */
size_t key_count(struct table *counters, struct bytes key);

#endif
