/* Which parts of a file's name are fixed and which are random, judged by the names of all runs. */
#ifndef JUDGE_COMPARE_SHAPE_H
#define JUDGE_COMPARE_SHAPE_H

#include "base/table.h"

/* How often something was noted, and in how many runs. Runs are noted in order. */
struct presence {
    size_t count;
    size_t runs;
    size_t last_run;
};

void presence_note(struct presence *presence, size_t run);

/* The spans last until the next name is described. */
struct shape {
    /* With "*" for each random part. Absent if there is none. */
    struct bytes pattern;

    /* With "?" for each character of the words that differ between runs. */
    struct bytes skeleton;

    /* It has a date, a UUID, a process id or a long jumble. */
    bool plainly_random;
};

struct shapes;

struct shapes *shapes_new(void);
void shapes_free(struct shapes *shapes);

/* The keys of `pids` are the run's process ids, as int64_t. */
void shapes_note(struct shapes *shapes, size_t run, struct bytes name, const struct table *pids);

/* A word is fixed if `run_count` runs have it. */
struct shape shapes_describe(struct shapes *shapes, struct bytes name, size_t run_count);

/* Whether the name holds a date or a UUID. */
bool shapes_has_date(struct shapes *shapes, struct bytes name);

/* Takes a row of letters, digits and underscores from `rest`, or else one byte. */
struct bytes shape_take_word(struct bytes *rest);
bool shape_has_digit(struct bytes word);
bool shape_looks_random(struct bytes word);

/* Two hex digits, as in the directories by which git and many caches sort their digests. */
bool shape_is_shard(struct bytes name);

#endif
