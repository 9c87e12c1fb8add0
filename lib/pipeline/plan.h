/* Which files make up which runs. */
#ifndef PIPELINE_PLAN_H
#define PIPELINE_PLAN_H

#include "mcpsift/options.h"
#include "json/tree.h"

/* What would be a run without --merge: a file, a run directory, or files that plainly make one. */
struct run_part {
    const char *name;
    const char *operand; /* if that is a directory with no other run */
    struct words files;
    size_t setup_count; /* the first so many files are traces of a set-up command */
    json_t *manifest;   /* of a run directory, which `name` then is */
};

struct planned_run {
    struct run_part *items;
    size_t count;
    size_t capacity;

    /* Fields for the `run` step, or NULL. */
    json_t *merged;
    json_t *skipped;
    json_t *unread;
    bool is_right;
};

struct run_plan {
    struct planned_run *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Looks into directories, but opens no other operand, since it may be a pipe. */
bool plan_make(struct run_plan *plan, const struct input_options *options,
               const struct words *operands, struct error *error);
void plan_free(struct run_plan *plan);

#endif
