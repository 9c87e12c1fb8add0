#include "capture/network/network.h"

#include <sys/resource.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "capture/http/transfer.h"
#include "capture/network/authority.h"
#include "capture/process/program.h"
#include "redact/looks.h"

enum {
    /* For the sockets of many names and connections. The usual limit is 1,024. */
    DESCRIPTORS_WANTED = 16384,
    BUNDLE_SIZE_LIMIT = 16 << 20,
};

const struct allowed_host *network_allowed(const struct audit_network *network, const char *name,
                                           uint16_t port)
{
    bool is_loopback = url_is_loopback(&(struct url){.host = bytes_of(name)});

    for (size_t index = 0; index < network->allowed.count; index++) {
        const struct allowed_host *allowed = &network->allowed.items[index];

        if ((!allowed->port || allowed->port == port) &&
            (strcmp(allowed->name, name) == 0 ||
             (is_loopback && strcmp(allowed->name, "localhost") == 0)))
            return allowed;
    }
    return NULL;
}

#if HAS_STAND_IN
static bool allow(struct audit_network *network, const char *text, struct error *error)
{
    struct url url = url_split_at_authority(bytes_of(text));
    char *name = (char *)arena_copy(&network->arena, url.host).data;

    if (!bytes_is(url.address, text) || !url.host.size ||
        looks_take_word(url.host, ".-_:").size < url.host.size ||
        (url.port.data && !url_port(&url)))
        return error_set(error, "--allow-host %s: write HOST or HOST:PORT", text);

    for (char *next = name; *next; next++)
        *next = to_lower(*next);

    LIST_ADD(&network->allowed, (struct allowed_host){name, url_port(&url)});
    return true;
}

/* A database's client meets the real certificate, since its connection is not opened. */
static bool prepare_real_hosts(struct audit_network *network, struct error *error)
{
#ifdef HAVE_LIBCURL
    const char *given = getenv(X509_get_default_cert_file_env());

    file_read(given ? given : X509_get_default_cert_file(), BUNDLE_SIZE_LIMIT, &network->trusted,
              &(struct error){0});
    buffer_add_byte(&network->trusted, '\n');
    return network->uses_curl = transfer_library_start(error);
#else
    (void)network;
    return error_set(error, "this build has no --allow-host; install libcurl4-openssl-dev and "
                            "build again");
#endif
}

static void allow_more_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < DESCRIPTORS_WANTED) {
        limit.rlim_cur = limit.rlim_max < DESCRIPTORS_WANTED ? limit.rlim_max : DESCRIPTORS_WANTED;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

bool network_open(struct audit_network *network, const struct words *allowed_hosts,
                  const struct words *replies, struct error *error)
{
    EACH_WORD (host, allowed_hosts)
        allow(network, host, error);
    for (size_t index = 0; index < replies->count && !error_is_set(error); index++)
        replies_load(&network->replies, replies->items[index], error);

    if (error_is_set(error) || (network->allowed.count && !prepare_real_hosts(network, error)) ||
        !(network->authority = authority_new(error)))
        return false;

    authority_write(network->authority, &network->trusted);
    allow_more_descriptors();
    return true;
}

void network_free(struct audit_network *network)
{
#ifdef HAVE_LIBCURL
    if (network->uses_curl)
        curl_global_cleanup();
#endif
    authority_free(network->authority);
    replies_free(&network->replies);
    buffer_free(&network->trusted);
    free(network->allowed.items);
    arena_free(&network->arena);
}
#else
bool network_open(struct audit_network *network, const struct words *allowed_hosts,
                  const struct words *replies, struct error *error)
{
    (void)network;
    (void)allowed_hosts;
    (void)replies;
    return error_set(error, STAND_IN_MISSING);
}

void network_free(struct audit_network *network)
{
    (void)network;
}
#endif
