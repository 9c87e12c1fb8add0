/* Which hosts a profile has to allow or refuse, given what a server did on the network. */
#include "judge/profile/needs.h"

#include "base/url.h"
#include "step/placeholder.h"

/* False if the target holds no host. */
static bool read_destination(struct destination *destination, const struct effect *effect)
{
    struct bytes target = effect->target;
    bool is_url = bytes_contains(target, "://");
    struct url url = url_split(target);

    *destination = (struct destination){0};
    if (effect->op == OP_LISTEN || bytes_starts(target, "unix:") ||
        !endpoint_parse(&destination->address, is_url ? url.address : target))
        return false;

    if (is_url)
        destination->port = url_port(&url);
    else
        url_read_port(destination->address.port, &destination->port);

    destination->address.port = BYTES_ABSENT;
    destination->is_web = is_url || !destination->port || destination->port == HTTP_PORT ||
                          destination->port == HTTPS_PORT;
    return true;
}

/* A server chooses these names. A star, a space or a first dot would widen some profile. */
static bool is_plain_host(const struct host_port *address)
{
    struct bytes host = endpoint_host(address);

    return address->reach != REACH_NAME ||
           (bytes_has_only(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") && host.size &&
            !bytes_has_any(bytes_head(host, 1), ".-") && !bytes_ends(host, "."));
}

static bool is_this_machine(const struct host_port *address)
{
    return address->reach == REACH_LOOPBACK || address->reach == REACH_ANY ||
           bytes_is(endpoint_host(address), "localhost");
}

/* NULL if every format can allow it. */
static const char *fault_of(const struct destination *destination, const struct effect *effect)
{
    if (placeholder_in(effect->target) && !is_plain_host(&destination->address))
        return "its name holds a secret or a person's name";
    if (!is_plain_host(&destination->address))
        return "that is no host's name";
    if (is_this_machine(&destination->address))
        return "a sandbox has a loopback of its own";
    if (bytes_is(effect->protocol, "udp"))
        return "a sandbox's proxy carries no UDP";
    return NULL;
}

/* A sandbox's proxy finds names and routes for the server. */
static bool only_finds_the_way(const struct effect *effect)
{
    if (effect->op == OP_LOOKUP)
        return effect->of_request || effect->class == CLASS_LOCALHOST;

    return effect->fold.data || bytes_is(effect->rule, "route-test");
}

void host_needs_allow(struct profile *profile, const struct effect *effect)
{
    struct destination destination;

    if (only_finds_the_way(effect))
        return;

    if (!read_destination(&destination, effect)) {
        if (!effect_failed(effect))
            profile_remark(profile, REMARK_INEXPRESSIBLE, operation_names[effect->op],
                           effect->target, NULL);
        return;
    }

    const char *fault = fault_of(&destination, effect);
    struct buffer name = {0};

    destination_write(&name, &destination, destination.port);
    if (fault)
        profile_remark(profile, REMARK_INEXPRESSIBLE, "connect", buffer_bytes(&name), fault);
    else
        profile_allow_destination(profile, &destination);

    if (!fault && bytes_is(effect->rule, "named-host"))
        profile_remark(profile, REMARK_NAMED_HOST, NULL, endpoint_host(&destination.address), NULL);
    buffer_free(&name);
}

bool host_needs_refuse(struct profile *profile, const struct effect *effect, const char *why)
{
    struct destination destination;

    if (!read_destination(&destination, effect) || is_this_machine(&destination.address))
        return false;

    profile_put(profile, &profile->refused_hosts, endpoint_host(&destination.address));
    profile_remark(profile, REMARK_REVIEW_HOST, NULL, endpoint_host(&destination.address), why);
    return true;
}
