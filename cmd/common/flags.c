#include "flags.h"

#include "base/memory.h"

enum {
    HELP_COLUMN = 26,
    HELP_WIDTH = 80,
};

struct shared_flag {
    enum shared_flags set;
    struct flag flag;
};

static void gather_shared(struct flags *flags, struct command *command)
{
    struct input_options *input = &command->options.input;
    struct context_options *context = &command->options.context;
    struct redact_options *redact = &command->options.redact;
    const struct shared_flag shared[] = {
        {FLAGS_CONTEXT,
         {"project", 0, "DIR", "the directory that the server was to work in",
          .text = &context->project}},
        {FLAGS_CONTEXT,
         {"home", 0, "DIR", "the home directory of the recorded user", .text = &context->home}},
        {FLAGS_CONTEXT,
         {"server-dir", 0, "DIR", "where the server is installed",
          .text = &context->server_directory}},
        {FLAGS_CONTEXT,
         {"expect-host", 0, "HOST", "a host that the server may reach; repeatable",
          .words = &context->expected_hosts}},
        {FLAGS_CONTEXT,
         {"policy", 0, "FILE", "extend the built-in policy", .text = &context->policy}},
        {FLAGS_KEY,
         {"key", 0, "FILE", "make placeholders comparable across invocations",
          .text = &redact->key}},
        {FLAGS_NO_REDACT,
         {"no-redact", 0, NULL, "leave secrets and personal names in", .on = &redact->disabled}},
        {FLAGS_INPUT,
         {"from", 0, "FORMAT", "read as this format; see mcpsift-formats(7)",
          .text = &input->from}},
        {FLAGS_INPUT, {"merge", 0, NULL, "make one run of all the operands", .on = &input->merge}},
        {FLAGS_INPUT,
         {"pid", 0, "PID", "the server's process in a system log", .number = &input->pid}},
        {FLAGS_INPUT,
         {"exe", 0, "PATH", "the server's program in a system log", .text = &input->exe}},
        {FLAGS_INPUT,
         {"clock-offset", 0, "SECONDS", "add this to the transcript's times",
          .text = &input->clock_offset}},
    };

    for (size_t index = 0; index < COUNT_OF(shared); index++) {
        if (command->shared & shared[index].set)
            LIST_ADD(flags, shared[index].flag);
    }
}

void flags_gather(struct flags *flags, struct command *command)
{
    const struct flag help = {"help", 'h', .help = "print this help", .on = &flags->wants_help};
    const struct flag version = {"version", .help = "print the version",
                                 .on = &flags->wants_version};

    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        LIST_ADD(flags, *flag);

    gather_shared(flags, command);
    LIST_ADD(flags, help);
    LIST_ADD(flags, version);
}

void flag_write_choices(struct buffer *out, const struct flag *flag)
{
    for (const char *const *choice = flag->choices; *choice; choice++)
        buffer_printf(out, "%s%s", choice == flag->choices ? "" : ", ", *choice);
}

/* Prints words from `column` on, and goes on at `margin` when a line is full. */
static void print_wrapped(struct bytes text, int column, int margin)
{
    for (bool first = true; text.size; first = false) {
        struct bytes word = bytes_cut(&text, ' ');

        if (!first && column + 1 + (int)word.size > HELP_WIDTH)
            column = printf("\n%*s", margin, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", BYTES_PRINTF(word));
    }
    putchar('\n');
}

static void print_flag(const struct flag *flag)
{
    struct buffer help = {0};
    int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");

    column += printf("--%s", flag->name);
    if (flag->argument)
        column += printf(" %s", flag->argument);

    if (column + 2 > HELP_COLUMN)
        printf("\n%*s", HELP_COLUMN, "");
    else
        printf("%*s", HELP_COLUMN - column, "");

    buffer_add_string(&help, flag->help);
    if (flag->choices) {
        buffer_add_string(&help, " [");
        flag_write_choices(&help, flag);
        buffer_add_byte(&help, ']');
    }

    print_wrapped(buffer_bytes(&help), HELP_COLUMN, HELP_COLUMN);
    buffer_free(&help);
}

void flags_print_help(const struct flags *flags, const struct command *command)
{
    const char *lead = "Usage:";

    for (struct bytes forms = bytes_of(command->usage); forms.size; lead = "      ") {
        struct bytes form = bytes_cut(&forms, '\n');

        printf("%s mcpsift %s %.*s\n", lead, command->name, BYTES_PRINTF(form));
    }

    putchar('\n');
    for (struct bytes lines = bytes_of(command->summary); lines.size;)
        print_wrapped(bytes_cut(&lines, '\n'), 0, 0);

    putchar('\n');
    for (size_t index = 0; index < flags->count; index++)
        print_flag(&flags->items[index]);

    printf("\nThe manual: man mcpsift-%s\n", command->name);
}
