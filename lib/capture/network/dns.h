/* Answers to the queries of a sandbox's resolvers. */
#ifndef CAPTURE_NETWORK_DNS_H
#define CAPTURE_NETWORK_DNS_H

#include <netinet/in.h>

#include "base/buffer.h"

enum {
    DNS_PORT = 53,
};

/*
 * Replaces `reply` with the answer to `query`: what `resolve` gives for the name if
 * an IPv4 address is asked for, and otherwise no record. False if the packet is no query.
 */
bool dns_answer(struct bytes query, struct in_addr (*resolve)(void *owner, const char *name),
                void *owner, struct buffer *reply);

#endif
