/*
 * Reads later runs on other threads while earlier ones are passed on. The steps come out exactly as
 * if the runs were read one after the other, and what waits in between is bounded.
 */
#ifndef PIPELINE_AHEAD_H
#define PIPELINE_AHEAD_H

#include "pipeline/run.h"

struct ahead;

/* Borrows its arguments. With one run, one processor or little input it starts no thread. */
struct ahead *ahead_start(const struct run_plan *plan, const struct input_options *options);

/* Passes the next run of the plan to `sink`. */
enum run_result ahead_take(struct ahead *ahead, struct file_sorter *sorter, struct sink *sink,
                           struct error *error);

/* Stops the threads, even if runs are left. */
void ahead_free(struct ahead *ahead);

#endif
