/* Which names the log has shown for each IP address, and which resolvers the machine uses. */
#ifndef ASSEMBLE_SYSTEM_HOSTS_H
#define ASSEMBLE_SYSTEM_HOSTS_H

#include "base/buffer.h"
#include "base/table.h"

/* A zeroed struct is empty. Past its limit it forgets the oldest names. */
struct hosts {
    struct table latest; /* address to struct host_name */
    struct table pairs;  /* every address with every name */
    struct table resolvers;
    struct buffer key;
};

struct host_name {
    const char *named_by;
    struct buffer name; /* in lower case */
};

void hosts_learn_reply(struct hosts *hosts, struct bytes packet);

/* Whether the file at `path` is one that hosts_learn_file reads. */
bool hosts_wants_file(struct bytes path);
void hosts_learn_file(struct hosts *hosts, struct bytes path, struct bytes text);

/* The name that last gave this address, or NULL. */
const struct host_name *hosts_name_of(const struct hosts *hosts, struct bytes address);

bool hosts_has_pair(struct hosts *hosts, struct bytes address, struct bytes name);

/* True unless the log shows that the machine is set to use others. */
bool hosts_is_resolver(const struct hosts *hosts, struct bytes address);

void hosts_free(struct hosts *hosts);

/* Without the prefix that maps an IPv4 address into IPv6. */
struct bytes address_plain(struct bytes address);
bool address_is_loopback(struct bytes address);
bool address_is_numeric(struct bytes host);

/* HOST:PORT, as a target. */
struct bytes host_endpoint(struct arena *arena, struct bytes host, uint16_t port);

#endif
