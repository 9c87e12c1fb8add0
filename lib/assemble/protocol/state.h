/* What the parts of a conversation share. */
#ifndef ASSEMBLE_PROTOCOL_STATE_H
#define ASSEMBLE_PROTOCOL_STATE_H

#include "assemble/conversation.h"
#include "assemble/protocol/call.h"
#include "assemble/protocol/contract.h"
#include "assemble/protocol/flight.h"
#include "assemble/protocol/message.h"

enum {
    EARLY_REPLY_LIMIT = 8,
};

struct server {
    struct bytes label;
    struct contract contract;
    int64_t in_flight[SIDE_UNKNOWN];
};

/* One space of ids. */
struct connection {
    int64_t number;
    struct server *server;
    int64_t handshakes;
    int64_t last_handshake; /* the last call before the latest restart */
};

/* A request that has no reply yet. */
struct request {
    struct step step;
    size_t size; /* of the step when it was launched */
    int64_t call;
    struct connection *connection;
    int64_t handshakes; /* how many its connection had seen */
    enum side from;
    struct moment when;
    struct bytes method;
    struct bytes stated_protocol;
    bool has_cursor;
    bool in_flight;

    /* Its places among the open requests: by age, and among those with the same id. */
    struct request *older;
    struct request *newer;
    struct table_entry *id_entry;
    struct request *next_with_id;
    struct request *last_with_id; /* kept only in the first */
};

/* A message with what is known of its way. */
struct delivery {
    const struct event *event;
    struct message message;
    struct connection *connection;
    int64_t batch;
};

/* A reply that was logged before any request with its id. */
struct early_reply {
    struct event event;
    struct delivery delivery;
    struct arena arena;
    int64_t expires;
};

/* One direction of the server's standard input and output. */
struct channel {
    struct buffer pending;
    struct place began;
    int64_t announced_length;
    bool discarding; /* inside a message whose start is lost */
};

struct conversation {
    struct block *block;
    struct conversation_observer observer;
    bool eager;

    struct table servers;
    struct table connections;
    struct table_entry *last_connection;
    size_t connections_size;
    bool has_shared_connection;
    struct flights flights;

    int64_t messages;
    int64_t batches;

    struct table open_by_id;
    struct table cancelled_ids;
    struct request *oldest;
    struct request *newest;
    struct request *unannounced; /* the oldest that has no `request` line yet */
    struct request *spare;
    size_t open_count;
    size_t open_size;

    struct early_reply *early[EARLY_REPLY_LIMIT];
    size_t early_count;

    struct channel channels[SIDE_UNKNOWN];
    bool in_wire_order; /* the messages come from the server's own reads and writes */

    struct step step;
    struct step announcement;
    struct buffer key;
    struct arena arena; /* reset for each message */
    struct wire_scanner scanner;
    struct outcome_scratch scratch;
};

/* request.c: the life of a request, from its first line to its `call` step. */

struct request *request_open(struct conversation *conversation, struct connection *connection,
                             enum side from, struct bytes method, const struct event *event);

/* Once its step has the request's half: counts it as in flight, if it does work. */
void request_launch(struct conversation *conversation, struct request *request);

/* No longer counts it as in flight. */
void request_land(struct conversation *conversation, struct request *request, struct moment when);

/* Each writes the call and forgets the request. */
void request_answer(struct conversation *conversation, struct request *request,
                    const struct reply *reply, const struct event *event);
void request_give_up(struct conversation *conversation, struct request *request,
                     enum outcome outcome, struct moment when);

/* Writes a `request` line for each open request that has none. `owner` is the conversation. */
void requests_announce(void *owner);
void requests_finish(struct conversation *conversation);

/* pairing.c */

void pairing_take_request(struct conversation *conversation, const struct delivery *delivery);
void pairing_take_notification(struct conversation *conversation, const struct delivery *delivery);
void pairing_take_reply(struct conversation *conversation, const struct delivery *delivery);
bool pairing_awaits(struct conversation *conversation, const struct delivery *delivery);

/* Gives up on the early replies that have waited too long, or on all of them. */
void pairing_expire(struct conversation *conversation, bool all);

/* connections.c */

/* The connection that `event` is on. An absent `server` is the only one. */
struct connection *conversation_connect(struct conversation *conversation,
                                        const struct event *event, struct bytes server,
                                        struct bytes name);

/* channel.c */

void channels_finish(struct conversation *conversation);

/* conversation.c */

/* These two call the observer, if there is one. */
void conversation_notice_change(struct conversation *conversation);
void conversation_show(struct conversation *conversation, struct step *step,
                       const struct wire *message);

/* Writes a gap about a message. With `quote`, the message is its payload. */
void conversation_gap(struct conversation *conversation, const struct delivery *delivery,
                      const char *kind, const char *cause, bool quote);

#endif
