/* One HTTP request of a server's, and the reply that it got. */
#ifndef CAPTURE_NETWORK_EXCHANGE_H
#define CAPTURE_NETWORK_EXCHANGE_H

#include <stdlib.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/process/system.h"
#include "capture/run/scrubber.h"
#include "mcpsift/options.h"

enum {
    /* How much of a body is kept. */
    BODY_LIMIT = 32 << 20,
};

struct web_message {
    struct words headers; /* as "Name: value" */
    struct buffer body;   /* with its codings undone */
    bool is_cut;
};

/* Text lies in the arena. */
struct web_exchange {
    struct arena arena;
    struct timestamp started;
    double began; /* by moment_steady */

    const char *method;
    const char *url;
    const char *version;
    struct web_message request;

    unsigned status; /* 0 if there was no reply */
    struct web_message response;
    const char *replied; /* "stand-in", "replay" or "host" */
    const char *failure; /* why the real host gave no reply, or NULL */
};

static inline void web_exchange_free(struct web_exchange *exchange)
{
    free(exchange->request.headers.items);
    free(exchange->response.headers.items);
    buffer_free(&exchange->request.body);
    buffer_free(&exchange->response.body);
    arena_free(&exchange->arena);
}

/* codings.c opens compressed bodies, or a secret inside one would be stored. */

/*
 * Undoes the codings that Content-Encoding names, and gzip or zstd that it does not, keeping
 * BODY_LIMIT bytes at most. False, with the body emptied, if this build does not know a coding.
 */
bool codings_undo(struct web_message *message);

/* Replaces the secrets in gzip and zlib data within a body, raw or in base64. */
void codings_scrub_within(struct buffer *body, struct scrubber *scrubber);

/* made_up.c gives the plainest success that lets a client go on. */

#define MADE_UP_TOKEN "stand-in-access-token"

/* Fills in the reply. It never repeats what the request holds, but for a JSON-RPC id. */
void made_up_reply(struct web_exchange *exchange);

#endif
