#include "common/command.h"
#include "mcpsift/seal.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "verify",
        .usage = "--key PUBLIC.pem BUNDLE [RECORDING]...",
        .summary = "Check a sealed bundle, rebuild its report, and say what that proves.",
    };
    const char *key = NULL;
    const struct flag flags[] = {
        {"key", 0, "FILE", "the signer's Ed25519 public key, in PEM form", .text = &key},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);
    if (!key || command.operands.count == 0)
        command_refuse(&command, "name the signer's public key with --key, and a bundle");

    const struct words recordings = {.items = command.operands.items + 1,
                                     .count = command.operands.count - 1};

    return command_finish(
        &command, seal_verify(command.operands.items[0], key, &recordings, stdout, &command.error));
}
