/* Remembering within the window. */
#include "base/memory.h"
#include "base/utf8.h"
#include "judge/rules/checker.h"

enum {
    KEY_NAME_LIMIT = 64,
    PACKED_TEXT_LIMIT = 1024,

    /* The hashes take up to 16 MiB. */
    FORGOTTEN_LIMIT = 1 << 20,
    FIRST_SLOT_COUNT = 1024,
};

/* What a rule misses once it has left the window. Other memos lose at most a note. */
static const struct {
    enum rule_code rule;
    const char *need;
} needs[MEMO_COUNT] = {
    [MEMO_ENDED_CALLS] = {SEVERAL_RULES, "The call that an effect belongs to"},
    [MEMO_DEAD_ENDS] = {RULE_FUTILE_RETRY, "The refusal of an equal call"},
    [MEMO_IDEMPOTENCY_KEYS] = {RULE_IDEMPOTENCY_CONFLICT, "The first use of an idempotency key"},
    [MEMO_LAST_WRITES] = {RULE_UNAUDITED_WRITE, "A write that a lookup asks for"},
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

/* The slot that holds the hash, or the free one where it would go. */
static uint64_t *slot_for(const struct forgotten *forgotten, uint64_t hash)
{
    for (uint64_t probe = hash >> 1;; probe++) {
        uint64_t *slot = &forgotten->slots[probe & (forgotten->slot_count - 1)];

        if (!*slot || *slot == hash)
            return slot;
    }
}

static void double_slots(struct forgotten *forgotten)
{
    struct forgotten old = *forgotten;

    forgotten->slot_count = old.slot_count ? 2 * old.slot_count : FIRST_SLOT_COUNT;
    forgotten->slots = memory_new(forgotten->slot_count * sizeof *forgotten->slots);

    for (size_t index = 0; index < old.slot_count; index++) {
        if (old.slots[index])
            *slot_for(forgotten, old.slots[index]) = old.slots[index];
    }
    free(old.slots);
}

static uint64_t hash_of(enum memo memo, struct bytes key)
{
    return (table_hash(key) + 2 * (uint64_t)memo) | 1;
}

/* Eight bytes of a key stay, so that a long log is inconclusive only if the key does come again. */
static void forget_oldest(struct checker *checker, enum memo memo)
{
    struct table *table = &checker->memos[memo];
    struct forgotten *forgotten = &checker->forgotten;

    if (needs[memo].need && memo != MEMO_ENDED_CALLS && forgotten->count < FORGOTTEN_LIMIT) {
        uint64_t hash = hash_of(memo, table->oldest->key);

        if (2 * forgotten->count == forgotten->slot_count)
            double_slots(forgotten);

        forgotten->count += !*slot_for(forgotten, hash);
        *slot_for(forgotten, hash) = hash;
    }
    free(table_remove(table, table->oldest));
}

void memo_report_forgotten(struct checker *checker, enum memo memo)
{
    finding_unchecked(
        checker, at_step(checker, needs[memo].rule),
        "%s %s more than %zu back, and is forgotten; raise the --window of mcpsift check.",
        needs[memo].need, checker->forgotten.count < FORGOTTEN_LIMIT ? "lies" : "may lie",
        checker->window);
}

void memo_report_if_forgotten(struct checker *checker, enum memo memo, struct bytes key)
{
    const struct forgotten *forgotten = &checker->forgotten;
    bool has_lost_track =
        forgotten->count == FORGOTTEN_LIMIT && checker->memos[memo].count == checker->window;

    if (has_lost_track || (forgotten->count && *slot_for(forgotten, hash_of(memo, key))))
        memo_report_forgotten(checker, memo);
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
        forget_oldest(checker, memo);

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
