/* One run while it is being assembled. */
#ifndef ASSEMBLE_ASSEMBLER_H
#define ASSEMBLE_ASSEMBLER_H

#include "assemble/assemble.h"
#include "assemble/join.h"
#include "assemble/system.h"

/* One recording as it is being read. */
struct log {
    struct event_sink sink;
    struct assembler *assembler;
    const struct recording *recording;
    struct reader *reader;
};

struct assembler {
    const struct assembly *assembly;
    struct error *error;
    struct log *logs;

    struct block block;
    struct conversation *conversation;
    struct system *system;
    struct system_options system_options;
    struct join *join;
    int64_t clock_offset;
    struct step end;

    size_t transcripts;
    size_t system_logs;
    bool has_events;
};

/* assemble.c */

/* Opens the logs and writes the `run`. The struct must not move afterwards. */
void assembler_begin(struct assembler *assembler, const struct assembly *assembly, int64_t *calls,
                     struct sink *sink, struct error *error);

/* Reads the set-up, and leaves the other logs in the join. For `eager`, see conversation_new. */
void assembler_start(struct assembler *assembler, bool eager);

/* Writes what is held back and the `end`, and frees what the assembler holds. */
void assembler_finish(struct assembler *assembler);

/* bounds.c */

void assembler_write_run(struct assembler *assembler);

/* Finishes the sources and the block. After an error it writes no `end`. */
void assembler_write_end(struct assembler *assembler);

#endif
