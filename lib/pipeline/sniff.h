/* What a file is, from its start. */
#ifndef PIPELINE_SNIFF_H
#define PIPELINE_SNIFF_H

#include "input/reader.h"

enum file_kind {
    FILE_UNKNOWN,
    FILE_EMPTY,
    FILE_STEPS,
    FILE_RECORDING,
};

struct sniffed {
    enum file_kind kind;
    const struct format *format;

    /* Which sides a transcript has. A file from tee has one. */
    bool has_requests;
    bool has_replies;

    /* One process's file from strace -ff: how much of its name it shares with the others. */
    size_t set_prefix_size;
};

/* Consumes nothing. `from` names the format, or is NULL. A name that is no format sets `error`. */
struct sniffed sniff_source(struct source *source, const char *from, struct error *error);

/* Says that the file is not recognised, and lists the formats. */
bool sniff_refuse(const char *name, struct error *error);

#endif
