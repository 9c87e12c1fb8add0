#include "capture/network/addresses.h"

#include <arpa/inet.h>
#include <errno.h>
#include <net/if.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/ipv6.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/memory.h"
#include "base/table.h"
#include "base/url.h"
#include "capture/http/port.h"
#include "capture/process/system.h"

/* 198.18.0.0/15, which RFC 2544 keeps for benchmarks. */
#define RANGE_START UINT32_C(0xC6120000)
#define RANGE_MASK UINT32_C(0xFFFE0000)

enum {
    HOST_LIMIT = 1024,
    PORT_LIMIT = PORT_SOCKETS_AT_ONCE,
    SOCKET_LIMIT = 4096,
    LOOPBACK_INDEX = 1,
    LAST_OCTETS = 254,
};

static const uint16_t usual_ports[] = {HTTP_PORT, HTTPS_PORT, 8080, 8443};

struct served_addresses {
    pthread_mutex_t lock;
    struct arena arena;
    int network;
    int events;
    int control;   /* a socket there, through which it is configured */
    int inquiries; /* one that asks about other sockets, or -1 */
    uint16_t spared;

    struct table hosts; /* by name */
    struct table taken; /* the addresses that names have */
    struct served_host *shared;
    struct table sockets; /* by address and port */

    uint16_t ports[PORT_LIMIT];
    size_t port_count;
};

bool addresses_is_usual_port(uint16_t port)
{
    for (size_t index = 0; index < COUNT_OF(usual_ports); index++) {
        if (usual_ports[index] == port)
            return true;
    }
    return false;
}

/* Listening */

/* bubblewrap may not have brought the loopback up yet. */
static bool bind_early(int socket, const union socket_address *address)
{
    return setsockopt(socket, IPPROTO_IP, IP_FREEBIND, &(int){1}, sizeof(int)) == 0 &&
           bind(socket, &address->any, sizeof *address) == 0;
}

/* A port that the server has taken for all addresses stays the server's. */
static void start_listening(struct served_addresses *addresses, struct served_port *served)
{
    union socket_address address = served->host->address;
    struct epoll_event event = {EPOLLIN, {.ptr = served}};

    if (address.any.sa_family == AF_INET)
        address.four.sin_port = htons(served->port);
    else
        address.six.sin6_port = htons(served->port);

    if (!bind_early(served->socket, &address) || listen(served->socket, SOMAXCONN) != 0 ||
        epoll_ctl(addresses->events, EPOLL_CTL_ADD, served->socket, &event) != 0)
        descriptor_close(&served->socket);
}

struct socket_key {
    char text[INET6_ADDRSTRLEN + sizeof " 65535"];
};

static struct socket_key key_of(const struct served_host *host, uint16_t port)
{
    struct socket_key key;

    snprintf(key.text, sizeof key.text, "%s %u", host->address_text, port);
    return key;
}

/* Most descriptors are left for connections, and for other runs. */
static size_t socket_limit(void)
{
    size_t share = (size_t)sysconf(_SC_OPEN_MAX) / 4;

    return share < SOCKET_LIMIT ? share : SOCKET_LIMIT;
}

/* False if there are no sockets to be had. */
static bool serve(struct served_addresses *addresses, struct served_host *host,
                  const uint16_t *ports, size_t count)
{
    int sockets[PORT_LIMIT];

    if ((addresses->sockets.count + count > socket_limit() && !host->is_shared) ||
        !port_make_sockets(
            addresses->network,
            (struct socket_kind){host->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK}, sockets,
            count))
        return false;

    for (size_t index = 0; index < count; index++) {
        struct served_port *served = arena_new(&addresses->arena, sizeof *served);
        struct table_entry *entry =
            table_put(&addresses->sockets, bytes_of(key_of(host, ports[index]).text));

        *served = (struct served_port){sockets[index], host, ports[index]};
        if (entry->value || served->port == addresses->spared) {
            descriptor_close(&served->socket);
        } else {
            entry->value = served;
            start_listening(addresses, served);
        }
    }
    return true;
}

static bool serve_all_ports(struct served_addresses *addresses, struct served_host *host)
{
    host->has_all_ports =
        host->has_all_ports || serve(addresses, host, addresses->ports, addresses->port_count);
    return host->has_all_ports;
}

static void add_port(struct served_addresses *addresses, uint16_t port)
{
    for (size_t index = 0; index < addresses->port_count; index++) {
        if (addresses->ports[index] == port)
            return;
    }
    if (!port || port == addresses->spared || addresses->port_count == PORT_LIMIT)
        return;

    addresses->ports[addresses->port_count++] = port;
    TABLE_EACH (entry, &addresses->hosts) {
        if (((struct served_host *)entry->value)->has_all_ports)
            serve(addresses, entry->value, &port, 1);
    }
}

