#include "capture/plan/permissions.h"

#include "capture/process/program.h"

static bool needs_stand_in(const struct audit_options *options)
{
    return options->allowed_hosts.count || options->replies.count;
}

bool permissions_read(struct permissions *permissions, const struct audit_options *options,
                      struct error *error)
{
    *permissions = (struct permissions){
        options->network      ? NETWORK_REAL
        : options->no_network ? NETWORK_NONE
                              : NETWORK_STAND_IN,
        options->read_only,
    };
    words_add_from(&permissions->binds, &options->binds, 0);
    words_add_from(&permissions->allowed_hosts, &options->allowed_hosts, 0);

    if (options->network && options->no_network)
        return error_set(error, "give --net or --no-net, and not both");

    return permissions->network == NETWORK_STAND_IN || !needs_stand_in(options) ||
           error_set(error, "--allow-host and --replies need the stand-in, so leave out %s",
                     options->network ? "--net" : "--no-net");
}

bool permissions_open(struct permissions *permissions, const struct audit_options *options,
                      const struct plan *plan, struct error *error)
{
    bool is_asked_for = needs_stand_in(options) || permissions->allowed_hosts.count;

    if (options->no_sandbox || !plan->command.count)
        return !(is_asked_for || options->no_network) ||
               error_set(error, "--no-net, --allow-host and --replies need the sandbox");

    if (permissions->network != NETWORK_STAND_IN)
        return true;
    if (HAS_STAND_IN || is_asked_for)
        return network_open(&permissions->stand_in, &permissions->allowed_hosts, &options->replies,
                            error);

    plan_tell(plan, STAND_IN_MISSING "; until then lookups fail, as with --no-net");
    permissions->network = NETWORK_NONE;
    return true;
}

void permissions_free(struct permissions *permissions)
{
    network_free(&permissions->stand_in);
    free(permissions->allowed_hosts.items);
    free(permissions->binds.items);
}

bool permissions_have_real_effects(const struct permissions *permissions)
{
    return permissions->network == NETWORK_REAL ||
           (permissions->network == NETWORK_STAND_IN && permissions->allowed_hosts.count);
}
