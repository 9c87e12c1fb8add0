#include "judge/compare/tally.h"

#include "base/memory.h"
#include "base/table.h"
#include "step/step.h"

enum {
    SERIES_LIMIT = 16,
    HASH_DIGITS = 16,
    ENTRY_SIZE = HASH_DIGITS + 2,
    HASHES_SIZE_LIMIT = 64 << 10,
};

struct series {
    struct step first;
    struct buffer hashes;
};

struct tally_stage {
    struct sink sink;
    struct series series[SERIES_LIMIT];
    size_t count;
};

uint64_t tally_hash(struct bytes target)
{
    return table_hash(target) >> (64 - 3 * HASH_DIGITS);
}

/* Octal is quick to write and to read, and after a 1 it is a JSON number. */
static void add_hash(struct buffer *hashes, uint64_t hash)
{
    char *text = buffer_reserve(hashes, ENTRY_SIZE);

    text[0] = hashes->size ? ',' : '[';
    text[1] = '1';
    for (size_t place = ENTRY_SIZE; place-- > ENTRY_SIZE - HASH_DIGITS; hash >>= 3)
        text[place] = (char)('0' + (hash & 7));

    hashes->size += ENTRY_SIZE;
}

bool tally_take_hash(struct bytes *rest, uint64_t *hash)
{
    uint64_t taken = 0;

    if (rest->size < ENTRY_SIZE)
        return false;

    for (size_t place = ENTRY_SIZE - HASH_DIGITS; place < ENTRY_SIZE; place++)
        taken = taken << 3 | (rest->data[place] & 7);

    *hash = taken;
    *rest = bytes_from(*rest, ENTRY_SIZE);
    return true;
}

static void pass_on(struct tally_stage *tally)
{
    for (size_t index = 0; index < tally->count; index++) {
        struct series *series = &tally->series[index];

        buffer_add_byte(&series->hashes, ']');
        step_lend(&series->first, BYTES("folded_targets"), buffer_bytes(&series->hashes));
        sink_put(tally->sink.next, &series->first);
        buffer_clear(&series->hashes);
    }
    tally->count = 0;
}

/* A diff needs each program that is run, and the name of each file that is made. */
static bool is_only_counted(const struct effect *effect)
{
    return effect->fold.data && operation_has(effect->op, OPERATION_ONLY_LOOKS) &&
           !effect->head.carries.data && !effect->sensitive && effect->verdict != VERDICT_REVIEW;
}

static bool continues(const struct effect *first, const struct effect *effect)
{
    return first->head.call == effect->head.call && first->head.phase == effect->head.phase &&
           bytes_equal(first->fold, effect->fold);
}

static struct series *series_of(struct tally_stage *tally, const struct step *step)
{
    for (size_t index = 0; index < tally->count; index++) {
        if (continues(step_effect(&tally->series[index].first), step_effect(step)))
            return &tally->series[index];
    }

    if (tally->count == SERIES_LIMIT)
        pass_on(tally);

    step_copy(&tally->series[tally->count].first, step);
    return &tally->series[tally->count++];
}

static void tally_put(struct sink *sink, struct step *step)
{
    struct tally_stage *tally = (struct tally_stage *)sink;

    if (!is_only_counted(step_effect(step))) {
        pass_on(tally);
        sink_put(sink->next, step);
        return;
    }

    struct buffer *hashes = &series_of(tally, step)->hashes;

    add_hash(hashes, tally_hash(step_effect(step)->target));
    if (hashes->size > HASHES_SIZE_LIMIT)
        pass_on(tally);
}

static void tally_close(struct sink *sink)
{
    struct tally_stage *tally = (struct tally_stage *)sink;

    pass_on(tally);
    for (size_t index = 0; index < SERIES_LIMIT; index++) {
        step_free(&tally->series[index].first);
        buffer_free(&tally->series[index].hashes);
    }
    free(tally);
}

struct sink *tally_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error)
{
    const struct document *user = policy_user_document(policy);

    (void)options, (void)error;
    if (user && json_object_get(document_root(user), "rules"))
        return next;

    struct tally_stage *tally = memory_new(sizeof *tally);

    tally->sink = (struct sink){.put = tally_put, .close = tally_close, .next = next};
    return &tally->sink;
}
