/*
 * handshake-order and unknown-revision. A recording may begin late, or leave out one side or all
 * notifications, so an early request is only noted. It is reported when the message that it should
 * have waited for comes.
 */
#include "judge/rules/checker.h"

enum {
    /* Past these, requests before an initialize look like the end of an earlier session. */
    FIRST_ID_LIMIT = 2,
    EARLY_COUNT_LIMIT = 5,
    EARLY_SECONDS_LIMIT = 5,

    REVISION_QUOTE_SIZE = 40,
};

/* The first was never published, but the SDKs still take it. */
static const char *const known_revisions[] = {
    "2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28", NULL,
};

static bool is_initialize(const struct tracked_call *call)
{
    return call->work == WORK_NONE && bytes_is(call->name, "initialize");
}

static void note_early(struct checker *checker, const struct tracked_call *call)
{
    struct tracked_server *server = call->server;

    if (!server->handshake.early_count++) {
        server->handshake.early_call = call->number;
        server->handshake.early_id = call_id_number(checker->current, 0);
    }
    server->handshake.early_time = call->time;
}

static void raise_early(struct checker *checker, struct tracked_server *server, const char *before,
                        const char *excuse)
{
    const struct tracked_call *call = checker_call(checker, server->handshake.early_call);
    int64_t count = server->handshake.early_count;

    server->handshake.early_count = 0;

    if (!call || !count || checker->is_picked || server->is_unordered)
        return;

    if (!excuse && checker_lost(checker, server))
        excuse = "Part of the recording is missing.";
    if (!excuse && server->session > 1)
        excuse = "It may belong to an earlier session.";

    const struct finding finding = {
        .rule = RULE_HANDSHAKE_ORDER,
        .location = location_of_request(call),
        .is_minor = excuse != NULL,
        .count = count,
    };

    finding_raise(checker, finding, "The %s called %s %s.%s%s", side_names[call->from],
                  call->name.data, before, excuse ? " " : "", excuse ? excuse : "");
}

static void begin_session(struct checker *checker, const struct tracked_call *initialize)
{
    struct tracked_server *server = initialize->server;
    bool looks_like_restart = server->handshake.early_id > FIRST_ID_LIMIT ||
                              server->handshake.early_count > EARLY_COUNT_LIMIT ||
                              initialize->time - server->handshake.early_time > EARLY_SECONDS_LIMIT;

    if (!server->session)
        raise_early(checker, server, "before initialize",
                    looks_like_restart
                        ? "The recording may begin in an earlier session, after its handshake."
                        : NULL);

    server->session++;
    server->session_begun = initialize->begun;
    server->revision[0] = '\0';
    server->handshake.early_count = 0;
    server->handshake.is_open = true;
    server->handshake.is_answered = false;
    server->handshake.is_ready = false;
}

static void on_request(struct checker *checker, struct tracked_call *call)
{
    struct tracked_server *server = call->server;

    if (is_initialize(call)) {
        begin_session(checker, call);
        return;
    }

    if ((server->handshake.is_ready && !server->handshake.is_open) ||
        server->handshake.is_reported || bytes_is(call->name, "ping") ||
        bytes_is(call->name, "server/discover") || checker_is_stateless(checker, server))
        return;

    /* Audit records and spans are not in the order of the wire. */
    if ((call->from == SIDE_SERVER && !server->session) || checker->current->audit.data ||
        checker_is_span(checker))
        return;

    note_early(checker, call);

    /* Without times, this is how a file of requests followed by their replies looks. */
    if (server->handshake.is_open && isnan(call->time) && !checker->is_traced)
        server->is_unordered = true;

    if (!server->session && checker->shows_launch) {
        server->handshake.is_reported = true;
        server->handshake.early_call = call->number;
        raise_early(checker, server, "on a new server without sending initialize", NULL);
    }
}

static void check_revision(struct checker *checker, const struct tracked_call *initialize)
{
    json_t *params = tree_parse(checker->current->params);
    json_t *result = tree_parse(checker->current->result);
    struct bytes chosen = tree_get_text(result, "protocolVersion");
    const struct finding finding =
        minor_if(bytes_equal(chosen, tree_get_text(params, "protocolVersion")),
                 at_request(initialize, RULE_UNKNOWN_REVISION));

    if (chosen.size && !bytes_among(chosen, known_revisions))
        finding_raise(checker, finding, "The server chose the unknown revision %.*s.",
                      BYTES_PRINTF(bytes_head(chosen, REVISION_QUOTE_SIZE)));

    json_decref(params);
    json_decref(result);
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    struct tracked_server *server = call->server;

    if (!is_initialize(call))
        return;

    if (outcome != OUTCOME_UNANSWERED)
        raise_early(checker, server, "before initialize was answered", NULL);

    check_revision(checker, call);
    server->handshake.early_count = 0;
    server->handshake.is_open = false;
    server->handshake.is_answered = outcome == OUTCOME_OK || outcome == OUTCOME_ANSWERED;
}

static void on_step(struct checker *checker, struct step *step)
{
    if (step->type != STEP_NOTIFY ||
        !bytes_is(step_call(step)->method, "notifications/initialized"))
        return;

    struct tracked_server *server = checker_server(checker);

    if (!server)
        return;

    if (server->handshake.is_answered)
        raise_early(checker, server, "before notifications/initialized",
                    server->is_http ? "Separate HTTP requests can overtake each other." : NULL);

    server->handshake.is_ready = true;
}

static void on_finish(struct checker *checker)
{
    TABLE_EACH (entry, &checker->servers) {
        struct tracked_server *server = entry->value;

        if (server->handshake.is_answered)
            raise_early(checker, server, "with no notifications/initialized before it",
                        checker->is_traced ? NULL : "The log may leave out notifications.");
    }
}

const struct rule_group handshake_group = {on_request, on_reply, on_step, on_finish};
