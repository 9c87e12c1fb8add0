/* Host names in DNS, TLS, HTTP and proxy requests, and the search for a file's bytes. */
#include <stdlib.h>

#include "assemble/system/flows.h"
#include "assemble/system/hosts.h"
#include "assemble/system/packet.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_inside(struct bytes part, struct bytes whole)
{
    if (part.size && (part.data < whole.data || part.data + part.size > whole.data + whole.size))
        abort();
}

static void search_one_half_for_the_other(struct bytes packet)
{
    struct flows *flows = flows_new();

    flows_learn(flows, SORT_SECRETS, BYTES("/.key"), bytes_head(packet, packet.size / 2),
                (struct place){0}, false);
    flows_learn(flows, SORT_ORDINARY, BYTES("/text"), bytes_head(packet, packet.size / 2),
                (struct place){0}, false);
    flows_begin_search(flows, (struct place){0});
    flows_search(flows, bytes_from(packet, packet.size / 2));

    flows_free(flows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes packet = {(const char *)data, size};
    struct buffer name = {0};
    struct hosts hosts = {0};
    uint16_t port;

    packet_dns_query(packet, &name);
    hosts_learn_reply(&hosts, packet);
    hosts_learn_file(&hosts, BYTES("/etc/hosts"), packet);
    require_inside(packet_local_query(packet), packet);
    require_inside(packet_tls_name(packet), packet);
    require_inside(packet_http_host(packet), packet);
    require_inside(packet_proxy_target(packet, &port), packet);

    /* Its tables take longer to set up than all of the above. */
    if (size % 16 == 0)
        search_one_half_for_the_other(packet);

    hosts_free(&hosts);
    buffer_free(&name);
    return 0;
}
