/* Replies that were recorded earlier, in HAR files or by an audit with --allow-host. */
#ifndef CAPTURE_NETWORK_REPLIES_H
#define CAPTURE_NETWORK_REPLIES_H

#include "base/table.h"
#include "capture/network/exchange.h"
#include "capture/run/scrubber.h"

/* A zeroed struct has none. Once loaded it does not change, so any thread may use it. */
struct recorded_replies {
    struct arena arena;
    struct table by_origin; /* keys are "METHOD SCHEME://HOST:PORT" */
    size_t count;
};

/* Takes a HAR file, a run directory, or a directory of runs. It is an error if they have none. */
bool replies_load(struct recorded_replies *replies, const char *path, struct error *error);
void replies_free(struct recorded_replies *replies);

/*
 * Fills in the reply to the request with the same method and URL whose query and body are closest.
 * Of equals it takes the first that is not yet `used`, which has a flag for each reply, or else the
 * last. A part of the path that holds a secret matches any. False if there is none.
 */
bool replies_answer(const struct recorded_replies *replies, bool *used, struct scrubber *scrubber,
                    struct web_exchange *exchange);

#endif
