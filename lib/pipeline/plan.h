/* Which files make up which runs. */
#ifndef PIPELINE_PLAN_H
#define PIPELINE_PLAN_H

#include "mcpsift/options.h"
#include "json/tree.h"

struct planned_run {
    const char *name;
    struct words files;
    size_t setup_count; /* the first so many files are traces of a set-up command */
    const char *directory;
    json_t *facts; /* fields for the `run` step */
    bool is_right;
};

struct plan {
    struct planned_run *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

/* Looks into directories, but opens no other operand, since it may be a pipe. */
bool plan_make(struct plan *plan, const struct input_options *options, const struct words *operands,
               struct error *error);
void plan_free(struct plan *plan);

#endif
