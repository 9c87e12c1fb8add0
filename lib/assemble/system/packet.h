/* Host names in the bytes that cross a socket. The bytes may be cut short, or hostile. */
#ifndef ASSEMBLE_SYSTEM_PACKET_H
#define ASSEMBLE_SYSTEM_PACKET_H

#include "base/buffer.h"

/*
 * Replaces `name` with what a DNS query asks for, as it was sent but for bytes that no host name
 * has, which become \DDD. False if the packet is no query, or is cut before the name ends.
 */
bool packet_dns_query(struct bytes packet, struct buffer *name);

/* Calls `answer` with the name that was asked for and each IP address in a DNS reply. */
void packet_dns_reply(struct bytes packet,
                      void (*answer)(void *owner, struct bytes name, struct bytes address),
                      void *owner);

/* Each of these returns a part of `data`, or an absent span. */

/* The name that a request to nscd or systemd-resolved asks for. */
struct bytes packet_local_query(struct bytes data);

/* The server name in a TLS ClientHello. */
struct bytes packet_tls_name(struct bytes data);

/* The Host header of an HTTP request, without its port. */
struct bytes packet_http_host(struct bytes data);

/* Where an HTTP or SOCKS5 request tells a proxy to connect. */
struct bytes packet_proxy_target(struct bytes data, uint16_t *port);

#endif
