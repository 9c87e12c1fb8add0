/*
 * The protocol half of a run: pairs requests with replies, writes calls and the contract, and knows
 * which calls are in flight.
 */
#ifndef ASSEMBLE_CONVERSATION_H
#define ASSEMBLE_CONVERSATION_H

#include "assemble/block.h"

struct conversation;

/* How the system half hears of the protocol. Either function may be NULL. */
struct conversation_observer {
    /* The calls in flight are about to change, so effects that were held back are due. */
    void (*before_change)(void *owner);

    /* A step is about to be written for a reply or another message of the server, and may be given
     * more fields. */
    void (*before_reply)(void *owner, struct step *call, const struct wire *reply);

    void *owner;
};

/* With `eager`, each request is written at once and not only when other lines follow it. */
struct conversation *conversation_new(struct block *block, bool eager);
void conversation_observe(struct conversation *conversation, struct conversation_observer observer);

void conversation_take_message(struct conversation *conversation, const struct event *event);
void conversation_take_call(struct conversation *conversation, const struct event *event);

/*
 * Takes bytes that crossed the server's standard input or output, in pieces of any size. `lost`
 * is how many more bytes followed them that the log did not print.
 */
void conversation_take_bytes(struct conversation *conversation, enum side from, struct bytes data,
                             size_t lost, struct place at, struct moment when);

/* The client closed the connection, or told the server to stop. */
void conversation_hang_up(struct conversation *conversation);

/* How well a message would fit in now, the best first. For logs that have no times. */
enum readiness {
    READINESS_AWAITED,       /* a reply whose request is open */
    READINESS_SERVER_SPEAKS, /* the server's request or notification, during a call */
    READINESS_CLIENT_SPEAKS,
    READINESS_NOT_YET,
};

enum readiness conversation_readiness(struct conversation *conversation, const struct event *event);

/*
 * System events come from another log, so they are placed by time and not by order. One that lies
 * within `nanoseconds` of a request or reply is ambiguous, and must come after that message.
 */
void conversation_set_tolerance(struct conversation *conversation, int64_t nanoseconds);

/* Whether any message or call has been seen. */
bool conversation_has_begun(const struct conversation *conversation);

/* Writes the calls that never ended, and frees the conversation. */
void conversation_finish(struct conversation *conversation);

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

/* The attribution of a system event that has just been read. Lasts until the next message. */
const struct attribution *conversation_attribute(struct conversation *conversation,
                                                 struct moment when);

#endif
