/* From a tool's operands to steps, through the stages that the tool needs. */
#ifndef MCPSIFT_PIPELINE_H
#define MCPSIFT_PIPELINE_H

#include "mcpsift/error.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* In the order in which they run. */
enum stage {
    STAGE_EFFECTS = 1 << 0, /* class, verdict and reason on effects; `context` steps */
    STAGE_TALLY = 1 << 4,   /* folded effects in bulk, for a tool that at most counts them */
    STAGE_CAUSES = 1 << 1,  /* `causes` on calls */
    STAGE_CHECK = 1 << 2,   /* `finding` steps */
    STAGE_REDACT = 1 << 3,  /* placeholders, unless the options turn it off */
};

/*
 * Reads every operand (standard input if there is none), passes the steps through `stages`, a sum
 * of `enum stage`, into `sink`, and closes `sink`, also on failure. Returns STATUS_TROUBLE with
 * `error` set, STATUS_INCONCLUSIVE if every recording was empty, and otherwise STATUS_CLEAN.
 */
enum status pipeline_run(const struct options *options, const struct words *operands,
                         unsigned stages, struct sink *sink, struct error *error);

#endif
