/*
 * A certificate authority that lasts for one audit. Its keys are only ever in memory. Any thread
 * may use it. Needs libssl.
 */
#ifndef CAPTURE_NETWORK_AUTHORITY_H
#define CAPTURE_NETWORK_AUTHORITY_H

#include <openssl/ssl.h>

#include "base/buffer.h"
#include "mcpsift/error.h"

struct authority;

/* NULL on failure. */
struct authority *authority_new(struct error *error);
void authority_free(struct authority *authority);

/* Appends its own certificate, as PEM. */
void authority_write(const struct authority *authority, struct buffer *out);

/*
 * The server's side of a TLS session on `socket`. It shows a certificate for the name that the
 * client asks for, or else for `host`, which is borrowed.
 */
SSL *authority_begin_session(struct authority *authority, int socket, const char *host);

#endif
