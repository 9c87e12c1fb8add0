/*
 * The requests that are open, from a request's first line to its `call` step, and the connections
 * that they are on.
 */
#ifndef ASSEMBLE_PROTOCOL_REQUESTS_H
#define ASSEMBLE_PROTOCOL_REQUESTS_H

#include "assemble/protocol/call.h"
#include "assemble/protocol/contract.h"
#include "assemble/protocol/flight.h"

/* How the system half hears of the protocol. Any function may be NULL. */
struct conversation_observer {
    /* The calls in flight are about to change, so effects that were held back are due. */
    void (*before_change)(void *owner);

    /* The step for a message of the server is about to be written, and may be given more fields. */
    void (*before_reply)(void *owner, struct step *step, const struct event *message);

    /* The client has called a tool or a prompt with these arguments. */
    void (*after_request)(void *owner, const struct wire *arguments);

    void *owner;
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
    size_t size; /* of the step with the request's half */
    int64_t call;
    struct connection *connection;
    int64_t handshakes; /* how many its connection had seen */
    enum side from;
    struct moment when;
    struct bytes method;
    struct bytes stated_protocol;
    bool has_cursor;
    bool in_flight;
    int64_t exchange;

    /* Set while a task stands in for its reply; `ending` is its outcome if nothing more comes. */
    struct table_entry *task_entry;
    enum outcome ending;
    struct bytes asks_about; /* for a request about a task, that one's key */

    /* Its places among the open requests: by age, and in the ring of those with the same id. */
    struct request *older;
    struct request *newer;
    struct table_entry *id_entry;
    struct request *next_with_id;
    struct request *previous_with_id;

    struct step step; /* last, since it alone is kept when the struct is used again */
};

/* A zeroed struct with its `block` set is ready. */
struct requests {
    struct block *block;
    struct conversation_observer observer;
    struct flights flights;

    struct table servers;
    struct table connections;
    struct connection *unnamed; /* most logs have only this one */
    size_t connections_size;
    bool has_shared_connection;

    struct table open_by_id;
    struct table open_by_exchange; /* the first of a batch */
    struct table open_by_task;
    struct request *oldest;
    struct request *newest;
    struct request *unannounced; /* the oldest that has no `request` line yet */
    struct request *spare;
    size_t open_count;
    size_t open_size;

    struct step step;
    struct step announcement;
    struct buffer key;
    struct outcome_scratch scratch;
};

/* The connection that `event` is on. An absent `server` is the only one. */
struct connection *requests_connect(struct requests *requests, const struct event *event,
                                    struct bytes server, struct bytes name);

/* These two call the observer, if there is one. The first must precede any change to `flights`. */
void requests_notice_change(struct requests *requests);
void requests_show(struct requests *requests, struct step *step, const struct event *message);

struct request *request_open(struct requests *requests, struct connection *connection,
                             enum side from, struct bytes method, const struct event *event);

/* Lets a reply find it: by `key`, which stands for its id, or by its HTTP exchange unless that is
 * 0. */
void request_await(struct requests *requests, struct request *request, struct bytes key,
                   int64_t exchange);

/* Once its step has the request's half: counts it as in flight, if it does work. */
void request_enter_flight(struct requests *requests, struct request *request);

/* No longer counts it as in flight. */
void request_leave_flight(struct requests *requests, struct request *request, struct moment when);

/* Each writes the call and forgets the request. */
void request_answer(struct requests *requests, struct request *request, const struct reply *reply,
                    const struct event *event);
void request_give_up(struct requests *requests, struct request *request, enum outcome outcome,
                     struct moment when);

/* Notes which task a request such as `tasks/get` asks about. */
void tasks_note_request(struct request *request, const struct wire *params);

/* True if the reply only begins a task, so that `request` stays open. It may end another call. */
bool tasks_take_reply(struct requests *requests, struct request *request, const struct reply *reply,
                      const struct event *event);

/* Takes the state of a task from a notification. */
void tasks_take_notice(struct requests *requests, const struct connection *connection,
                       const struct wire *state, const struct event *event);

/* Writes a `request` line for each open request that has none. `owner` is the requests. */
void requests_announce(void *owner);

/* Writes the calls that never ended, and frees what is held. */
void requests_finish(struct requests *requests);

#endif
