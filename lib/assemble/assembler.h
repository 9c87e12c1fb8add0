/* One run while it is being assembled. */
#ifndef ASSEMBLE_ASSEMBLER_H
#define ASSEMBLE_ASSEMBLER_H

#include "assemble/assemble.h"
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
    struct step end;

    size_t transcripts;
    size_t system_logs;
    bool has_events;
};

/* bounds.c */

void assembler_write_run(struct assembler *assembler);

/* Finishes the sources and the block. After an error it writes no `end`. */
void assembler_write_end(struct assembler *assembler);

#endif
