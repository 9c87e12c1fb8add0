#include "assemble/block.h"

#include "base/memory.h"
#include "base/utf8.h"

enum {
    GAPS_OF_A_KIND = 100,
    PAYLOAD_LIMIT = 1 << 20,
};

struct gap_count {
    int64_t count;
    struct place first_folded;
};

struct bytes block_spell_place(struct step *step, struct place at)
{
    if (!at.file)
        return BYTES_ABSENT;

    char room[INTEGER_SIZE];
    struct bytes line = integer_spell(room, (int64_t)at.line);
    size_t name_size = strlen(at.file);
    char *text = arena_reserve(&step->arena, name_size + 1 + line.size);

    memcpy(text, at.file, name_size);
    text[name_size] = ':';
    memcpy(text + name_size + 1, line.data, line.size);
    return (struct bytes){text, name_size + 1 + line.size};
}

struct step_head block_head(const struct block *block, struct step *step, struct place at,
                            struct moment when)
{
    struct step_head head = {.run = block->run, .at = block_spell_place(step, at)};

    if (when.clock == CLOCK_KIND_EPOCH)
        head.time = step_spell_seconds(step, when.nanoseconds);
    return head;
}

void block_begin(struct block *block, struct step *step, enum step_type type, struct place at,
                 struct moment when)
{
    step_begin(step, type, block->run);
    step_set_text(step, "at", block_spell_place(step, at));
    if (when.clock == CLOCK_KIND_EPOCH)
        step_set_seconds(step, "time", when.nanoseconds);
}

void block_put(struct block *block, struct step *step)
{
    if (block->before_step)
        block->before_step(block->owner);
    sink_put(block->sink, step);
}

void block_count_not_understood(struct block *block, struct place at)
{
    if (at.file != block->last_not_understood.file || at.line != block->last_not_understood.line)
        block->lines_not_understood++;
    block->last_not_understood = at;
}

/* Counted apart for each side, so that one side's noise cannot hide the other's fault. */
static bool is_folded(struct block *block, struct place at, const struct gap_event *gap)
{
    struct buffer *key = &block->gap.scratch;

    buffer_set(key, bytes_of(gap->kind));
    buffer_add_byte(key, '\0');
    buffer_add(key, gap->from);

    struct table_entry *entry = table_put(&block->gap_counts, buffer_bytes(key));

    if (!entry->value)
        entry->value = memory_new(sizeof(struct gap_count));

    struct gap_count *seen = entry->value;

    if (seen->count++ == GAPS_OF_A_KIND)
        seen->first_folded = at;
    return seen->count > GAPS_OF_A_KIND;
}

void block_gap(struct block *block, struct place at, struct moment when,
               const struct gap_event *gap)
{
    struct step *step = &block->gap;

    if (is_folded(block, at, gap))
        return;

    block_begin(block, step, STEP_GAP, at, when);
    step_set_string(step, "kind", gap->kind);
    step_set_text(step, "message", gap->message);
    step_set_integer(step, "count", 1);
    step_set_text(step, "server", gap->server);
    step_set_text(step, "from", gap->from);
    step_set_payload(step, "id", gap->id);
    if (!block->digests_only)
        step_set_text(step, "payload", utf8_head(gap->payload, PAYLOAD_LIMIT));
    block_put(block, step);
}

static void write_folded(struct block *block, struct bytes key, const struct gap_count *seen)
{
    struct step *step = &block->gap;
    struct bytes kind = bytes_cut(&key, '\0');

    block_begin(block, step, STEP_GAP, seen->first_folded, (struct moment){0});
    step_set_text(step, "kind", kind);
    step_set_string(step, "message", "more of this kind from here on, which are only counted");
    step_set_integer(step, "count", seen->count - GAPS_OF_A_KIND);
    step_set_text(step, "from", key.size ? key : BYTES_ABSENT);
    block_put(block, step);
}

void block_finish(struct block *block)
{
    TABLE_EACH (entry, &block->gap_counts) {
        const struct gap_count *seen = entry->value;

        if (seen->count > GAPS_OF_A_KIND)
            write_folded(block, entry->key, seen);
    }

    table_free(&block->gap_counts, free);
    step_free(&block->gap);
}
