/* Opens the files of one planned run and turns them into steps. */
#ifndef PIPELINE_RUN_H
#define PIPELINE_RUN_H

#include "assemble/assemble.h"
#include "mcpsift/sink.h"
#include "pipeline/plan.h"

enum run_result {
    RUN_EMPTY,
    RUN_RECORDED,
    RUN_DECLINED, /* nothing was read */
};

enum run_result run_read(const struct planned_run *run, const struct input_options *options,
                         struct file_sorter *sorter, struct sink *sink, struct error *error);

/*
 * The same, on a thread that runs ahead. It declines pipes, which can be read only once and in
 * their turn, and whole-machine logs, since libauparse keeps state that threads would share.
 */
enum run_result run_read_ahead(const struct planned_run *run, const struct input_options *options,
                               struct sink *sink, struct error *error);

#endif
