/* Which reply is to which request: by connection, direction and id, with the id's type kept. */
#ifndef ASSEMBLE_PROTOCOL_PAIRING_H
#define ASSEMBLE_PROTOCOL_PAIRING_H

#include "assemble/protocol/requests.h"

enum {
    EARLY_REPLY_LIMIT = 8,
};

/* A zeroed struct with its `requests` set is ready. */
struct pairing {
    struct requests *requests;
    bool eager;         /* each request is written at once, and not only when other lines follow */
    bool in_wire_order; /* the messages come from the server's own reads and writes */
    int64_t messages;
    int64_t batches;

    struct table cancelled_ids;
    struct early_reply *early[EARLY_REPLY_LIMIT];
    size_t early_count;

    struct step step;
    struct buffer key;
    struct arena arena; /* reset for each message */
};

/* How well a message would fit in now, the best first. For logs that have no times. */
enum readiness {
    READINESS_AWAITED,       /* a reply whose request is open */
    READINESS_SERVER_SPEAKS, /* the server's request or notification, during a call */
    READINESS_CLIENT_SPEAKS,
    READINESS_NOT_YET,
};

void pairing_take_message(struct pairing *pairing, const struct event *event);
enum readiness pairing_readiness(struct pairing *pairing, const struct event *event);

/* Gives up on the replies that came early, and frees what is held. */
void pairing_finish(struct pairing *pairing);

#endif
