/* What every tool's main does: options from a table, --help, --version, errors and the exit. */
#ifndef COMMON_COMMAND_H
#define COMMON_COMMAND_H

#include <stdio.h>

#include "mcpsift/bytes.h"
#include "mcpsift/error.h"
#include "mcpsift/options.h"

/* One option. Exactly one of the destinations is set. */
struct flag {
    const char *name;
    char letter;          /* the short form, or 0 */
    const char *argument; /* how --help names the value */
    const char *help;

    bool *on;
    const char **text;
    long *number;        /* a whole number above zero */
    double *seconds;     /* a number that is not negative */
    struct words *words; /* repeatable */
    struct words *pairs; /* repeatable, with two values each time */
    size_t *split;       /* set to the number of operands that came before this option */

    /* For `text` and `words`: the values that are allowed, ending with NULL. */
    const char *const *choices;
};

/* The sets of options that tools share. */
enum shared_flags {
    FLAGS_INPUT = 1 << 0,     /* --from, --merge, --pid, --exe, --clock-offset */
    FLAGS_CONTEXT = 1 << 1,   /* --project, --home, --server-dir, --expect-host, --policy */
    FLAGS_KEY = 1 << 2,       /* --key */
    FLAGS_NO_REDACT = 1 << 3, /* --no-redact */
};

struct command {
    const char *name;         /* "report" */
    const char *usage;        /* what follows the name; one line for each form */
    const char *summary;      /* a sentence or two for --help */
    const struct flag *flags; /* ends with a NULL name; may be NULL */
    unsigned shared;

    /* Filled in by command_parse. */
    struct options options;
    struct words operands;
    struct error error;
};

/* Exits after --help, --version or a mistake. Whatever follows "--" is an operand. */
void command_parse(struct command *command, int argc, char **argv);

/* Says what is wrong with the command line and exits with status 2. */
_Noreturn void command_refuse(struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints a message of one or more lines on standard error, escaped. */
void command_print(const struct command *command, const char *message);

/* The same for one that error_format has yet to make. */
void command_warn(const struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether the standard output is a terminal that takes colour, and NO_COLOR is not set. */
bool command_takes_color(void);

/* Flushes the output, prints the error if there is one, and returns main's exit status. */
int command_finish(struct command *command, enum status status);

#endif
