/* The `run` section of a server.yaml in Docker's MCP catalogue. */
#include "judge/profile/profile.h"

static void remark_on_files(struct profile *profile, enum access access)
{
    TABLE_EACH (entry, &profile->allowed[access]) {
        if (profile_find(profile, access, entry->key, GRANT_OF_USER) == entry->value)
            profile_remark(profile, REMARK_INEXPRESSIBLE, access_names[access], entry->key,
                           "it needs an entry of `volumes`");
    }
}

void profile_write_docker(struct buffer *out, struct profile *profile)
{
    /* To the gateway an empty `allowHosts` means every host. */
    buffer_add_string(out, profile->destinations.count ? "run:\n  allowHosts:\n"
                                                       : "run:\n  disableNetwork: true\n");

    /* The quotes are for the brackets of IPv6. No host has a character that they would not hold. */
    TABLE_EACH (entry, &profile->destinations) {
        const struct destination *destination = entry->value;
        const char *quote = bytes_starts(entry->key, "[") ? "\"" : "";

        buffer_printf(out, "    - %s", quote);
        destination_write(out, destination, destination_port(profile, destination));
        buffer_printf(out, "%s%s\n", destination->is_web ? "" : "/tcp", quote);
    }

    for (enum access access = 0; access < ACCESS_COUNT; access++)
        remark_on_files(profile, access);
}
