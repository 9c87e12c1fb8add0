/* All the options of one tool: its own, those that it shares, --help and --version. */
#ifndef COMMON_FLAGS_H
#define COMMON_FLAGS_H

#include "base/buffer.h"
#include "command.h"

struct flags {
    struct flag *items;
    size_t count;
    size_t capacity;

    bool wants_help;
    bool wants_version;
};

/* The caller frees `flags->items`. */
void flags_gather(struct flags *flags, struct command *command);

void flags_print_help(const struct flags *flags, const struct command *command);

/* Appends "a, b, c". */
void flag_write_choices(struct buffer *out, const struct flag *flag);

#endif
