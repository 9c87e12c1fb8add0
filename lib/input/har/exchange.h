/* One entry of an archive: a request and its response. */
#ifndef INPUT_HAR_EXCHANGE_H
#define INPUT_HAR_EXCHANGE_H

#include "input/common/records.h"
#include "input/har/endpoints.h"
#include "input/har/order.h"

/* What the entries so far add up to. A zeroed struct is ready. */
struct traffic {
    struct order order;
    struct endpoints endpoints;

    /* In HTTP+SSE a request is only accepted, and a stream in another entry has the reply. */
    uint64_t first_accepted; /* its line, or 0 */
    bool any_stream_read;
    bool any_stream_empty;
};

/* Holds the entry's messages in `traffic->order`. */
void exchange_read(struct traffic *traffic, struct reader *reader, const struct record *entry);

#endif
