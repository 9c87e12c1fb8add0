/* Writes the steps of one run, from `run` to `end`. */
#ifndef ASSEMBLE_BLOCK_H
#define ASSEMBLE_BLOCK_H

#include "base/table.h"
#include "input/event.h"
#include "step/step.h"

struct block {
    struct sink *sink;
    struct bytes run;
    bool digests_only;
    bool has_system_log;

    /* How many calls the run has so far, which merged servers count together. */
    int64_t *calls;

    /* The most that the run can claim. Whoever meets a blind spot lowers it. */
    struct coverage ceiling;

    uint64_t lines_not_understood;
    struct place last_not_understood;

    /* Called before each step, so that requests still in flight are written first. */
    void (*before_step)(void *owner);
    void *owner;

    struct table gap_counts;
    struct step gap;
};

/* Begins a step with its run, place and time. A place with no file is left out. */
void block_begin(struct block *block, struct step *step, enum step_type type, struct place at,
                 struct moment when);

void block_put(struct block *block, struct step *step);

/* The same for a step that is begun from a struct. The text lies in `step`. */
struct step_head block_head(const struct block *block, struct step *step, struct place at,
                            struct moment when);

/* FILE:LINE, which lies in `step`. Absent if there is no file. */
struct bytes block_spell_place(struct step *step, struct place at);

/* Writes a gap. After many of one kind, the rest become one line with their count. */
void block_gap(struct block *block, struct place at, struct moment when,
               const struct gap_event *gap);

/* Counts a line as not understood, once. Readers count the lines that they could not read. */
void block_count_not_understood(struct block *block, struct place at);

/* Writes the gaps that were only counted, and frees what the block holds. */
void block_finish(struct block *block);

#endif
