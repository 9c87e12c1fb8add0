/*
 * An HTTP server on the loopback, with a thread for each connection. It refuses a request that a
 * web page could have made, by its Origin and Host. Needs libmicrohttpd.
 */
#ifndef CAPTURE_HTTP_LISTENER_H
#define CAPTURE_HTTP_LISTENER_H

#include <jansson.h>

#ifdef HAVE_LIBMICROHTTPD
#include <microhttpd.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "mcpsift/options.h"

/* A whole request. */
struct exchange {
    struct MHD_Connection *connection;
    const char *method;
    const char *target; /* the path and query, as they were sent */
    struct words headers;
    struct buffer body;
    struct arena arena;
};

/* Set the first two, and zero the rest. */
struct listener {
    enum MHD_Result (*answer)(void *owner, struct exchange *exchange);
    void *owner;

    struct MHD_Daemon *daemon;
    uint16_t port;
};

/* Port "0" is any that is free. */
bool listener_start(struct listener *listener, const char *port, struct error *error);
void listener_stop(struct listener *listener);

/* A response with a copy of `body`. */
struct MHD_Response *listener_response(const char *media_type, struct bytes body);

/* One with a JSON body, or an empty one for NULL. */
struct MHD_Response *listener_json(const json_t *value);

/* Sends the response and lets go of it. */
enum MHD_Result listener_send(struct exchange *exchange, unsigned status,
                              struct MHD_Response *response);

enum MHD_Result listener_refuse(struct exchange *exchange, unsigned status, const char *reason);

#endif

#endif
