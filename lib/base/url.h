/* The parts of a URL, as RFC 3986 splits them. Every part points into the text. */
#ifndef BASE_URL_H
#define BASE_URL_H

#include "base/buffer.h"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

/* A part is without its punctuation, and absent if the text lacks it. A path is never absent. */
struct url {
    struct bytes scheme;
    struct bytes authority; /* the next two */
    struct bytes user;      /* with its password, up to the last "@" */
    struct bytes address;   /* the next two, as they were written */
    struct bytes host;      /* an IPv6 address without its brackets */
    struct bytes port;
    struct bytes path;
    struct bytes query;
    struct bytes fragment;
};

/* Takes any text, as a relative reference if it has no scheme. */
struct url url_split(struct bytes text);

/*
 * For text that begins with the authority, as "host:8080/a" and "git@host:a/b" do. Here and above a
 * backslash ends the authority, as it does in browsers and Node.
 */
struct url url_split_at_authority(struct bytes text);

/* Whether it is http or https, with a host and a valid port, and every client would agree on those.
 */
bool url_is_web(const struct url *url);
bool url_is_loopback(const struct url *url);

/* What a client asks for: the path, or "/" if that is empty. */
static inline struct bytes url_web_path(const struct url *url)
{
    return url->path.size ? url->path : BYTES("/");
}

/* Its port, or else that of its scheme. 0 if neither is known. */
uint16_t url_port(const struct url *url);

/* A port number, 0 included. */
bool url_read_port(struct bytes text, uint16_t *port);

/* Appends `text` as one component. */
void url_escape(struct buffer *out, struct bytes text);

/* Appends `text` with its %XX escapes undone. */
void url_unescape(struct buffer *out, struct bytes text);

#endif
