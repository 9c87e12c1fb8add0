/* A client's connection to a server. A channel is the first member of its transport's state. */
#ifndef CAPTURE_CLIENT_CHANNEL_H
#define CAPTURE_CLIENT_CHANNEL_H

#include "capture/run/transcript.h"
#include "mcpsift/options.h"
#include "json/tree.h"

enum channel_news {
    CHANNEL_MESSAGE,
    CHANNEL_BUSY,   /* bytes arrived, but no whole message yet */
    CHANNEL_SILENT, /* nothing arrived */
    CHANNEL_CLOSED, /* the awaited reply cannot come */
};

struct channel {
    /* Never waits for the server. Messages leave in the order in which they were sent. */
    void (*send)(struct channel *channel, const json_t *message);

    /* Waits one tick of the clock at most. `text` lasts until the next call. */
    enum channel_news (*receive)(struct channel *channel, struct bytes *text);

    void (*close)(struct channel *channel);
    bool is_http;

    /* Set by the client, for a transport that needs them. */
    const char *version; /* the revision that the handshake agreed on */
    const json_t *tools;
    bool awaiting_reply;

    /*
     * Why it last gave CHANNEL_CLOSED, and whether another protocol or session might fare
     * better.
     */
    struct error problem;
    bool rejected;
    bool session_ended;
};

/* It borrows the descriptors. Closing it records what can still be read from `output`. */
struct channel *stdio_channel_new(int input, int output, struct transcript *transcript);

/* For a server that is being stopped: reads such a channel once. False if nothing was there. */
bool stdio_channel_drain(void *channel);

struct endpoint {
    const char *url;
    const struct words *headers; /* each "Name: value" */

    /* Makes a TCP socket from which the server can be reached. NULL if any socket will do. */
    int (*open_socket)(void *owner, int family);
    void *owner;
};

/* Streamable HTTP. It borrows its arguments. NULL if this build has no HTTP client. */
struct channel *http_channel_new(const struct endpoint *endpoint, struct transcript *transcript,
                                 struct error *error);

#endif
