#include "common/command.h"
#include "mcpsift/seal.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "verify",
        .usage = "--key PUBLIC.pem [OPTION]... BUNDLE [RECORDING]...",
        .summary = "Check a sealed bundle, rebuild its report, and say what that proves.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    struct verify_options verify = {.options = &command.options};
    const struct flag flags[] = {
        {"key", 0, "FILE", "the signer's Ed25519 public key, in PEM form", .text = &verify.key},
        {"replay", .help = "also make the steps again from the recordings, and compare them",
         .on = &verify.replay},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);
    if (!verify.key || command.operands.count == 0)
        command_refuse(&command, "name the signer's public key with --key, and a bundle");
    if (verify.replay && command.operands.count == 1)
        command_refuse(&command, "--replay needs the recordings, as they were given to seal");

    verify.bundle = command.operands.items[0];
    verify.recordings =
        (struct words){.items = command.operands.items + 1, .count = command.operands.count - 1};

    return command_finish(&command, seal_verify(&verify, stdout, &command.error));
}
