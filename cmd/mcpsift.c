/* Finds and runs mcpsift-TOOL: beside this program first, and then on PATH. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/spelling.h"
#include "common/command.h"

struct tool {
    const char *name;
    const char *summary;
};

static const struct tool tools[] = {
    {"audit", "record a server several times in a sandbox, then report"},
    {"report", "print the scoped audit of some runs"},
    {"summary", "print a row for each of many audits"},
    {"diff", "separate what every run does from what some do; compare two sets"},
    {"check", "apply protocol, contract and policy rules"},
    {"graph", "show causes, blast radius and the critical path"},
    {"show", "print a timeline and the process family"},
    {"steps", "read any recording as a stream of steps"},
    {"effects", "give each effect a class, a verdict and a reason"},
    {"pick", "keep some of the steps"},
    {"redact", "replace secrets and personal names with placeholders"},
    {"policy", "print the built-in policy, or learn one from reviewed runs"},
    {"seal", "sign a report with its evidence"},
    {"verify", "check a sealed report and rebuild it"},
    {"record", "capture one run of a server"},
    {"fixture", "be a predictable MCP server"},
    {"selftest", "prove that capture works on this machine"},
};

static void print_help(FILE *stream)
{
    fputs("Usage: mcpsift TOOL [ARGUMENT]...\n\n"
          "Audit MCP servers from recordings of what they did.\n\n",
          stream);

    for (size_t index = 0; index < COUNT_OF(tools); index++)
        fprintf(stream, "  %-10s%s\n", tools[index].name, tools[index].summary);

    fputs("\nEach tool takes --help. The introduction: man 7 mcpsift\n", stream);
}

static void try_directory(struct bytes directory, const char *program, char **arguments)
{
    struct buffer path = {0};

    buffer_printf(&path, "%.*s/%s", BYTES_PRINTF(directory), program);
    arguments[0] = path.data;
    execv(path.data, arguments);
    buffer_free(&path);
}

/* A link to this program, as in ~/bin, leads to the others too. */
static void try_beside(const char *self, const char *program, char **arguments)
{
    char *real = realpath(strchr(self, '/') ? self : "/proc/self/exe", NULL);

    if (real)
        try_directory(path_parent(bytes_of(real)), program, arguments);
    free(real);
}

static _Noreturn void refuse_tool(struct command *command, const char *name)
{
    const char *names[COUNT_OF(tools) + 1] = {0};

    for (size_t index = 0; index < COUNT_OF(tools); index++)
        names[index] = tools[index].name;

    if (bytes_among(bytes_of(name), names))
        command_refuse(command, "mcpsift-%s is not installed beside mcpsift or on PATH", name);
    command_refuse(command, "there is no tool '%s'; the nearest is '%s'", name,
                   spelling_nearest(bytes_of(name), names));
}

/* Returns only if the tool could not be run. */
static void run_tool(struct command *command, const char *self, char **arguments)
{
    const char *name = arguments[0];
    char program[64];

    if (strchr(name, '/'))
        refuse_tool(command, name);

    snprintf(program, sizeof program, "mcpsift-%s", name);
    try_beside(self, program, arguments);

    arguments[0] = program;
    execvp(program, arguments);
    if (errno == ENOENT || errno == EACCES)
        refuse_tool(command, name);
    error_set_system(&command->error, "cannot run %s", program);
}

int main(int argc, char **argv)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    struct command command = {.name = ""};
    char help_flag[] = "--help";

    if (argc < 2) {
        print_help(stderr);
        return STATUS_TROUBLE;
    }

    if (strcmp(argv[1], "--version") == 0)
        puts("mcpsift " MCPSIFT_VERSION);
    else if (!bytes_among(bytes_of(argv[1]), help_words))
        run_tool(&command, argv[0], argv + 1);
    else if (argc > 2)
        run_tool(&command, argv[0], (char *[]){argv[2], help_flag, NULL});
    else
        print_help(stdout);

    return command_finish(&command, STATUS_CLEAN);
}
