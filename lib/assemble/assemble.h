/* From the logs of one run to its block of steps. */
#ifndef ASSEMBLE_ASSEMBLE_H
#define ASSEMBLE_ASSEMBLE_H

#include "input/reader.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"
#include "json/tree.h"

struct recording {
    struct source *source;
    const struct format *format; /* NULL if it is empty */
    bool is_setup;

    /* For one of several conversations: its server's label, and the log's own that it replaces. */
    struct bytes label;
    struct bytes replaced_label;
};

/* Logs that are read as one: they have one conversation, and one family of processes at most. */
struct assembly {
    const char *name;
    const struct recording *recordings;
    size_t count;
    const struct input_options *options;

    /* Fields for the `run` step, such as a run directory's `manifest`. May be NULL. */
    const json_t *facts;
    const char *directory;

    /* In a merged run, the label of all that these logs show. Absent to keep the logs' own. */
    struct bytes server;
};

/* Whether recordings in this format show what processes do. */
bool format_is_system_log(const struct format *format);

/* Writes the block, which after an error has no `end`. Returns whether anything was recorded. */
bool assemble_run(const struct assembly *assembly, struct sink *sink, struct error *error);

/* The same for servers that were recorded apart. The assemblies all have the name of the run. */
bool assemble_merged_run(const struct assembly *assemblies, size_t count, struct sink *sink,
                         struct error *error);

#endif
