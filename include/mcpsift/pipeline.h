/* From a tool's operands to steps, through the stages that the tool needs. */
#ifndef MCPSIFT_PIPELINE_H
#define MCPSIFT_PIPELINE_H

#include "mcpsift/error.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/*
 * Reads every operand (standard input if there is none), passes the steps through `stages`, a sum
 * of `enum stage`, into `sink`, and closes `sink`, also on failure. Returns STATUS_TROUBLE with
 * `error` set, STATUS_INCONCLUSIVE if every recording was empty, and otherwise STATUS_CLEAN.
 */
enum status pipeline_run(const struct options *options, const struct words *operands,
                         unsigned stages, struct sink *sink, struct error *error);

#endif
