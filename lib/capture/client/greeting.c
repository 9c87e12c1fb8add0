/* The start of a conversation: which protocol and revision the server speaks. */
#include "base/utf8.h"
#include "capture/client/client.h"
#include "capture/client/protocol.h"
#include "capture/process/program.h"
#include "mcpsift/capture.h"

enum {
    QUOTE_SIZE = 200,
};

const char *const capture_protocols[] = {
    "auto", "handshake", "stateless", PROTOCOL_STATELESS, PROTOCOL_HANDSHAKES, NULL,
};

/* Seconds in which a server has to say whether it is stateless. */
static const double probe_timeout = 5;

/* What a greeting came to, if it failed. */
struct refusal {
    struct error problem;
    bool is_answered;    /* the server is there, but will not do it */
    const char *offered; /* the newest revision that it names and we speak, or NULL */
};

static const char *newest_offered(const json_t *error)
{
    const json_t *offers = json_object_get(json_object_get(error, "data"), "supported");

    EACH_STRING (ours, WORDS(PROTOCOL_STATELESS, PROTOCOL_HANDSHAKES)) {
        for (size_t index = 0; index < json_array_size(offers); index++) {
            if (bytes_is(tree_text(json_array_get(offers, index)), ours))
                return ours;
        }
    }
    return NULL;
}

static bool ask_for_greeting(struct client *client, const char *method, json_t *params,
                             struct refusal *refusal)
{
    json_decref(client->greeting);
    client->greeting = NULL;

    struct client_reply reply = client_exchange(client, method, params);
    struct bytes complaint = utf8_head(tree_get_text(reply.error, "message"), QUOTE_SIZE);
    struct error *problem = &refusal->problem;

    *refusal = (struct refusal){
        .is_answered = reply.outcome == OUTCOME_PROTOCOL_ERROR || client->channel->rejected,
        .offered = newest_offered(reply.error),
    };

    if (reply.outcome == OUTCOME_UNANSWERED)
        error_set(problem, "%s", reply.silence.message);
    else if (!reply.result && reply.values > CLIENT_VALUE_LIMIT)
        error_set(problem, "the reply to %s has more than %d values", method, CLIENT_VALUE_LIMIT);
    else if (!reply.result)
        error_set(problem, "the server refused %s: %.*s", method, BYTES_PRINTF(complaint));

    client->greeting = json_incref(reply.result);
    reply_free(&reply);
    return client->greeting != NULL;
}

/* It goes into a header, so the server does not get to choose its text. */
static const char *agreed_revision(const struct client *client, const char *asked)
{
    EACH_STRING (ours, protocol_handshakes) {
        if (bytes_is(tree_get_text(client->greeting, "protocolVersion"), ours))
            return ours;
    }
    return asked;
}

static bool greet_in(struct client *client, const char *revision, struct refusal *refusal)
{
    client->stateless = strcmp(revision, PROTOCOL_STATELESS) == 0;
    client->channel->version = NULL;
    if (client->stateless)
        return ask_for_greeting(client, "server/discover", NULL, refusal);

    json_t *params = json_pack("{ss so so}", "protocolVersion", revision, "capabilities",
                               client_capabilities(client), "clientInfo", client_identity());

    if (!ask_for_greeting(client, "initialize", params, refusal))
        return false;

    client->channel->version = agreed_revision(client, revision);
    client_notify(client, "notifications/initialized", NULL);
    return true;
}

/* A second try keeps to the protocol or the revision that the user named. NULL if there is none. */
static const char *second_choice(struct bytes choice, const char *first,
                                 const struct refusal *refusal)
{
    const char *offered = refusal->offered;

    if (bytes_is(choice, "auto"))
        return offered ? offered : refusal->is_answered ? PROTOCOL_STATELESS : NULL;
    if (bytes_is(choice, "handshake"))
        return bytes_among(bytes_of(offered), protocol_handshakes) ? offered : NULL;

    return bytes_is(bytes_of(offered), first) ? offered : NULL;
}

/* A server that answers every method with an empty result has not said that it is stateless. */
static bool probe(struct client *client)
{
    double timeout = client->timeout;
    struct refusal refusal;

    client->timeout = timeout < probe_timeout ? timeout : probe_timeout;

    bool is_stateless = greet_in(client, PROTOCOL_STATELESS, &refusal) ||
                        (bytes_is(bytes_of(refusal.offered), PROTOCOL_STATELESS) &&
                         greet_in(client, PROTOCOL_STATELESS, &refusal));

    client->timeout = timeout;
    return is_stateless && json_object_get(client->greeting, "supportedVersions");
}

/*
 * Over HTTP the stateless protocol is tried first, as the specification says. Over stdio the
 * handshake is, since some servers die of a first request that they do not know.
 */
static bool greet(struct client *client, struct bytes choice, struct error *problem)
{
    const char *revision = bytes_is(choice, "stateless")                     ? PROTOCOL_STATELESS
                           : bytes_among(choice, WORDS("auto", "handshake")) ? PROTOCOL_HANDSHAKE
                                                                             : choice.data;
    struct refusal first;
    struct refusal second;

    if (bytes_is(choice, "auto") && client->channel->is_http && probe(client))
        return true;
    if (greet_in(client, revision, &first))
        return true;

    revision = second_choice(choice, revision, &first);
    if (!revision)
        return error_set(problem, "%s", first.problem.message);

    return greet_in(client, revision, &second) ||
           error_set(problem, "%s; and %s", first.problem.message, second.problem.message);
}

bool client_open(struct client *client, const char *protocol, struct error *problem)
{
    return greet(client, bytes_of(protocol ? protocol : "auto"), problem) &&
           client_list(client, problem);
}

/* A request that met an ended session was not carried out, so it is safe to send it again. */
struct client_reply client_request(struct client *client, const char *method, json_t *params)
{
    struct client_reply reply = client_exchange(client, method, json_incref(params));
    struct refusal refusal;

    if (reply.outcome != OUTCOME_UNANSWERED || !client->channel->session_ended) {
        json_decref(params);
        return reply;
    }

    if (greet_in(client, client->channel->version, &refusal))
        return client_exchange(client, method, params);

    reply.silence = (struct error){0};
    error_set(&reply.silence, "the session ended, and then %s", refusal.problem.message);
    json_decref(params);
    return reply;
}
