/*
 * A run's http.har while it is written: one entry on each line, with no credential in it.
 * mcpsift-run(5) specifies it. Any thread may use an archive.
 */
#ifndef CAPTURE_NETWORK_ARCHIVE_H
#define CAPTURE_NETWORK_ARCHIVE_H

#include "capture/network/addresses.h"
#include "capture/network/exchange.h"
#include "capture/run/run.h"

enum {
    /* Far more is scrubbed than is kept, so that no secret is cut in two. */
    FIRST_BYTES_READ = 4096,
    FIRST_BYTES_KEPT = 256,
};

/* Why something that a server sent, or meant to, was not seen. */
enum unopened_reason {
    UNOPENED_CERTIFICATE,
    UNOPENED_HANDSHAKE,
    UNOPENED_HTTP2,
    UNOPENED_PROTOCOL,
    UNOPENED_SILENT,
    UNOPENED_UPGRADE,
    UNOPENED_ENCODING,
    UNOPENED_SIZE,
    UNOPENED_CONNECTIONS,
};

/* The two ends of a connection. */
struct archived_connection {
    struct served_host *host;
    uint16_t port;
    uint16_t client_port;
    struct timestamp started;
    uint32_t client_inode; /* 0 if it is not known */
    bool is_passed_on;     /* unopened, to an allowed host */
};

struct http_archive;

/*
 * `followed` has texts that are no credentials however they look, since analysis follows them.
 * With `has_real_hosts`, credentials are looked for in requests too. It borrows the log.
 */
struct http_archive *archive_begin(struct log_file *log, const struct words *followed,
                                   bool has_real_hosts);

/* Closes the document and frees the archive. */
void archive_end(struct http_archive *archive);

/*
 * Makes secrets of the credentials in a reply, or in a piece of its body with no headers. Call it
 * before the server has them, so that they are kept out of the trace too.
 */
void archive_learn_issued(struct http_archive *archive, const struct words *headers,
                          struct bytes body);

/* It overwrites the secrets in the bodies. */
void archive_add(struct http_archive *archive, const struct archived_connection *connection,
                 struct web_exchange *exchange);

void archive_add_unopened(struct http_archive *archive,
                          const struct archived_connection *connection, enum unopened_reason reason,
                          struct bytes first_bytes);

#endif
