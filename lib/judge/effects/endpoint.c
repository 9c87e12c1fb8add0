#include "judge/effects/endpoint.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/url.h"

static enum reach reach_of_version_4(const unsigned char octets[4])
{
    if (octets[0] == 127)
        return REACH_LOOPBACK;
    if (!(octets[0] | octets[1] | octets[2] | octets[3]))
        return REACH_ANY;

    bool private = octets[0] == 10 || (octets[0] == 172 && octets[1] >> 4 == 1) ||
                   (octets[0] == 192 && octets[1] == 168) ||
                   (octets[0] == 169 && octets[1] == 254) ||
                   (octets[0] == 100 && octets[1] >> 6 == 1);

    return private ? REACH_PRIVATE : REACH_PUBLIC;
}

/* Also respells an address in its usual form. */
static enum reach take_address(struct host_port *endpoint)
{
    struct in6_addr address;
    unsigned char *octets = address.s6_addr;

    if (inet_pton(AF_INET, endpoint->host, octets) == 1)
        return reach_of_version_4(octets);

    if (inet_pton(AF_INET6, endpoint->host, &address) != 1)
        return REACH_NAME;

    if (IN6_IS_ADDR_V4MAPPED(&address)) {
        inet_ntop(AF_INET, octets + 12, endpoint->host, sizeof endpoint->host);
        return reach_of_version_4(octets + 12);
    }

    inet_ntop(AF_INET6, &address, endpoint->host, sizeof endpoint->host);
    if (IN6_IS_ADDR_LOOPBACK(&address))
        return REACH_LOOPBACK;
    if (IN6_IS_ADDR_UNSPECIFIED(&address))
        return REACH_ANY;

    return IN6_IS_ADDR_LINKLOCAL(&address) || octets[0] >> 1 == 0x7e ? REACH_PRIVATE : REACH_PUBLIC;
}

bool endpoint_parse(struct host_port *endpoint, struct bytes text)
{
    struct bytes rest = text;
    struct bytes host;

    if (bytes_skip(&rest, "[")) {
        host = bytes_cut(&rest, ']');
        bytes_skip(&rest, ":");
    } else {
        host = bytes_cut(&rest, ':');
    }

    /* Two colons make a bare IPv6 address. */
    if (bytes_contains(rest, ":")) {
        host = text;
        rest = BYTES("");
    }

    host.size -= bytes_ends(host, ".");
    *endpoint = (struct host_port){.port = rest};
    if (host.size >= sizeof endpoint->host || bytes_find(host, BYTES("\0")))
        return false;

    for (size_t index = 0; index < host.size; index++)
        endpoint->host[index] = (char)tolower((unsigned char)host.data[index]);

    endpoint->reach = take_address(endpoint);
    return true;
}

bool endpoint_from_reference(struct host_port *endpoint, struct bytes text)
{
    const char *scheme_end = bytes_find(text, BYTES("://"));
    struct url url = url_split_at_authority(
        scheme_end ? bytes_between(scheme_end + strlen("://"), bytes_end(text)) : text);
    bool is_marked = scheme_end || url.user.data;

    if (!url.address.size || !endpoint_parse(endpoint, url.address))
        return false;
    if (endpoint->reach != REACH_NAME)
        return true;

    const char *host = endpoint->host;

    return host[0] && !host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_")] &&
           (is_marked || strchr(host, '.') || strcmp(host, "localhost") == 0);
}

struct bytes endpoint_of_url(struct bytes text, struct arena *arena)
{
    struct url url = url_split(text);

    return url.port.size
               ? url.address
               : arena_printf(arena, "%.*s:%u", BYTES_PRINTF(url.address), url_port(&url));
}
