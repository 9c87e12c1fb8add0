/* Secrets on a command line: after `--api-key`, or after the short option of a known program. */
#ifndef REDACT_COMMANDS_H
#define REDACT_COMMANDS_H

#include "redact/marks.h"
#include "redact/names.h"

/* What the words so far say about the next. A zeroed struct is the start of a command line. */
struct command_line {
    const struct password_option *program;
    struct secrecy next;
    bool next_has_user; /* USER:PASSWORD */
};

void commands_add_cues(struct cues *cues);

/* Takes one argument, `word`, which is a part of `text`. */
void commands_take_word(struct command_line *line, struct marks *marks, struct bytes text,
                        struct bytes word);

/* Takes the words of the command at `place` in a shell's text, and returns where it ends. */
const char *commands_mark(struct marks *marks, struct bytes text, const char *place);

/* Marks what `echo` or `printf` pipes into the command in which `place` lies. */
void commands_mark_piped(struct marks *marks, struct bytes text, const char *place);

#endif
