/* From the logs of one run to its block of steps. */
#ifndef ASSEMBLE_ASSEMBLE_H
#define ASSEMBLE_ASSEMBLE_H

#include "assemble/assembler.h"

/* Writes the block, which after an error has no `end`. Returns whether anything was recorded. */
bool assemble_run(const struct assembly *assembly, struct sink *sink, struct error *error);

/* The same for servers that were recorded apart. The assemblies all have the name of the run. */
bool assemble_merged_run(const struct assembly *assemblies, size_t count, struct sink *sink,
                         struct error *error);

#endif