/* Hosts */

static struct served_host *add_host(struct served_addresses *addresses, const char *name,
                                    union socket_address address)
{
    struct table_entry *entry = table_put(&addresses->hosts, bytes_of(name));
    struct served_host *host = entry->value = arena_new(&addresses->arena, sizeof *host);
    int family = address.any.sa_family;

    host->name = entry->key.data;
    host->address = address;
    inet_ntop(family, family == AF_INET ? (void *)&address.four.sin_addr : &address.six.sin6_addr,
              host->address_text, sizeof host->address_text);
    table_put(&addresses->taken, bytes_of(host->address_text));
    return host;
}

static union socket_address in_range(uint32_t offset)
{
    return (union socket_address){.four = {AF_INET, .sin_addr = {htonl(RANGE_START + offset)}}};
}

/* It follows from the name, so that runs agree in whatever order they look names up. */
static union socket_address choose_address(const struct served_addresses *addresses,
                                           const char *name)
{
    struct digest digest = digest_of(bytes_of(name));
    char text[INET_ADDRSTRLEN];

    digest.hex[2 * sizeof(uint32_t)] = '\0';
    for (uint32_t number = (uint32_t)strtoul(digest.hex, NULL, 16);; number++) {
        uint32_t block = number / LAST_OCTETS << 8 & ~RANGE_MASK;
        union socket_address address = in_range(block | (1 + number % LAST_OCTETS));

        inet_ntop(AF_INET, &address.four.sin_addr, text, sizeof text);
        if (!table_find(&addresses->taken, bytes_of(text)))
            return address;
    }
}

struct in_addr addresses_resolve(struct served_addresses *addresses, const char *name)
{
    pthread_mutex_lock(&addresses->lock);

    struct served_host *host = table_get(&addresses->hosts, bytes_of(name));

    if (!host && addresses->hosts.count <= HOST_LIMIT)
        host = add_host(addresses, name, choose_address(addresses, name));
    if (!host || host->address.any.sa_family != AF_INET || !serve_all_ports(addresses, host))
        host = addresses->shared;
    serve_all_ports(addresses, host);

    pthread_mutex_unlock(&addresses->lock);
    return host->address.four.sin_addr;
}

/* On the loopback device, every address under the mask is this machine's own. */
static bool claim_four(struct served_addresses *addresses, struct sockaddr_in address,
                       uint32_t mask)
{
    struct ifreq request = {0};

    snprintf(request.ifr_name, sizeof request.ifr_name, "lo:%zu", addresses->hosts.count);
    memcpy(&request.ifr_addr, &address, sizeof address);
    if (ioctl(addresses->control, SIOCSIFADDR, &request) != 0)
        return false;

    address.sin_addr.s_addr = htonl(mask);
    memcpy(&request.ifr_netmask, &address, sizeof address);
    return ioctl(addresses->control, SIOCSIFNETMASK, &request) == 0;
}

static bool claim_six(struct served_addresses *addresses, struct in6_addr address)
{
    struct in6_ifreq request = {address, 8 * sizeof address, LOOPBACK_INDEX};
    int control = -1;
    bool is_claimed = port_make_sockets(addresses->network,
                                        (struct socket_kind){AF_INET6, SOCK_DGRAM}, &control, 1) &&
                      ioctl(control, SIOCSIFADDR, &request) == 0;

    descriptor_close(&control);
    return is_claimed;
}

static bool read_address(const char *text, union socket_address *address)
{
    *address = (union socket_address){0};

    if (inet_pton(AF_INET, text, &address->four.sin_addr) == 1)
        address->any.sa_family = AF_INET;
    else if (inet_pton(AF_INET6, text, &address->six.sin6_addr) == 1)
        address->any.sa_family = AF_INET6;

    return address->any.sa_family != AF_UNSPEC;
}

static void add_address(struct served_addresses *addresses, const char *text,
                        union socket_address address, uint16_t port)
{
    struct served_host *host = table_get(&addresses->hosts, bytes_of(text));

    if (!host && addresses->hosts.count <= HOST_LIMIT &&
        (url_is_loopback(&(struct url){.host = bytes_of(text)}) ||
         (address.any.sa_family == AF_INET ? claim_four(addresses, address.four, UINT32_MAX)
                                           : claim_six(addresses, address.six.sin6_addr))))
        host = add_host(addresses, text, address);

    if (host && !port)
        serve_all_ports(addresses, host);
    else if (host && !table_find(&addresses->sockets, bytes_of(key_of(host, port).text)))
        serve(addresses, host, &port, 1);
}

