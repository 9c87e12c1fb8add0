/* The client's calls that do work and are in flight, or just were: what an effect can belong to. */
#ifndef ASSEMBLE_PROTOCOL_FLIGHT_H
#define ASSEMBLE_PROTOCOL_FLIGHT_H

#include "base/table.h"
#include "input/event.h"

enum {
    ATTRIBUTION_CALL_LIMIT = 16,
};

/* Where in the conversation something happened. */
struct attribution {
    enum phase phase; /* any but install */

    /* The call in flight; for `ambiguous` the candidates; for `idle` the last call. */
    int64_t calls[ATTRIBUTION_CALL_LIMIT];
    size_t call_count;

    /* For `call`. Both last until the conversation is finished. */
    struct bytes server;
    struct bytes tool;
};

/* A zeroed struct is ready. */
struct flights {
    struct table by_call; /* of struct flight, in the order of their requests */
    struct table names;   /* of servers and tools, which outlast their flights */
    int64_t last_call;
    bool hung_up;
    bool lost_request; /* the client said something that could not be read, and may be a call */

    /* Above zero, events are placed by their time. See conversation_set_tolerance. */
    int64_t tolerance;

    struct attribution attribution;
    bool attribution_holds; /* nothing above has changed since it was made */
};

void flights_begin(struct flights *flights, int64_t call, struct bytes server, struct bytes tool,
                   struct moment when);
void flights_end(struct flights *flights, int64_t call, struct moment when);

const struct attribution *flights_attribute(struct flights *flights, struct moment when);
void flights_free(struct flights *flights);

#endif
