/* Opens the files of one planned run and turns them into steps. */
#ifndef PIPELINE_RUN_H
#define PIPELINE_RUN_H

#include "mcpsift/sink.h"
#include "pipeline/plan.h"

/* Returns whether anything was recorded. */
bool run_read(const struct planned_run *run, const struct input_options *options, struct sink *sink,
              struct error *error);

#endif