void addresses_add(struct served_addresses *addresses, struct bytes host, uint16_t port)
{
    char text[INET6_ADDRSTRLEN];
    union socket_address address;

    if (bytes_is_ignoring_case(host, "localhost")) {
        addresses_add(addresses, BYTES("127.0.0.1"), port);
        addresses_add(addresses, BYTES("::1"), port);
        return;
    }

    snprintf(text, sizeof text, "%.*s", BYTES_PRINTF(host));
    pthread_mutex_lock(&addresses->lock);

    /* "0.0.0.0" and "::" are where a server listens, and no host. */
    if (!read_address(text, &address))
        add_port(addresses, port);
    else if (!bytes_starts(bytes_of(text), "0.") && strcmp(text, "::") != 0)
        add_address(addresses, text, address, port);

    pthread_mutex_unlock(&addresses->lock);
}

int addresses_open_resolver(struct served_addresses *addresses)
{
    union socket_address address = {.four = {AF_INET, htons(DNS_PORT), {htonl(INADDR_LOOPBACK)}}};
    int resolver = -1;

    if (port_make_sockets(addresses->network,
                          (struct socket_kind){AF_INET, SOCK_DGRAM | SOCK_NONBLOCK}, &resolver,
                          1) &&
        !bind_early(resolver, &address))
        descriptor_close(&resolver);
    return resolver;
}

static void copy_address(uint32_t *out, const union socket_address *address)
{
    if (address->any.sa_family == AF_INET)
        memcpy(out, &address->four.sin_addr, sizeof address->four.sin_addr);
    else
        memcpy(out, &address->six.sin6_addr, sizeof address->six.sin6_addr);
}

/* sock_diag(7). The kernel has answered by the time that the question has been sent. */
uint32_t addresses_client_inode(struct served_addresses *addresses,
                                const struct served_port *served,
                                const union socket_address *client)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 socket;
    } question = {
        {sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
        {(uint8_t)client->any.sa_family, IPPROTO_TCP,
         .id = {htons(socket_address_port(client)), htons(served->port),
                .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
    };
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg socket;
    } answer = {0};

    copy_address(question.socket.id.idiag_src, client);
    copy_address(question.socket.id.idiag_dst, &served->host->address);

    if (send(addresses->inquiries, &question, sizeof question, 0) < 0 ||
        recv(addresses->inquiries, &answer, sizeof answer, MSG_DONTWAIT) < 0 ||
        answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return 0;

    /* With no such connection, the kernel describes a socket that listens at that port. */
    return answer.socket.id.idiag_dport ? answer.socket.idiag_inode : 0;
}

json_t *addresses_ports(struct served_addresses *addresses)
{
    json_t *ports = json_array();

    pthread_mutex_lock(&addresses->lock);
    for (size_t index = 0; index < addresses->port_count; index++)
        json_array_append_new(ports, json_integer(addresses->ports[index]));
    pthread_mutex_unlock(&addresses->lock);
    return ports;
}

struct served_addresses *addresses_open(pid_t resident, int events, uint16_t spared)
{
    struct served_addresses *addresses = memory_new(sizeof *addresses);

    pthread_mutex_init(&addresses->lock, NULL);
    addresses->network = port_open_network(resident);
    addresses->events = events;
    addresses->control = addresses->inquiries = -1;
    addresses->spared = spared;

    if (!port_make_sockets(addresses->network, (struct socket_kind){AF_INET, SOCK_DGRAM},
                           &addresses->control, 1) ||
        !claim_four(addresses, in_range(1).four, RANGE_MASK)) {
        int cause = errno;

        addresses_free(addresses);
        errno = cause;
        return NULL;
    }

    for (size_t index = 0; index < COUNT_OF(usual_ports); index++)
        add_port(addresses, usual_ports[index]);

    port_make_sockets(addresses->network,
                      (struct socket_kind){AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG},
                      &addresses->inquiries, 1);
    addresses->shared = add_host(addresses, "198.18.0.1", in_range(1));
    addresses->shared->is_shared = true;
    return addresses;
}

void addresses_free(struct served_addresses *addresses)
{
    if (!addresses)
        return;

    TABLE_EACH (entry, &addresses->sockets) {
        if (entry->value)
            descriptor_close(&((struct served_port *)entry->value)->socket);
    }
    descriptor_close(&addresses->inquiries);
    descriptor_close(&addresses->control);
    descriptor_close(&addresses->network);
    table_free(&addresses->sockets, NULL);
    table_free(&addresses->taken, NULL);
    table_free(&addresses->hosts, NULL);
    arena_free(&addresses->arena);
    pthread_mutex_destroy(&addresses->lock);
    free(addresses);
}
