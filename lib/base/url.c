#include "base/url.h"

#include "base/ascii.h"
#include "base/encoding.h"

/* Leaves `rest` at the first of `stops`. */
static void take_authority(struct url *url, struct bytes *rest)
{
    url->authority = bytes_take_until(rest, "/?#\\");
    url->address = url->authority;

    for (const char *at_sign; (at_sign = bytes_find(url->address, BYTES("@")));) {
        url->user = bytes_between(url->authority.data, at_sign);
        url->address = bytes_from(url->authority, url->user.size + 1);
    }

    struct bytes after = url->address;

    url->host = bytes_skip(&after, "[") ? bytes_cut(&after, ']') : bytes_take_until(&after, ":");

    /* Anything but a colon after the bracket makes a port that is no number. */
    if (bytes_skip(&after, ":") || after.size)
        url->port = after;
}

static void take_path(struct url *url, struct bytes rest)
{
    rest = rest.data ? rest : BYTES("");
    url->path = bytes_take_until(&rest, "?#");
    if (bytes_skip(&rest, "?"))
        url->query = bytes_take_until(&rest, "#");
    if (bytes_skip(&rest, "#"))
        url->fragment = rest;
}

struct url url_split(struct bytes text)
{
    struct url url = {0};
    struct bytes rest = text;
    struct bytes scheme = bytes_take_until(&rest, ":/?#");

    if (scheme.size && bytes_skip(&rest, ":"))
        url.scheme = scheme;
    else
        rest = text;

    if (bytes_skip(&rest, "//"))
        take_authority(&url, &rest);
    take_path(&url, rest);
    return url;
}

struct url url_split_at_authority(struct bytes text)
{
    struct url url = {0};

    take_authority(&url, &text);
    take_path(&url, text);
    return url;
}

static uint16_t port_of_scheme(struct bytes scheme)
{
    if (bytes_is_ignoring_case(scheme, "http"))
        return HTTP_PORT;
    return bytes_is_ignoring_case(scheme, "https") ? HTTPS_PORT : 0;
}

bool url_read_port(struct bytes text, uint16_t *port)
{
    int64_t number;

    if (!bytes_to_integer(text, &number) || number < 0 || number > UINT16_MAX)
        return false;

    *port = (uint16_t)number;
    return true;
}

uint16_t url_port(const struct url *url)
{
    uint16_t port;

    if (!url->port.size)
        return port_of_scheme(url->scheme);
    return url_read_port(url->port, &port) ? port : 0;
}

/* To curl and Python, the host of http://a\@b is b. */
bool url_is_web(const struct url *url)
{
    return port_of_scheme(url->scheme) && url->host.size && url_port(url) &&
           !bytes_starts(url->path, "\\");
}

bool url_is_loopback(const struct url *url)
{
    return bytes_is_ignoring_case(url->host, "localhost") || bytes_is(url->host, "127.0.0.1") ||
           bytes_is(url->host, "::1");
}

void url_escape(struct buffer *out, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];

        if (is_alphanumeric(byte) || is_one_of(byte, "-._~"))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%%%02X", (unsigned char)byte);
    }
}

void url_unescape(struct buffer *out, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        int32_t byte = text.data[index] == '%' ? hex_read(bytes_from(text, index + 1), 2) : -1;

        buffer_add_byte(out, (char)(byte < 0 ? text.data[index] : byte));
        index += byte < 0 ? 0 : 2;
    }
}
