#include "assemble/system/hosts.h"

#include "assemble/system/packet.h"
#include "base/ascii.h"
#include "base/memory.h"

enum {
    HOST_LIMIT = 8192,
    RESOLVER_LIMIT = 64,
    NAME_LIMIT = 1024,
};

struct bytes address_plain(struct bytes address)
{
    if (bytes_contains(address, "."))
        bytes_skip(&address, "::ffff:");

    return address;
}

bool address_is_loopback(struct bytes address)
{
    return bytes_starts(address, "127.") || bytes_is(address, "::1") ||
           bytes_is(address, "0.0.0.0") || bytes_is(address, "::");
}

bool address_is_numeric(struct bytes host)
{
    return bytes_has_only(host, DIGITS ".") || bytes_contains(host, ":");
}

struct bytes host_endpoint(struct arena *arena, struct bytes host, uint16_t port)
{
    bool bracketed = bytes_contains(host, ":");
    struct buffer text = {0};

    buffer_add_string(&text, bracketed ? "[" : "");
    buffer_add_lower_case(&text, bytes_head(host, NAME_LIMIT));
    buffer_printf(&text, "%s:%u", bracketed ? "]" : "", port);

    return arena_adopt(arena, &text);
}

static void free_name(void *value)
{
    struct host_name *name = value;

    buffer_free(&name->name);
    free(name);
}

static struct bytes pair_key(struct hosts *hosts, struct bytes address, struct bytes name)
{
    buffer_set(&hosts->key, address);
    buffer_add_byte(&hosts->key, ' ');
    buffer_add_lower_case(&hosts->key, name);

    return buffer_bytes(&hosts->key);
}

static void learn(struct hosts *hosts, struct bytes name, struct bytes address, const char *by)
{
    if (name.size > NAME_LIMIT || address.size > NAME_LIMIT)
        return;

    if (hosts->latest.count >= HOST_LIMIT)
        free_name(table_remove(&hosts->latest, hosts->latest.oldest));
    if (hosts->pairs.count >= HOST_LIMIT)
        table_remove(&hosts->pairs, hosts->pairs.oldest);

    struct table_entry *entry = table_put(&hosts->latest, address);
    struct host_name *latest = entry->value ? entry->value : memory_new(sizeof *latest);

    entry->value = latest;
    latest->named_by = by;
    buffer_clear(&latest->name);
    buffer_add_lower_case(&latest->name, name);

    table_touch(&hosts->latest, entry);
    table_put(&hosts->pairs, pair_key(hosts, address, name));
}

static void learn_answer(void *hosts, struct bytes name, struct bytes address)
{
    learn(hosts, name, address_plain(address), "dns");
}

void hosts_learn_reply(struct hosts *hosts, struct bytes packet)
{
    packet_dns_reply(packet, learn_answer, hosts);
}

bool hosts_wants_file(struct bytes path)
{
    return bytes_is(path, "/etc/hosts") ||
           ((bytes_starts(path, "/etc/") || bytes_starts(path, "/run/")) &&
            bytes_ends(path, "resolv.conf"));
}

static struct bytes take_word(struct bytes *line)
{
    size_t size = 0;

    *line = bytes_trim(*line);
    while (size < line->size && !is_blank(line->data[size]))
        size++;

    return bytes_take(line, size);
}

void hosts_learn_file(struct hosts *hosts, struct bytes path, struct bytes text)
{
    /* A line with no end may have been cut. */
    while (bytes_contains(text, "\n")) {
        struct bytes whole = bytes_cut(&text, '\n');
        struct bytes line = bytes_cut(&whole, '#');
        struct bytes first = take_word(&line);
        struct bytes second = take_word(&line);

        if (!second.size)
            continue;

        if (!bytes_is(path, "/etc/hosts")) {
            if (bytes_is(first, "nameserver") && hosts->resolvers.count < RESOLVER_LIMIT)
                table_put(&hosts->resolvers, bytes_head(bytes_cut(&second, '%'), NAME_LIMIT));
        } else if (address_is_numeric(first) && !address_is_loopback(first)) {
            for (struct bytes alias; (alias = take_word(&line)).size;)
                learn(hosts, alias, first, "hosts");
            learn(hosts, second, first, "hosts");
        }
    }
}

const struct host_name *hosts_name_of(const struct hosts *hosts, struct bytes address)
{
    return table_get(&hosts->latest, address);
}

bool hosts_has_pair(struct hosts *hosts, struct bytes address, struct bytes name)
{
    return table_find(&hosts->pairs, pair_key(hosts, address, name));
}

bool hosts_is_resolver(const struct hosts *hosts, struct bytes address)
{
    return !hosts->resolvers.count || address_is_loopback(address) ||
           table_find(&hosts->resolvers, address);
}

void hosts_free(struct hosts *hosts)
{
    table_free(&hosts->latest, free_name);
    table_free(&hosts->pairs, NULL);
    table_free(&hosts->resolvers, NULL);
    buffer_free(&hosts->key);
}
