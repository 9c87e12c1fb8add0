#include "capture/http/url.h"

bool url_read_port(struct bytes text, uint16_t *port)
{
    int64_t number;

    if (!bytes_to_integer(text, &number) || number < 0 || number > UINT16_MAX)
        return false;

    *port = (uint16_t)number;
    return true;
}

bool url_read(struct bytes text, struct url_parts *url)
{
    struct bytes rest = text;

    *url = (struct url_parts){.port = bytes_starts(text, "https") ? 443 : 80};
    if (!bytes_skip(&rest, "http://") && !bytes_skip(&rest, "https://"))
        return false;

    struct bytes after = bytes_cut(&rest, '?');
    const char *slash = memchr(after.data, '/', after.size);
    struct bytes authority = slash ? bytes_between(after.data, slash) : after;
    const char *at = memrchr(authority.data, '@', authority.size);

    url->origin = bytes_between(text.data, authority.data + authority.size);
    url->path = slash ? bytes_from(after, authority.size) : BYTES("/");
    url->host = at ? bytes_between(at + 1, authority.data + authority.size) : authority;

    const char *colon = memrchr(url->host.data, ':', url->host.size);

    if (colon && !bytes_ends(url->host, "]")) {
        if (!url_read_port(bytes_between(colon + 1, url->host.data + url->host.size), &url->port))
            return false;
        url->host = bytes_between(url->host.data, colon);
    }
    return url->host.size > 0;
}

bool url_is_loopback(const struct url_parts *url)
{
    static const char *const names[] = {"localhost", "127.0.0.1", "[::1]", NULL};

    return bytes_among(url->host, names);
}
