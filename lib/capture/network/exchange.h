/* One HTTP request of a server's, and the reply that it got. */
#ifndef CAPTURE_NETWORK_EXCHANGE_H
#define CAPTURE_NETWORK_EXCHANGE_H

#include <stdlib.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/process/clock.h"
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

#endif
