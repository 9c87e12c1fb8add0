/* One HTTP request to an MCP server, and the messages of its reply as they come. Needs libcurl. */
#ifndef CAPTURE_HTTP_TRANSFER_H
#define CAPTURE_HTTP_TRANSFER_H

#ifdef HAVE_LIBCURL
#include <curl/curl.h>

#include "capture/client/channel.h"
#include "input/common/event_stream.h"

struct transfer_request {
    const char *method;
    const char *url;
    const struct words *headers;
    struct bytes body; /* absent for none */

    /* If set, its way is taken, and its own headers are added and win. */
    const struct endpoint *endpoint;

    /* For transfers that advance together. If NULL, the transfer has one to itself. */
    CURLM *multi;
};

/* Set the first four and zero the rest. It must not move while it is in use. */
struct transfer {
    /* If set, it gets each event's data, or the whole body when that is no event stream. */
    void (*take)(struct transfer *transfer, struct bytes message);
    void *owner;
    bool keeps_raw;
    unsigned long number; /* the owner's, for its exchange */

    /* The reply so far. `status` is 0 until all the headers have come. */
    long status;
    struct words headers;
    struct buffer raw; /* with `keeps_raw`, what the owner has not yet removed */
    struct event_stream events;
    bool done;
    struct error failure;

    CURLM *multi;
    bool shares_multi;
    CURL *easy;
    char curl_failure[CURL_ERROR_SIZE];
    struct curl_slist *request_headers;
    struct arena arena;
    struct buffer body;
    bool streams;
};

/* Call it before any other use of libcurl, and curl_global_cleanup after the last. */
bool transfer_library_start(struct error *error);

/* It copies what it needs from `request`, but for the endpoint. */
void transfer_start(struct transfer *transfer, const struct transfer_request *request);

/* Advances every transfer of `multi`, waiting one tick of the clock at most. */
void transfer_advance(CURLM *multi);

void transfer_free(struct transfer *transfer);

#endif
#endif
