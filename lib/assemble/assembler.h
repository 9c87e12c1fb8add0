/* One server's logs while they are being assembled. */
#ifndef ASSEMBLE_ASSEMBLER_H
#define ASSEMBLE_ASSEMBLER_H

#include "assemble/system/flows.h"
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
    struct file_sorter *sorter; /* NULL to follow no file */

    /* Fields for the `run` step, such as a run directory's `manifest`. May be NULL. */
    const json_t *facts;
    const char *directory;

    /* In a merged run, the label of all that these logs show. Absent to keep the logs' own. */
    struct bytes server;
};

/* Whether recordings in this format show what processes do. */
bool format_is_system_log(const struct format *format);

struct assembler;

/* Opens the logs and writes the `run`. `calls` counts the calls, which merged servers share. */
struct assembler *assembler_new(const struct assembly *assembly, int64_t *calls, struct sink *sink,
                                struct error *error);

/* Reads the set-up, and returns a join of the other logs. For `eager`, see conversation_new. */
struct join *assembler_start(struct assembler *assembler, bool eager);

/*
 * Writes what is held back and, unless there was an error, the `end`. Frees the assembler and its
 * join. Returns whether anything was recorded.
 */
bool assembler_finish(struct assembler *assembler);

#endif
