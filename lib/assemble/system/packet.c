#include "assemble/system/packet.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/url.h"

enum {
    NAME_LIMIT = 255,
    DNS_HEADER_SIZE = 12,
    DNS_REPLY_FLAG = 0x8000,
    DNS_OPCODE_MASK = 0x7800,
    DNS_LABEL_LIMIT = 63,
    DNS_TYPE_A = 1,
    DNS_TYPE_AAAA = 28,
    TLS_HANDSHAKE = 22,
    TLS_CLIENT_HELLO = 1,
    TLS_SERVER_NAME = 0,
};

/* Past the end, it takes what there is. */
static size_t take_number(struct bytes *rest, size_t size)
{
    struct bytes digits = bytes_take(rest, size);
    size_t number = 0;

    for (size_t index = 0; index < digits.size; index++)
        number = number << 8 | (unsigned char)digits.data[index];

    return number;
}

static struct bytes take_vector(struct bytes *rest, size_t length_size)
{
    return bytes_take(rest, take_number(rest, length_size));
}

static bool is_name_byte(char byte)
{
    return byte > 0 && (isalnum((unsigned char)byte) || strchr("-_+=", byte));
}

static struct bytes if_host(struct bytes name)
{
    for (size_t index = 0; index < name.size; index++) {
        if (!is_name_byte(name.data[index]) && name.data[index] != '.' && name.data[index] != ':')
            return BYTES_ABSENT;
    }

    return name.size && name.size <= NAME_LIMIT ? name : BYTES_ABSENT;
}

/* A question's name is the first in its packet, so it is never compressed. */
static bool take_question(struct bytes *rest, struct buffer *name)
{
    buffer_clear(name);

    for (size_t total = 0; rest->size && total <= NAME_LIMIT;) {
        size_t size = take_number(rest, 1);

        if (!size) {
            bytes_take(rest, 4);
            return true;
        }
        if (size > DNS_LABEL_LIMIT)
            break;

        if (name->size)
            buffer_add_byte(name, '.');
        for (struct bytes label = bytes_take(rest, size); label.size;
             label = bytes_from(label, 1)) {
            if (is_name_byte(*label.data))
                buffer_add_byte(name, *label.data);
            else
                buffer_printf(name, "\\%03u", (unsigned char)*label.data);
        }
        total += size + 1;
    }

    return false;
}

bool packet_dns_query(struct bytes packet, struct buffer *name)
{
    struct bytes header = bytes_from(bytes_take(&packet, DNS_HEADER_SIZE), 2);
    size_t flags = take_number(&header, 2);

    if (flags & (DNS_REPLY_FLAG | DNS_OPCODE_MASK) || take_number(&header, 2) != 1 ||
        !take_question(&packet, name))
        return false;

    if (!name->size)
        buffer_add_byte(name, '.');
    return true;
}

static void skip_name(struct bytes *rest)
{
    size_t size;

    while ((size = take_number(rest, 1)) && size <= DNS_LABEL_LIMIT)
        bytes_take(rest, size);

    /* The second byte of a pointer. */
    if (size)
        bytes_take(rest, 1);
}

void packet_dns_reply(struct bytes packet,
                      void (*answer)(void *owner, struct bytes name, struct bytes address),
                      void *owner)
{
    struct bytes header = bytes_from(bytes_take(&packet, DNS_HEADER_SIZE), 2);
    bool is_reply = take_number(&header, 2) & DNS_REPLY_FLAG;
    size_t questions = take_number(&header, 2);
    size_t answers = take_number(&header, 2);
    struct buffer name = {0};

    if (!is_reply || questions != 1 || !take_question(&packet, &name) || !name.size)
        answers = 0;

    /* Aliases lie between, but it is the question that the server chose. */
    for (; answers && packet.size; answers--) {
        char text[INET6_ADDRSTRLEN];

        skip_name(&packet);

        size_t type = take_number(&packet, 2);

        bytes_take(&packet, 6);

        struct bytes data = take_vector(&packet, 2);

        if (type == DNS_TYPE_A && data.size == 4)
            answer(owner, buffer_bytes(&name),
                   bytes_of(inet_ntop(AF_INET, data.data, text, sizeof text)));
        if (type == DNS_TYPE_AAAA && data.size == 16)
            answer(owner, buffer_bytes(&name),
                   bytes_of(inet_ntop(AF_INET6, data.data, text, sizeof text)));
    }

    buffer_free(&name);
}

