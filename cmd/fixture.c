#include "mcpsift/fixture.h"

#include <stdlib.h>

#include "common/command.h"

/* The fixture exists to be traced, and LeakSanitizer, which asks this, cannot work under ptrace. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return 1;
}

int main(int argc, char **argv)
{
    struct fixture_options options = {0};
    const struct flag flags[] = {
        {"enable", 0, "TOOL", "offer a tool that misbehaves, or all (repeatable)",
         .words = &options.enabled},
        {"http", 0, "PORT", "serve http://127.0.0.1:PORT/mcp; 0 picks a port",
         .text = &options.port},
        {"sse", .help = "over HTTP, reply with event streams", .on = &options.streams},
        {"stateless-only", .help = "refuse the handshake", .on = &options.stateless_only},
        {0},
    };
    struct command command = {
        .name = "fixture",
        .usage = "[OPTION]...",
        .summary = "Be a predictable MCP server with the tools echo, sum_numbers and read_fixture.",
        .flags = flags,
    };

    command_parse(&command, argc, argv);
    if (command.operands.count)
        command_refuse(&command, "it takes no operands");

    fixture_serve(&options, &command.error);
    free(options.enabled.items);
    return command_finish(&command, STATUS_CLEAN);
}
