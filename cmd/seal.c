#include "mcpsift/seal.h"

#include <stdlib.h>

#include "common/command.h"
#include "mcpsift/report.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "seal",
        .usage = "--key KEY.pem -o BUNDLE [OPTION]... [RECORDING]...",
        .summary = "Write a report with its redacted evidence into a directory, and sign it.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    struct seal_options seal = {0};
    const struct flag flags[] = {
        {"key", 0, "FILE", "the Ed25519 private key, in PEM form", .text = &seal.key},
        {"output", 'o', "DIR", "the bundle to make", .text = &seal.bundle},
        {"format", 0, "NAME", "a report to include; may be repeated (md and json)",
         .words = &seal.formats, .choices = report_formats},
        {"all", .help = "list what the report would fold", .on = &seal.all},
        {"with-results", .help = "keep results, redacted, and not only their digests",
         .on = &seal.with_results},
        {"redact-key", 0, "FILE", "make placeholders that can be compared between bundles",
         .text = &command.options.redact.key},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);
    if (!seal.key || !seal.bundle)
        command_refuse(&command, "name the signing key with --key and the bundle with -o");

    bool sealed = seal_write(&seal, &command.options, &command.operands, stdout, &command.error);

    free(seal.formats.items);
    return command_finish(&command, sealed ? STATUS_CLEAN : STATUS_TROUBLE);
}