/* What precedes `end`, which must be there. */
static struct bytes until(struct bytes data, char end)
{
    const char *found = data.size ? memchr(data.data, end, data.size) : NULL;

    return found ? bytes_between(data.data, found) : BYTES_ABSENT;
}

struct bytes packet_local_query(struct bytes data)
{
    /* nscd's version 2, little-endian: GETHOSTBYNAME, GETHOSTBYNAMEv6 and GETAI. */
    const struct bytes requests[] = {
        BYTES("\2\0\0\0\4\0\0\0"),
        BYTES("\2\0\0\0\5\0\0\0"),
        BYTES("\2\0\0\0\16\0\0\0"),
    };

    for (size_t index = 0; index < COUNT_OF(requests); index++) {
        if (bytes_equal(bytes_head(data, requests[index].size), requests[index]))
            return if_host(until(bytes_from(data, 12), '\0'));
    }

    if (!bytes_contains(data, "\"io.systemd.Resolve.ResolveHostname\""))
        return BYTES_ABSENT;

    return if_host(until(bytes_after(data, "\"name\":\""), '"'));
}

struct bytes packet_tls_name(struct bytes data)
{
    if (take_number(&data, 1) != TLS_HANDSHAKE)
        return BYTES_ABSENT;

    bytes_take(&data, 4); /* the record's version and length */
    if (take_number(&data, 1) != TLS_CLIENT_HELLO)
        return BYTES_ABSENT;

    bytes_take(&data, 3 + 2 + 32); /* length, version and random */
    take_vector(&data, 1);         /* session */
    take_vector(&data, 2);         /* cipher suites */
    take_vector(&data, 1);         /* compression methods */

    for (struct bytes extensions = take_vector(&data, 2); extensions.size;) {
        size_t type = take_number(&extensions, 2);
        struct bytes extension = take_vector(&extensions, 2);

        if (type != TLS_SERVER_NAME)
            continue;

        bytes_take(&extension, 3); /* the list's length and the name's type */

        size_t size = take_number(&extension, 2);

        return extension.size >= size ? if_host(bytes_take(&extension, size)) : BYTES_ABSENT;
    }

    return BYTES_ABSENT;
}

/* The first line of an HTTP request, or absent. */
static struct bytes request_line(struct bytes data)
{
    struct bytes line = bytes_trim(until(data, '\n'));

    return bytes_ends(line, " HTTP/1.1") || bytes_ends(line, " HTTP/1.0") ? line : BYTES_ABSENT;
}

struct bytes packet_http_host(struct bytes data)
{
    if (!request_line(data).size)
        return BYTES_ABSENT;

    for (struct bytes line; (line = bytes_trim(until(data, '\n'))).size; bytes_cut(&data, '\n')) {
        if (bytes_is_ignoring_case(bytes_cut(&line, ':'), "host"))
            return if_host(url_split_at_authority(bytes_trim(line)).host);
    }

    return BYTES_ABSENT;
}

struct bytes packet_proxy_target(struct bytes data, uint16_t *port)
{
    struct bytes line = request_line(data);
    struct bytes method = bytes_cut(&line, ' ');
    struct bytes target = bytes_cut(&line, ' ');

    /* SOCKS version 5, CONNECT, to a name. */
    if (bytes_equal(bytes_take(&data, 4), BYTES("\5\1\0\3"))) {
        struct bytes host = take_vector(&data, 1);

        *port = (uint16_t)take_number(&(struct bytes){data.data, data.size}, 2);
        return data.size >= 2 ? if_host(host) : BYTES_ABSENT;
    }

    bool tunnels = bytes_is(method, "CONNECT");
    struct url url = tunnels ? url_split_at_authority(target) : url_split(target);

    *port = tunnels && !url.port.size ? HTTPS_PORT : url_port(&url);
    return tunnels || url.scheme.data ? if_host(url.host) : BYTES_ABSENT;
}
