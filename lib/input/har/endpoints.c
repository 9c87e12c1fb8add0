#include "input/har/endpoints.h"

enum {
    ENDPOINT_LIMIT = 4096,
    HOST_SIZE_LIMIT = 260,
};

static struct digest digest_pair(struct bytes first, struct bytes second)
{
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, first);
    hasher_add(&hasher, BYTES("\n"));
    hasher_add(&hasher, second);
    return hasher_end(&hasher);
}

static struct bytes new_label(struct endpoints *endpoints, struct bytes host)
{
    struct table_entry *entry = table_put(&endpoints->hosts, host);

    if (!entry->value)
        entry->value = arena_new(&endpoints->arena, sizeof(size_t));

    size_t count = ++*(size_t *)entry->value;

    return count == 1 ? entry->key
                      : arena_printf(&endpoints->arena, "%s#%zu", entry->key.data, count);
}

struct bytes endpoints_label(struct endpoints *endpoints, struct url url)
{
    struct bytes host = bytes_head(url.address, HOST_SIZE_LIMIT);

    bytes_skip(&url.path, "/");
    url.path.size -= bytes_ends(url.path, "/");

    struct digest key = digest_pair(host, url.path);
    struct bytes *label = table_get(&endpoints->labels, bytes_of(key.hex));

    if (label)
        return *label;
    if (!host.size)
        return BYTES_ABSENT;
    if (endpoints->labels.count == ENDPOINT_LIMIT)
        return url.host;

    label = arena_new(&endpoints->arena, sizeof *label);
    *label = new_label(endpoints, host);
    table_put(&endpoints->labels, bytes_of(key.hex))->value = label;
    return *label;
}

struct digest endpoints_connection(struct url url, struct bytes session)
{
    return digest_pair(session, url.query);
}

void endpoints_free(struct endpoints *endpoints)
{
    table_free(&endpoints->labels, NULL);
    table_free(&endpoints->hosts, NULL);
    arena_free(&endpoints->arena);
}
