#include "capture_flags.h"

#include "base/memory.h"
#include "flags.h"

static void tell(void *command, const char *message)
{
    command_print(command, message);
}

static void add_flags(struct flags *flags, struct capture_options *options)
{
    const struct flag shared[] = {
        {"output", 'o', "DIR", "where the recording goes", .text = &options->output},
        {"call", 0, "TOOL JSON", "call a tool with these arguments (repeatable)",
         .pairs = &options->calls},
        {"task", 't', "FILE", "play this task", .text = &options->task},
        {"list", 'l', .help = "print the tools and a task to edit", .on = &options->list},
        {"project", 0, "DIR", "the server's working directory and root", .text = &options->project},
        {"env", 'e', "NAME[=VALUE]", "set or pass a variable (repeatable)",
         .words = &options->variables},
        {"secret", 0, "NAME", "pass a variable, track it, never store it (repeatable)",
         .words = &options->secrets},
        {"config", 0, "FILE", "take the server from a client's configuration",
         .text = &options->config},
        {"server", 0, "NAME", "which server in that file", .text = &options->server},
        {"url", 0, "URL", "the server speaks Streamable HTTP there", .text = &options->url},
        {"header", 'H', "'NAME: VALUE'", "send this header (repeatable)",
         .words = &options->headers},
        {"protocol", 0, "NAME", "which protocol to speak", .text = &options->protocol,
         .choices = capture_protocols},
        {"settle", 0, "SECONDS", "wait so long for late effects (1)", .seconds = &options->settle},
        {"timeout", 0, "SECONDS", "wait so long for each reply (60)", .seconds = &options->timeout},
        {"size-limit", 0, "MIB", "the largest file to record (4096)",
         .number = &options->size_limit},
    };

    for (size_t index = 0; index < COUNT_OF(shared); index++)
        LIST_ADD(flags, shared[index]);
}

void capture_flags_parse(struct command *command, struct capture_options *options, int argc,
                         char **argv)
{
    const struct flag *own = command->flags;
    struct flags flags = {0};

    *options =
        (struct capture_options){.settle = -1, .timeout = -1, .tell = tell, .listener = command};
    add_flags(&flags, options);
    for (const struct flag *flag = own; flag->name; flag++)
        LIST_ADD(&flags, *flag);
    LIST_ADD(&flags, (struct flag){0});

    command->flags = flags.items;
    command_parse(command, argc, argv);
    command->flags = own;
    free(flags.items);

    options->command = command->operands;
    words_add(&options->invocation, command->name);
    for (int index = 1; index < argc; index++)
        words_add(&options->invocation, argv[index]);
}

void capture_flags_free(struct capture_options *options)
{
    free(options->calls.items);
    free(options->variables.items);
    free(options->secrets.items);
    free(options->headers.items);
    free(options->invocation.items);
}
