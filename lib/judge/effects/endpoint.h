/* Hosts and ports, in one spelling so that they can be compared. */
#ifndef JUDGE_EFFECTS_ENDPOINT_H
#define JUDGE_EFFECTS_ENDPOINT_H

#include "base/arena.h"
#include "mcpsift/bytes.h"

enum reach {
    REACH_NAME, /* not an address */
    REACH_LOOPBACK,
    REACH_ANY, /* 0.0.0.0 or :: */
    REACH_PRIVATE,
    REACH_PUBLIC,
};

struct host_port {
    char host[256];    /* in lower case, without brackets or a last dot */
    struct bytes port; /* within the text that was parsed; empty if it had none */
    enum reach reach;
};

/* From "HOST", "HOST:PORT", "[ADDRESS]:PORT" or a bare address. False if it is too long. */
bool endpoint_parse(struct host_port *endpoint, struct bytes text);

/* From a URL, "USER@HOST:PATH" or "HOST/PATH". False unless the text looks like one of them. */
bool endpoint_from_reference(struct host_port *endpoint, struct bytes text);

/* "HOST:PORT" of a URL, with the port of its scheme if it names none. */
struct bytes endpoint_of_url(struct bytes text, struct arena *arena);

static inline struct bytes endpoint_host(const struct host_port *endpoint)
{
    return bytes_of(endpoint->host);
}

#endif
