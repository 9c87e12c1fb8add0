/* An MCP client with one request in flight at a time, in the handshake or stateless protocol. */
#ifndef CAPTURE_CLIENT_CLIENT_H
#define CAPTURE_CLIENT_CLIENT_H

#include "capture/client/channel.h"
#include "capture/process/server.h"
#include "step/outcome.h"

/* A tree costs far more memory than its text, so none is built of more values than this. */
enum {
    CLIENT_VALUE_LIMIT = 1000000,
};

struct client_reply {
    enum outcome outcome;
    size_t size;   /* of its text */
    size_t values; /* past the limit, the trees below are NULL */
    json_t *result;
    json_t *error;
    json_t *data;         /* a tool's structured result, if it has one */
    struct error silence; /* why it is unanswered */
    bool timed_out;
};

/* Set the first five, zero the rest, and call client_open. */
struct client {
    struct channel *channel;
    struct server_process *server; /* NULL if it is remote */
    const struct run *run;         /* once that is cut, the conversation ends */
    const json_t *answers;         /* a result for each method that the server may ask for */
    double timeout;                /* seconds */

    bool has_own_timeout; /* it is that of the step in hand, which no option changes */
    double
        quiet_timeout; /* if not 0, a request is also given up after so long with no traced call */
    bool stateless;
    json_t *greeting; /* the result of `initialize` or `server/discover` */
    json_t *contract; /* each list so far, under the key that it has in a result */

    unsigned changed_lists;  /* a bit for each that the server has said is out of date */
    json_int_t subscription; /* the id of the request that asks it to say so, or 0 */

    json_int_t last_id;
    bool heard_garble;
    struct wire_scanner scanner;
    struct outcome_scratch scratch;
};

/* Greets the server and lists its contract. `protocol` is one of capture_protocols, or NULL. */
bool client_open(struct client *client, const char *protocol, struct error *problem);

/* Lists again what the server has said has changed. */
bool client_refresh(struct client *client, struct error *problem);

/* Lists all of the contract again, whatever the server has said. */
bool client_list_again(struct client *client, struct error *problem);

/*
 * Asks until there is a last answer: it supplies the input that the server wants, and sees a task
 * through. `params` is borrowed. The id of each request with that method is added to `ids`.
 */
struct client_reply client_call(struct client *client, const char *method, json_t *params,
                                json_t *ids);

/* Takes back what the client is still waiting for. The channel stays open. */
void client_leave(struct client *client);

static inline json_t *client_tools(const struct client *client)
{
    return json_object_get(client->contract, "tools");
}

/* False for one that is remote. */
bool client_server_has_ended(const struct client *client);

/* Why no more should be asked of the server, whatever it does; or NULL. */
const char *client_hindrance(const struct client *client);

/* Answers the server for so long, or until it ends or there is a hindrance. */
void client_idle(struct client *client, double seconds);

/* The same, but only until the server's trace has not grown for `quiet_time`. */
void client_await_quiet(struct client *client, double seconds, double quiet_time);

void client_free(struct client *client);
void reply_free(struct client_reply *reply);

/* What follows is for the client's own files. Each takes over its `params`, which may be NULL. */

/* One request and its reply. It is cancelled if it times out. */
struct client_reply client_exchange(struct client *client, const char *method, json_t *params);

/* The same, once more in a new session if the server has ended the old one. */
struct client_reply client_request(struct client *client, const char *method, json_t *params);

/* Returns the request's id, and does not wait. */
json_int_t client_send_request(struct client *client, const char *method, json_t *params);
void client_notify(struct client *client, const char *method, json_t *params);

/* What the client answers to a request of the server's, or NULL. New references. */
json_t *client_answer(const struct client *client, const json_t *request);
json_t *client_capabilities(const struct client *client);
json_t *client_identity(void);

/* Lists the contract for the first time, and asks to be told of changes. */
bool client_list(struct client *client, struct error *problem);
void client_note_change(struct client *client, const struct wire *method);

#endif
