/* The stages between reading and a tool's own work. */
#ifndef PIPELINE_STAGES_H
#define PIPELINE_STAGES_H

#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Puts `stages`, a sum of `enum stage`, before `sink`. Returns the first sink, also on failure. */
struct sink *stages_add(const struct options *options, const struct policy *policy, unsigned stages,
                        struct sink *sink, struct error *error);

#endif
